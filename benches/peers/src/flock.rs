//! 10,000 birds in 3-D: crowdSim's whole step beside scalar boids that start from the same settled flock.

use std::path::Path;

use glam::Vec3;

use crate::boids::{Bird, Boids};
use crate::crowdsim::CrowdSim;
use crate::crush::RULES;
use crate::grid::Grid;
use crate::native::Native;
use crate::race::{Engine, Failure, race};
use crate::scenes;

const BIRDS: usize = 10_000;
/// crowdSim flocks each bird with this many nearest others.
const NEIGHBOURS: f32 = 20.0;
const SETTLING_STEPS: usize = 480;
/// Few, so that the two flocks stay alike in density although their rules differ.
const TIMED_STEPS: usize = 48;

pub fn compare(libraries: &Path, repeats: u32) -> Result<(), Failure> {
    let (_, birds) = settled()?;
    let sight = sight_for(&birds);
    let start = || -> Result<Vec<Box<dyn Engine>>, Failure> {
        let mut released = Native::released(libraries, &scenes::flock(BIRDS))?;
        (0..SETTLING_STEPS).for_each(|_| released.step());
        Ok(vec![Box::new(Boids::new(&birds, sight)), Box::new(released), Box::new(settled()?.0)])
    };
    let runs = race(TIMED_STEPS, repeats, start)?;

    println!(
        "| The flock | ns per agent-step | Speed, grid = 1 | Speed, last release = 1 | Birds within {sight:.2} m, mean (first, last) |"
    );
    println!("|---|--:|--:|--:|--:|");
    for (name, run) in
        ["Scalar boids on a cell-sorted grid", "crowdSim's last release", "crowdSim"].iter().zip(&runs)
    {
        let near: Vec<_> = run.frames.iter().map(|frame| neighbours(frame, sight)).collect();
        let (mean, first, last) =
            (near.iter().sum::<f32>() / near.len() as f32, near[0], near[near.len() - 1]);
        println!(
            "| {name} | {:.0} | {:.2} | {:.2} | {mean:.1} ({first:.1}, {last:.1}) |",
            run.time,
            runs[0].time / run.time,
            runs[1].time / run.time
        );
    }
    println!(
        "\nThe boids flock with all birds within that distance, and crowdSim with the nearest {NEIGHBOURS}.\n"
    );
    Ok(())
}

fn settled() -> Result<(CrowdSim, Vec<Bird>), Failure> {
    let mut flock = CrowdSim::start(&scenes::flock(BIRDS).scene()?)?;
    (1..SETTLING_STEPS).for_each(|_| flock.step());
    let before = flock.positions();
    flock.step();
    let bird = |((position, before), id)| Bird { position, velocity: (position - before) / RULES.step, id };
    let birds = flock.positions().into_iter().zip(before).zip(0..).map(bird).collect();
    Ok((flock, birds))
}

/// The distance at which the boids see `NEIGHBOURS` others on average over their run. Their density drifts,
/// so it is found by trial runs.
fn sight_for(birds: &[Bird]) -> f32 {
    let mut sight = 2.0;
    for _ in 0..5 {
        let mut boids = Boids::new(birds, sight);
        let step = |_| {
            boids.step();
            neighbours(&boids.positions(), sight)
        };
        let seen = (0..TIMED_STEPS).map(step).sum::<f32>() / TIMED_STEPS as f32;
        sight *= libm::cbrtf(NEIGHBOURS / seen.max(1.0));
    }
    sight
}

fn neighbours(positions: &[Vec3], sight: f32) -> f32 {
    let mut pairs = 0_usize;
    Grid::pairs(positions, sight, |_, _, _| pairs += 1);
    pairs as f32 / positions.len() as f32
}
