//! 10,000 birds in 3-D: crowdSim's whole step beside scalar boids that start from the same settled flock.

use glam::Vec3;

use crate::boids::{Bird, Boids};
use crate::crowdsim::CrowdSim;
use crate::crush::RULES;
use crate::grid::Grid;
use crate::race::{Engine, Failure, race};

const BIRDS: usize = 10_000;
/// crowdSim flocks each bird with this many nearest others.
const NEIGHBOURS: f32 = 20.0;
const SETTLING_STEPS: usize = 240;
/// Few, so that the two flocks stay alike in density although their rules differ.
const TIMED_STEPS: usize = 48;

pub fn compare(repeats: u32) -> Result<(), Failure> {
    let (_, birds) = settled()?;
    let sight = sight_for(&birds.iter().map(|bird| bird.position).collect::<Vec<_>>());
    let runs =
        race(TIMED_STEPS, repeats, || Ok(vec![Box::new(Boids::new(&birds, sight)), Box::new(settled()?.0)]))?;

    println!("| The flock | ns per agent-step | Speed, grid = 1 | Birds within {sight:.2} m |");
    println!("|---|--:|--:|--:|");
    for (name, run) in ["Scalar boids on a cell-sorted grid", "crowdSim"].iter().zip(&runs) {
        let near = run.frames.iter().map(|frame| neighbours(frame, sight)).sum::<f32>() / TIMED_STEPS as f32;
        println!("| {name} | {:.0} | {:.2} | {near:.1} |", run.time, runs[0].time / run.time);
    }
    Ok(())
}

fn settled() -> Result<(CrowdSim, Vec<Bird>), Failure> {
    let mut flock = CrowdSim::flock(BIRDS)?;
    (1..SETTLING_STEPS).for_each(|_| flock.step());
    let before = flock.positions();
    flock.step();
    let bird = |((position, before), id)| Bird { position, velocity: (position - before) / RULES.step, id };
    let birds = flock.positions().into_iter().zip(before).zip(0..).map(bird).collect();
    Ok((flock, birds))
}

/// The distance within which a bird has `NEIGHBOURS` others on average, by bisection.
fn sight_for(positions: &[Vec3]) -> f32 {
    let (mut near, mut far) = (0.0, 16.0);
    for _ in 0..14 {
        let middle = (near + far) / 2.0;
        *(if neighbours(positions, middle) < NEIGHBOURS { &mut near } else { &mut far }) = middle;
    }
    far
}

fn neighbours(positions: &[Vec3], sight: f32) -> f32 {
    let mut pairs = 0_usize;
    Grid::pairs(positions, sight, |_, _, _| pairs += 1);
    pairs as f32 / positions.len() as f32
}
