//! Keeps the bodies of flyers with minds apart. Flocking alone does that for the others, but these dart across each
//! other, crowd round food, and meet a shark that gives no way.

use glam::{IVec3, Vec3};

use crate::Workers;
use crate::plan::{Plan, Profile};

use crate::state::Poses;
use crate::workers::CHUNK;

/// The most searches for pairs, and the passes over the pairs of each.
const SEARCHES: usize = 4;
const PASSES: usize = 4;
/// The share of the sum of two radii by which bodies that are not touching still count as a pair.
const MARGIN: f32 = 0.3;
/// The most pairs of one agent with those of about its size, so that a heap on one point costs no more than a crowd.
const MOST_PAIRS: usize = 16;

fn jostles(plan: &Plan, profile: &Profile) -> bool {
    let is_keyed = profile.ids.clone().next().is_some_and(|id| super::puppet::is_puppet(plan, id));
    !profile.kind.walks() && (profile.thinks || profile.has_muscles || is_keyed)
}

/// Pushes overlapping bodies apart, the lighter the further. Velocities stay as they are.
pub fn part(plan: &Plan, poses: &mut Poses, workers: &Workers) {
    if plan.profiles.iter().all(|profile| profile.kind.walks() || !(profile.thinks || profile.has_muscles)) {
        return;
    }
    let lightness = |id: usize| {
        let radius = plan.bodies[id].radius;
        if super::puppet::is_puppet(plan, id) { 0.0 } else { (radius * radius * radius).recip() }
    };
    let groups = || plan.profiles.iter().filter(|profile| jostles(plan, profile));
    let all: Vec<usize> = groups().flat_map(|it| it.ids.clone()).filter(|&id| poses.present[id]).collect();
    let radii = || all.iter().map(|&id| plan.cast.radii[id]);
    let (usual, widest) = (radii().sum::<f32>() / all.len().max(1) as f32, radii().fold(0.0, f32::max));
    // After the first search, only those who were pushed past the margin can have met anybody new.
    let mut seekers = all.clone();
    for search in 0..SEARCHES {
        if seekers.is_empty() {
            break;
        }
        let cells = Cells::new(plan, poses, &all, 5.0 * (1.0 + MARGIN) * usual);
        let pairs = pairs(plan, poses, &cells, &seekers, (search > 0).then_some(widest), workers);
        seekers.clear();
        for &(a, b) in std::iter::repeat_n(&pairs, PASSES).flatten() {
            let (offset, [ours, theirs]) =
                (plan.world.offset(poses.position[a], poses.position[b]), [a, b].map(lightness));
            let depth = plan.bodies[a].radius + plan.bodies[b].radius - offset.length();
            if depth > 0.0 && ours + theirs > 0.0 {
                let push = offset.normalize_or(Vec3::X) * (depth / (ours + theirs));
                poses.position[a] = plan.world.wrapped(poses.position[a] - push * ours);
                poses.position[b] = plan.world.wrapped(poses.position[b] + push * theirs);
                let has_outrun = depth > 2.0 * MARGIN * plan.bodies[a].radius.min(plan.bodies[b].radius);
                seekers.extend([a, b].into_iter().filter(|_| has_outrun));
            }
        }
        seekers.sort_unstable();
        seekers.dedup();
    }
}

/// Agents by a hash of the cube that each is in.
struct Cells {
    per_metre: f32,
    /// Where each bucket starts in `members`, and then where the last ends. There is a power of two of them.
    starts: Vec<u32>,
    members: Vec<Member>,
}

#[derive(Clone, Copy, Default)]
struct Member {
    position: Vec3,
    radius: f32,
    cell: IVec3,
    id: u32,
}

impl Cells {
    fn new(plan: &Plan, poses: &Poses, ids: &[usize], width: f32) -> Self {
        let (starts, members) = (vec![0; (2 * ids.len()).next_power_of_two() + 1], Vec::new());
        let mut cells = Self { per_metre: width.recip(), starts, members };
        let member = |&id: &usize| {
            let (position, radius) = (poses.position[id], plan.cast.radii[id]);
            Member { position, radius, cell: cells.cell(position), id: id as u32 }
        };
        let members: Vec<_> = ids.iter().map(member).map(|it| (cells.bucket(it.cell), it)).collect();
        members.iter().for_each(|&(bucket, _)| cells.starts[bucket] += 1);
        (1..cells.starts.len()).for_each(|bucket| cells.starts[bucket] += cells.starts[bucket - 1]);
        cells.members.resize(ids.len(), Member::default());
        for (bucket, member) in members {
            cells.starts[bucket] -= 1;
            cells.members[cells.starts[bucket] as usize] = member;
        }
        cells
    }

    fn cell(&self, point: Vec3) -> IVec3 {
        // A cast is quicker than a floor. It only makes the cells on the axes wider.
        (point * self.per_metre).as_ivec3()
    }

    fn bucket(&self, cell: IVec3) -> usize {
        let [x, y, z] = cell.as_uvec3().to_array();
        x.wrapping_add(y.wrapping_mul(0x9e37_79b9)).wrapping_add(z.wrapping_mul(0x85eb_ca6b)) as usize
            & (self.starts.len() - 2)
    }

    /// Visits at least all who are within `reach` of a point, until `visit` says that it has had enough.
    fn near(&self, point: Vec3, reach: f32, mut visit: impl FnMut(&Member) -> bool) {
        let (low, high) = (self.cell(point - reach), self.cell(point + reach));
        if (high.as_vec3() - low.as_vec3() + 1.0).element_product() > self.members.len() as f32 {
            self.members.iter().any(visit);
            return;
        }
        for z in low.z..=high.z {
            for y in low.y..=high.y {
                for x in low.x..=high.x {
                    let (cell, bucket) = (IVec3::new(x, y, z), self.bucket(IVec3::new(x, y, z)));
                    let members =
                        &self.members[self.starts[bucket] as usize..self.starts[bucket + 1] as usize];
                    if members.iter().any(|member| member.cell == cell && visit(member)) {
                        return;
                    }
                }
            }
        }
    }
}

/// The pairs of `seekers` that touch or nearly do. Each is found by its larger member, unless a `widest` radius is given.
fn pairs(
    plan: &Plan,
    poses: &Poses,
    cells: &Cells,
    seekers: &[usize],
    widest: Option<f32>,
    workers: &Workers,
) -> Vec<(usize, usize)> {
    let found = workers.map(seekers.chunks(CHUNK), |ids| {
        let mut pairs = Vec::new();
        for &id in ids {
            let (radius, at, mut twins) = (plan.cast.radii[id], poses.position[id], 0);
            cells.near(at, (radius + widest.unwrap_or(radius)) * (1.0 + MARGIN), |other| {
                let (reach, other_id) = ((radius + other.radius) * (1.0 + MARGIN), other.id as usize);
                let is_ours =
                    if widest.is_some() { other_id != id } else { (other.radius, other_id) < (radius, id) };
                let is_near = other.position.distance_squared(at) < reach * reach;
                twins += usize::from(is_near && 2.0 * other.radius > radius);
                pairs.extend((is_ours && is_near).then_some((id, other_id)));
                twins > MOST_PAIRS
            });
        }
        pairs
    });
    found.concat()
}
