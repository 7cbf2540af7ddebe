//! Timing: engines take short turns, so that a busy spell of the machine falls on both.

use std::time::Duration;

use glam::Vec3;
use rustix::time::{ClockId, clock_gettime};

use crate::rigs::Rig;

/// Poses in a turn: enough that refilling the caches after the other engine's turn costs little.
const TURN: usize = 10_000;
/// Turns in a repeat. The best repeat counts.
const TURNS: usize = 12;
const REPEATS: usize = 5;
const FRAME_RATE: f32 = 24.0;
/// The frames on which the engines are compared, before they are timed.
const CHECKED: usize = 48;

pub type Failure = Box<dyn std::error::Error>;

/// A runtime that can be timed. Each body's matrices take the place of the last body's.
pub trait Engine {
    /// Samples the rig's first clips at a phase from 0 to 1, blends them by their weights, and makes the model matrices.
    fn pose(&mut self, body: usize, phase: f32, weights: &[f32]) -> Result<(), Failure>;

    /// Where the joints of the last pose are, in model space.
    fn positions(&self) -> Vec<Vec3>;
}

/// Bodies that play forward in time, each with its own phase, tempo and weights.
pub struct Crowd {
    pub clips: usize,
    pub bodies: Vec<Body>,
}

pub struct Body {
    start: f32,
    /// Cycles in a frame.
    tempo: f32,
    weights: [f32; 2],
}

impl Crowd {
    pub fn new(rig: &Rig, clips: usize, bodies: usize) -> Self {
        let body = |index: usize| {
            let [start, tempo, weight] =
                [0.618_034, 0.754_878, 0.569_84].map(|it| (index as f32 * it).fract());
            let tempo = (0.9 + 0.2 * tempo) / (FRAME_RATE * rig.clips[0].duration);
            Body { start, tempo, weights: [0.9 - 0.8 * weight, 0.1 + 0.8 * weight] }
        };
        Self { clips, bodies: (0..bodies).map(body).collect() }
    }

    fn pose(&self, engine: &mut dyn Engine, index: usize, frame: usize) -> Result<(), Failure> {
        let body = &self.bodies[index];
        engine.pose(index, (body.start + body.tempo * frame as f32).fract(), &body.weights[..self.clips])
    }
}

/// The most metres between a joint in one engine and the same joint in the other, over the first frames of some bodies.
pub fn furthest_apart(crowd: &Crowd, [first, second]: &mut [&mut dyn Engine; 2]) -> Result<f32, Failure> {
    let mut most = 0.0_f32;
    for frame in 0..CHECKED {
        for body in 0..crowd.bodies.len().min(500) {
            crowd.pose(*first, body, frame)?;
            crowd.pose(*second, body, frame)?;
            let (a, b) = (first.positions(), second.positions());
            if a.len() != b.len() || !a.iter().chain(&b).all(|position| position.is_finite()) {
                return Err("an engine left out a joint, or gave a position that is not a number".into());
            }
            most = a.iter().zip(b).fold(most, |most, (a, b)| most.max(a.distance(b)));
        }
    }
    Ok(most)
}

/// Each engine's nanoseconds of processor time for one body.
pub fn race(crowd: &Crowd, engines: &mut [&mut dyn Engine; 2]) -> Result<[f64; 2], Failure> {
    let (mut best, frames) = ([f64::INFINITY; 2], TURN.div_ceil(crowd.bodies.len()));
    for repeat in 0..REPEATS {
        let mut spent = [Duration::ZERO; 2];
        for turn in repeat * TURNS..(repeat + 1) * TURNS {
            for (engine, spent) in engines.iter_mut().zip(&mut spent) {
                let before = cpu_time();
                for frame in CHECKED + turn * frames..CHECKED + (turn + 1) * frames {
                    (0..crowd.bodies.len()).try_for_each(|body| crowd.pose(*engine, body, frame))?;
                }
                *spent += cpu_time() - before;
            }
        }
        for (best, spent) in best.iter_mut().zip(spent) {
            *best = best.min(spent.as_nanos() as f64 / (TURNS * frames * crowd.bodies.len()) as f64);
        }
    }
    Ok(best)
}

/// The whole process's, so that work handed to another thread would still be counted.
fn cpu_time() -> Duration {
    let now = clock_gettime(ClockId::ProcessCPUTime);
    Duration::new(now.tv_sec as u64, now.tv_nsec as u32)
}
