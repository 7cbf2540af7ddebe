//! How the step scales: to a second thread, and to ten times the agents.

use crowdsim_scene::Scene;
use crowdsim_sim::Simulation;
use crowdsim_simd::Workers;

use crate::race::{Failure, cpu_time, seconds};
use crate::scenes;

/// So many agents.
type Layout = fn(usize) -> Result<Scene, Failure>;

const WALKERS: Layout = |count| scenes::blocks(count, 2.0);
const BIRDS: Layout = |count| scenes::flock(count).scene();
const SOLDIERS: Layout = |count| scenes::battle(count).scene();

fn play_a_second(simulation: &mut Simulation) {
    (0..24).for_each(|_| simulation.step());
}

/// The least time of each second of a shot over some repeats, summed. `lap` plays one second of each rival in turn, so
/// that a busy spell falls on them all.
fn best_laps<const N: usize>(
    (shot_seconds, repeats): (usize, u32),
    rivals: &[(&Scene, usize)],
    lap: impl Fn(&mut [Simulation]) -> [f64; N],
) -> Result<[f64; N], Failure> {
    let mut best = vec![[f64::MAX; N]; shot_seconds];
    for _ in 0..repeats {
        let start = |&(scene, threads)| Simulation::new(scene, Workers::new(threads));
        let mut rivals = rivals.iter().map(start).collect::<Result<Vec<_>, _>>()?;
        // A crowd takes its memory from the system in its first step.
        rivals.iter_mut().for_each(Simulation::step);
        for best in &mut best {
            best.iter_mut().zip(lap(&mut rivals)).for_each(|(best, time)| *best = best.min(time));
        }
    }
    Ok(std::array::from_fn(|rival| best.iter().map(|lap| lap[rival]).sum()))
}

/// The last column is what this machine allows: two cores may share a cache, or be halves of one.
pub fn threads(repeats: u32) -> Result<(), Failure> {
    println!(
        "| 100,000 | Two threads, one = 1 | Serial share | Two separate crowds at once |\n|---|--:|--:|--:|"
    );
    for (name, layout) in [("Walkers", WALKERS), ("Birds", BIRDS), ("Soldiers on hills", SOLDIERS)] {
        let lap = |rivals: &mut [Simulation]| {
            let [alone, shared, left, right] = rivals else { unreachable!("there are four") };
            let serial_before = shared.serial_time();
            let (one, two) = (seconds(|| play_a_second(alone)), seconds(|| play_a_second(shared)));
            let both = seconds(|| {
                std::thread::scope(|scope| {
                    scope.spawn(|| play_a_second(left));
                    play_a_second(right);
                })
            });
            [one, two, (shared.serial_time() - serial_before).as_secs_f64(), both]
        };
        let scene = layout(100_000)?;
        let rivals = [1, 2, 1, 1].map(|threads| (&scene, threads));
        let [one, two, serial, both] = best_laps((8, repeats), &rivals, lap)?;
        println!("| {name} | {:.2} | {:.1}% | {:.2} |", one / two, 100.0 * serial / one, 2.0 * one / both);
    }
    println!();
    Ok(())
}

pub fn growth(repeats: u32) -> Result<(), Failure> {
    println!("| One thread | 10,000: ms a step | 100,000 | Times |\n|---|--:|--:|--:|");
    let layouts: [(_, Layout); 6] = [
        ("Walkers in two blocks that meet", WALKERS),
        ("Walkers in two blocks 10 km apart", |count| scenes::blocks(count, 10_000.0)),
        ("Walkers in a thin ring", scenes::ring),
        ("Walkers all on one point", scenes::heap),
        ("Birds", BIRDS),
        ("Soldiers on hills", SOLDIERS),
    ];
    for (name, layout) in layouts {
        let lap = |pair: &mut [Simulation]| {
            std::array::from_fn(|index| {
                let before = cpu_time();
                play_a_second(&mut pair[index]);
                (cpu_time() - before).as_secs_f64()
            })
        };
        let [few, many] = best_laps((5, repeats), &[(&layout(10_000)?, 1), (&layout(100_000)?, 1)], lap)?;
        println!("| {name} | {:.2} | {:.1} | {:.1} |", few / 0.12, many / 0.12, many / few);
    }
    println!();
    Ok(())
}
