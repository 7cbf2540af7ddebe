//! Keeps the bodies of flyers with minds apart. Flocking alone does that for the others, but these dart across each
//! other, crowd round food, and meet a shark that gives no way.

use glam::Vec3;

use crate::Workers;
use crate::plan::{Plan, Profile};
use crate::point_tree::PointTree;
use crate::state::Poses;
use crate::workers::CHUNK;

/// The most searches for pairs, and the passes over the pairs of each.
const SEARCHES: usize = 4;
const PASSES: usize = 4;
/// The share of the sum of two radii by which bodies that are not touching still count as a pair.
const MARGIN: f32 = 0.3;
/// The most pairs of one agent, so that a heap on one point costs no more than a crowd.
const MOST_PAIRS: usize = 16;

fn jostles(plan: &Plan, profile: &Profile) -> bool {
    let is_keyed = profile.ids.clone().next().is_some_and(|id| super::puppet::is_puppet(plan, id));
    !profile.kind.walks() && (profile.thinks || is_keyed)
}

/// Pushes overlapping bodies apart, the lighter the further. Velocities stay as they are.
pub fn part(plan: &Plan, poses: &mut Poses, workers: &Workers) {
    if plan.profiles.iter().all(|profile| profile.kind.walks() || !profile.thinks) {
        return;
    }
    let lightness = |id: usize| {
        let radius = plan.bodies[id].radius;
        if super::puppet::is_puppet(plan, id) { 0.0 } else { (radius * radius * radius).recip() }
    };
    for _ in 0..SEARCHES {
        let (pairs, mut has_outrun) = (pairs(plan, poses, workers), false);
        for &(a, b) in std::iter::repeat_n(&pairs, PASSES).flatten() {
            let (offset, [ours, theirs]) =
                (plan.world.offset(poses.position[a], poses.position[b]), [a, b].map(lightness));
            let depth = plan.bodies[a].radius + plan.bodies[b].radius - offset.length();
            if depth > 0.0 && ours + theirs > 0.0 {
                let push = offset.normalize_or(Vec3::X) * (depth / (ours + theirs));
                poses.position[a] = plan.world.wrapped(poses.position[a] - push * ours);
                poses.position[b] = plan.world.wrapped(poses.position[b] + push * theirs);
                has_outrun |= depth > 2.0 * MARGIN * plan.bodies[a].radius.min(plan.bodies[b].radius);
            }
        }
        if !has_outrun {
            break;
        }
    }
}

/// Those that touch or nearly do, each found by the smaller.
fn pairs(plan: &Plan, poses: &Poses, workers: &Workers) -> Vec<(usize, usize)> {
    let groups = || plan.profiles.iter().filter(|profile| jostles(plan, profile));
    let trees = workers.map(groups(), |profile| {
        let present = profile.ids.clone().filter(|&id| poses.present[id]);
        let widest = plan.cast.radii[profile.ids.clone()].iter().copied().fold(0.0, f32::max);
        (PointTree::new(present.map(|id| (id as u32, poses.position[id]))), widest)
    });
    let jobs = groups()
        .flat_map(|it| it.ids.clone().step_by(CHUNK).map(|first| first..it.ids.end.min(first + CHUNK)));
    let found = workers.map(jobs, |ids| {
        let mut pairs = Vec::new();
        for id in ids.filter(|&id| poses.present[id]) {
            let (radius, at, most) = (plan.bodies[id].radius, poses.position[id], pairs.len() + MOST_PAIRS);
            for (tree, widest) in trees.iter().filter(|tree| tree.1 >= radius) {
                tree.each_within(at, (radius + widest) * (1.0 + MARGIN), &mut |other| {
                    let is_larger = (plan.bodies[other as usize].radius, other as usize) > (radius, id);
                    pairs.extend((is_larger && pairs.len() < most).then_some((id, other as usize)));
                });
            }
        }
        pairs
    });
    found.concat()
}
