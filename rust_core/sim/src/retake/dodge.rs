//! Keeping clear of those whose future is known, and who will not give way.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

use super::reel::FORESIGHT;
use crate::math::{flat, heading};
use crate::plan::Plan;
use crate::state::State;

/// The straight pieces in which the future is looked at.
const GLIMPSES: usize = 8;
/// The room kept from a recorded agent, in the sum of their radii.
const BERTH: f32 = 1.05;

/// The velocity near to `want` that stays clearest of those `near`.
pub fn clearest(
    plan: &Plan,
    state: &State,
    id: usize,
    want: Vec2,
    near: &[usize],
    foresee: &dyn Fn(usize, f32) -> Vec3,
) -> Vec2 {
    let (body, position, velocity) =
        (&plan.bodies[id], state.poses.position[id], flat(state.poses.velocity[id]));
    let times: [f32; GLIMPSES + 1] = std::array::from_fn(|i| FORESIGHT * i as f32 / GLIMPSES as f32);
    let track = |&other: &usize| {
        (
            times.map(|time| plan.world.offset(position, foresee(other, time))),
            BERTH * (body.radius + plan.bodies[other].radius),
        )
    };
    let tracks: Vec<_> = near.iter().map(track).collect();
    let danger = |tried: Vec2| {
        let of_one = |(offsets, room): &([Vec3; GLIMPSES + 1], f32)| {
            let depth = |i: usize| {
                let [from, to] = [i, i + 1].map(|i| flat(offsets[i]) - tried * times[i]);
                // The present cannot be changed, so the first piece counts from its middle.
                let least = if i == 0 { 0.5 } else { 0.0 };
                let nearest = from
                    .lerp(to, (-from.dot(to - from) / from.distance_squared(to).max(1e-9)).clamp(least, 1.0));
                let is_level = offsets[i].y.abs().max(offsets[i + 1].y.abs()) < 3.0 * room;
                if is_level { (1.0 - nearest.length() / room).max(0.0) / (0.25 + times[i]) } else { 0.0 }
            };
            (0..GLIMPSES).map(depth).sum::<f32>()
        };
        tracks.iter().map(of_one).sum::<f32>()
    };
    if danger(want) == 0.0 {
        return want;
    }
    let top = body.max_speed.max(want.length());
    // Keeping near the present velocity stops it dithering between two ways round.
    let cost =
        |tried: Vec2| 6.0 * top * danger(tried) + tried.distance(want) + 0.5 * tried.distance(velocity);
    let mut best = (cost(want), want);
    for (middle, spread) in [(Some(velocity), 0.7), (Some(want), 0.35), (None, 0.15), (None, 0.05)] {
        let middle = middle.unwrap_or(best.1);
        for tried in
            (0..12).map(|i| (middle + heading(TAU * i as f32 / 12.0) * spread * top).clamp_length_max(top))
        {
            best = std::cmp::min_by(best, (cost(tried), tried), |a, b| a.0.total_cmp(&b.0));
        }
    }
    best.1
}
