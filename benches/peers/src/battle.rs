//! The first minute of a battle of 100,000 on hills, beside crowdSim's last release.

use std::path::Path;

use crate::crowdsim::CrowdSim;
use crate::native::Native;
use crate::race::{Engine, Failure, race};
use crate::scenes;

const STEPS: usize = 60 * 24;
/// Each takes a minute, over which the machine's load evens out.
const MAX_REPEATS: u32 = 2;

pub fn compare(libraries: &Path, repeats: u32) -> Result<(), Failure> {
    let shot = scenes::battle(100_000);
    let start = || -> Result<Vec<Box<dyn Engine>>, Failure> {
        Ok(vec![Box::new(Native::released(libraries, &shot)?), Box::new(CrowdSim::start(&shot.scene()?)?)])
    };
    let runs = race(STEPS, repeats.min(MAX_REPEATS), start)?;
    println!("| The battle | ns per agent-step | Speed, last release = 1 |\n|---|--:|--:|");
    for (name, run) in ["crowdSim's last release", "crowdSim"].iter().zip(&runs) {
        println!("| {name} | {:.0} | {:.2} |", run.time, runs[0].time / run.time);
    }
    println!();
    Ok(())
}
