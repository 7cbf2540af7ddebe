//! Euler angles that never jump, whatever order frames are asked in.
//!
//! With Y up, Maya's XYZ order locks when a flyer heads along X, and a banking one passes that lock on either
//! side. Which of the equal sets of angles continues its curve then depends on its past. So the choice is
//! followed from the first step, and kept at marks as the timeline keeps checkpoints.

use std::collections::BTreeMap;

use crowdsim_sim::Frame;
use glam::{DVec3, Vec3};

use crate::Result;
use crate::shot::{Live, lock};
use crate::space::{Space, nearest};

/// The bytes of marks kept.
const BUDGET: usize = 64 << 20;

pub struct Winding {
    /// Every agent's angles at some steps: the multiples of `interval`, and the one last asked for.
    marks: BTreeMap<u32, Vec<Vec3>>,
    interval: u32,
}

impl Default for Winding {
    fn default() -> Self {
        Self { marks: BTreeMap::new(), interval: 8 }
    }
}

/// A frame's angles, with each flyer's as near as can be to those `before`.
fn following(live: &Live, space: Space, frame: &Frame, before: Option<&[Vec3]>) -> Vec<DVec3> {
    let mut angles: Vec<DVec3> = frame.agents.iter().map(|agent| space.angles(agent)).collect();
    if let Some(before) = before {
        for id in
            live.cast.groups.iter().filter(|group| !group.kind.walks()).flat_map(|group| group.ids.clone())
        {
            angles[id] = nearest(angles[id], before[id].as_dvec3());
        }
    }
    angles
}

impl Winding {
    pub fn up_to(&self, step: u32) -> Self {
        let marks = self.marks.range(..=step).map(|(&step, angles)| (step, angles.clone())).collect();
        Self { marks, interval: self.interval }
    }

    fn at(&mut self, live: &Live, space: Space, step: u32) -> Option<Vec<Vec3>> {
        let mark = self.marks.range(..=step).next_back().map(|(&step, angles)| (step + 1, angles.clone()));
        let (first, mut angles) = mark.map_or((0, None), |(next, angles)| (next, Some(angles)));
        for next in first..=step {
            // A frame that a cache has lost does not spoil those after it.
            let Ok(frame) = live.frame(live.clock.frame_of(next)) else { continue };
            let now: Vec<Vec3> =
                following(live, space, &frame, angles.as_deref()).into_iter().map(DVec3::as_vec3).collect();
            if next == step || next.is_multiple_of(self.interval) {
                if self.marks.len() > 2 && self.marks.len() * size_of_val(&now[..]) > BUDGET {
                    self.interval = self.interval.saturating_mul(2);
                }
                self.marks.retain(|step, _| step.is_multiple_of(self.interval));
                self.marks.insert(next, now.clone());
            }
            angles = Some(now);
        }
        angles
    }
}

/// Every agent's XYZ angles at a frame, in radians.
pub fn angles(live: &Live, space: Space, number: f64) -> Result<Vec<DVec3>> {
    let may_lock = !space.z_up && live.cast.groups.iter().any(|group| !group.kind.walks());
    let before = may_lock.then(|| lock(&live.winding).at(live, space, live.clock.locate(number).0)).flatten();
    Ok(following(live, space, &*live.frame(number)?, before.as_deref()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shot::tests::preset;

    #[test]
    fn a_wheeling_flock_never_flips_and_order_does_not_matter() {
        let frames = || (2..1200).map(|half| f64::from(half) / 2.0);
        let played: Vec<Vec<DVec3>> = {
            let shot = preset("flock", 30);
            frames().map(|number| angles(shot.live().unwrap(), shot.space, number).unwrap()).collect()
        };
        for pair in played.windows(2) {
            for (&before, &after) in pair[0].iter().zip(&pair[1]) {
                assert!((after - before).abs().max_element() < std::f64::consts::PI, "{before} to {after}");
            }
        }
        let past_half_a_turn = played.iter().flatten().any(|a| a.abs().max_element() > std::f64::consts::PI);
        assert!(past_half_a_turn, "the flock must turn for this to show anything");

        let shot = preset("flock", 30);
        for index in [1100, 3, 777, 778, 0, 1197, 400] {
            let number = frames().nth(index).unwrap();
            assert_eq!(angles(shot.live().unwrap(), shot.space, number).unwrap(), played[index]);
        }
    }
}
