//! The crush: two square blocks of walkers who meet head on, and the measures of how well they pass.

use glam::Vec3;
use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};

use crate::grid::Grid;

pub const STEPS: usize = 240;
pub const RULES: Rules = Rules { step: 1.0 / 24.0, horizon: 2.0, sight: 5.0, neighbours: 10 };

/// Walkers along each side of a block, a metre apart.
const SIDE: i32 = 71;
/// Metres.
const JITTER: f32 = 0.03;
const GOAL_AHEAD: f32 = 91.0;

/// Laid out as in `cpp/peer.h`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Walker {
    pub start: Vec3,
    pub goal: Vec3,
    /// Metres.
    pub radius: f32,
    /// Metres a second.
    pub speed: f32,
}

/// Laid out as in `cpp/peer.h`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Rules {
    /// Seconds.
    pub step: f32,
    /// Seconds ahead that collisions are avoided.
    pub horizon: f32,
    /// Metres within which neighbours are looked for.
    pub sight: f32,
    pub neighbours: u32,
}

pub struct Crush {
    /// Sorted by radius.
    pub walkers: Vec<Walker>,
    /// Each from one (x, z) to another.
    pub walls: Vec<[[f32; 2]; 2]>,
    /// Seconds, or crowdSim's default.
    pub time_gap: Option<f32>,
}

impl Crush {
    /// One radius, one speed, no walls and pure avoidance: what every engine can run.
    pub fn plain() -> Self {
        Self { walkers: blocks(|_| (0.3, 1.4)), walls: Vec::new(), time_gap: Some(0.0) }
    }

    /// Five radii and any speed around the plain crush's, in four corridors.
    pub fn mixed() -> Self {
        let radii = [0.24, 0.27, 0.3, 0.33, 0.36];
        let mut walkers =
            blocks(|random| (radii[random.next_u32() as usize % radii.len()], 1.4 + 0.3 * spread(random)));
        walkers.sort_by(|a, b| a.radius.total_cmp(&b.radius));
        let walls = [-36.0, -17.5, 0.5, 17.5, 36.0].map(|z| [[-100.0, z], [100.0, z]]).into();
        Self { walkers, walls, time_gap: None }
    }

    /// The deepest overlap of any pair in any frame, as a share of the sum of their radii.
    pub fn deepest_overlap(&self, frames: &[Vec<Vec3>]) -> f32 {
        let widest = self.walkers.iter().map(|walker| walker.radius).fold(0.0, f32::max);
        let mut deepest = 0.0_f32;
        for frame in frames {
            Grid::pairs(frame, 2.0 * widest, |i, j, distance| {
                deepest = deepest.max(1.0 - distance / (self.walkers[i].radius + self.walkers[j].radius));
            });
        }
        deepest
    }

    /// How much nearer their goals the walkers end, as a share of what walking freely would gain.
    pub fn progress(&self, frames: &[Vec<Vec3>]) -> f32 {
        let ends = frames.last().into_iter().flatten();
        let gain =
            |(walker, end): (&Walker, &Vec3)| walker.goal.distance(walker.start) - walker.goal.distance(*end);
        let gained: f32 = self.walkers.iter().zip(ends).map(gain).sum();
        let speeds: f32 = self.walkers.iter().map(|walker| walker.speed).sum();
        gained / (speeds * RULES.step * frames.len() as f32)
    }
}

fn blocks(mut radius_and_speed: impl FnMut(&mut Pcg32) -> (f32, f32)) -> Vec<Walker> {
    let (mut places, mut bodies) = (Pcg32::seed_from_u64(1), Pcg32::seed_from_u64(2));
    let mut walkers = Vec::new();
    for side in [-1.0, 1.0] {
        for rank in 0..SIDE {
            for file in -SIDE / 2..=SIDE / 2 {
                let jitter = JITTER * Vec3::new(spread(&mut places), 0.0, spread(&mut places));
                let start = Vec3::new(side * (rank as f32 + 0.5), 0.0, file as f32) + jitter;
                let (radius, speed) = radius_and_speed(&mut bodies);
                walkers.push(Walker { start, goal: start - side * GOAL_AHEAD * Vec3::X, radius, speed });
            }
        }
    }
    walkers
}

/// Uniform from -1 to 1.
fn spread(random: &mut Pcg32) -> f32 {
    random.next_u32() as i32 as f32 / i32::MAX as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn walkers_who_ignore_each_other_make_full_progress_and_overlap_wholly() {
        let crush = Crush::plain();
        let frame = |step: u16| {
            let walked = 1.4 * RULES.step * f32::from(step);
            crush.walkers.iter().map(|walker| walker.start.move_towards(walker.goal, walked)).collect()
        };
        let frames: Vec<_> = (1..=12).map(frame).collect();
        assert_eq!(crush.walkers.len(), 10_082);
        assert_eq!(crush.deepest_overlap(&frames[..2]), 0.0);
        assert!(crush.deepest_overlap(&frames) > 0.95);
        assert!((crush.progress(&frames) - 1.0).abs() < 1e-3);
    }
}
