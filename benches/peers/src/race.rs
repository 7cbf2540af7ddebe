//! Timing: engines take short turns, so that a busy spell of the machine falls on all of them.

use std::time::{Duration, Instant};

use glam::Vec3;
use rustix::time::{ClockId, clock_gettime};

/// Steps in a turn: enough that refilling the caches after another engine's turn costs little.
const TURN: usize = 24;

/// The most positions that a run keeps.
const MAX_POSITIONS: usize = 10_000_000;

pub type Failure = Box<dyn std::error::Error>;

/// A simulation that can be timed.
pub trait Engine {
    /// Does everything that one step takes.
    fn step(&mut self);

    /// Where the agents are, in the order in which they were given.
    fn positions(&self) -> Vec<Vec3>;
}

/// How an engine did.
pub struct Run {
    /// Nanoseconds per agent-step, in the best of the repeats.
    pub time: f64,
    /// Positions after each step, or after the last alone where that would take too much memory.
    pub frames: Vec<Vec<Vec3>>,
}

/// Runs the engines that `start` makes, afresh for each repeat.
pub fn race(
    steps: usize,
    repeats: u32,
    start: impl Fn() -> Result<Vec<Box<dyn Engine>>, Failure>,
) -> Result<Vec<Run>, Failure> {
    let mut runs = Vec::new();
    for repeat in 0..repeats {
        eprintln!("  repeat {} of {repeats}", repeat + 1);
        let mut engines = start()?;
        runs.resize_with(engines.len(), || Run { time: f64::INFINITY, frames: Vec::new() });
        let keeps_all = steps * engines[0].positions().len() <= MAX_POSITIONS;
        let mut spent = vec![Duration::ZERO; engines.len()];
        for first in (0..steps).step_by(TURN) {
            for (index, engine) in engines.iter_mut().enumerate() {
                for step in first..steps.min(first + TURN) {
                    let before = cpu_time();
                    engine.step();
                    spent[index] += cpu_time() - before;
                    if repeat == 0 && (keeps_all || step + 1 == steps) {
                        runs[index].frames.push(engine.positions());
                    }
                }
            }
        }
        for (run, spent) in runs.iter_mut().zip(spent) {
            run.time = run.time.min(spent.as_nanos() as f64 / (steps * run.frames[0].len()) as f64);
        }
    }
    if runs.iter().flat_map(|run| &run.frames).flatten().any(|position| !position.is_finite()) {
        return Err("an engine gave a position that is not a number".into());
    }
    Ok(runs)
}

/// The whole process's, so that work handed to another thread would still be counted.
pub fn cpu_time() -> Duration {
    let now = clock_gettime(ClockId::ProcessCPUTime);
    Duration::new(now.tv_sec as u64, now.tv_nsec as u32)
}

/// By the wall clock.
pub fn seconds(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64()
}
