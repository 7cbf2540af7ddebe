//! The avoid phase on the ground: from the velocity that each agent wants to one that is safe.

use std::ops::Range;

use glam::Vec3;

use super::Intents;
use super::footwork::{Limits, Walkers};
use super::gap::Gap;
use super::herd::{Herd, in_view};
use super::neighbours::{FAR, Neighbours};
use super::walls;
use crate::Workers;
use crate::lanes::*;
use crate::plan::Plan;
use crate::state::State;
use crate::workers::CHUNK;

/// How many neighbours each agent avoids.
pub const NEAREST: usize = 10;

/// X, z and their velocities; then the wanted velocity, the top speed and the manner.
pub type Record = [[f32; 4]; 2];
const NOBODY: Record = [[FAR, FAR, 0.0, 0.0], [0.0; 4]];

/// What holds for a packet from one search to the next.
#[derive(Clone, Default)]
#[repr(align(32))]
pub struct Packet {
    pub radius: Row,
    pub time_gap: Row,
    /// One over `look_ahead`.
    pub urgency: Row,
    /// The most that steering changes the velocity in a step.
    pub boost: Row,
    /// The most that the body turns in a step.
    pub turn: Row,
    /// The sum of each lane's radius and each of its neighbours'.
    pub touching: [Row; NEAREST],
    /// Whether any body in the scene is over twice the size of another.
    pub has_giants: bool,
    walls: Vec<u32>,
    /// By rank: 1 where the neighbour is of the lane's own party. Empty if none is.
    companions: Vec<Row>,
}

impl Packet {
    /// The lanes of `among` whose neighbour of that rank is not a companion.
    #[inline(always)]
    pub fn strangers<S: Simd>(&self, simd: S, rank: usize, among: Mask<S>) -> Mask<S> {
        match self.companions.get(rank) {
            Some(row) => among & load(simd, row).lt(0.5),
            None => among,
        }
    }
}

/// What the avoid phase gave a packet.
#[derive(Clone, Default)]
#[repr(align(32))]
struct Motion {
    velocity: [Row; 2],
    yaw: Row,
    /// The share of its speed that each can use while it turns.
    stride: Row,
}

/// The agents that walk.
pub struct Ground {
    pub neighbours: Neighbours<NEAREST, true>,
    packets: Vec<Packet>,
    /// By slot.
    records: Vec<Record>,
    /// By slot.
    radii: Vec<f32>,
    /// By packet.
    motions: Vec<Motion>,
}

impl Ground {
    pub fn new(plan: &Plan) -> Self {
        let neighbours = Neighbours::new(plan);
        Self { neighbours, packets: Vec::new(), records: Vec::new(), radii: Vec::new(), motions: Vec::new() }
    }

    /// Finds everybody's neighbours and nearby walls afresh.
    pub fn search(&mut self, plan: &Plan, state: &mut State, workers: &Workers) {
        self.neighbours.search(plan, state, workers);
        let Self { neighbours, packets, radii, motions, .. } = self;
        radii.clear();
        radii.extend(neighbours.ids.iter().map(|&id| plan.cast.radii[id as usize]));
        radii.push(0.0);
        packets.resize(neighbours.lists.len(), Packet::default());
        motions.resize(neighbours.lists.len(), Motion::default());
        let jobs = packets.chunks_mut(CHUNK / LANES).zip(motions.chunks_mut(CHUNK / LANES));
        workers.map(jobs.enumerate(), |(job, (packets, motions))| {
            let radii = &radii[..];
            for (index, (packet, motion)) in (job * CHUNK / LANES..).zip(packets.iter_mut().zip(motions)) {
                let ids = neighbours.packet(index);
                packet.has_giants = neighbours.radii[1] > 2.0 * neighbours.radii[0];
                for (lane, &id) in ids.iter().enumerate() {
                    let profile = plan.profile(id as usize);
                    packet.radius[lane] = radii[index * LANES + lane];
                    packet.time_gap[lane] = profile.time_gap;
                    packet.urgency[lane] = 1.0 / profile.look_ahead;
                    packet.boost[lane] = profile.max_force * plan.dt;
                    packet.turn[lane] = profile.turn_rate * plan.dt;
                    motion.yaw[lane] = state.poses.angles[id as usize].y;
                }
                for (touching, slots) in packet.touching.iter_mut().zip(&neighbours.lists[index]) {
                    for lane in 0..LANES {
                        touching[lane] = packet.radius[lane] + radii[slots[lane] as usize];
                    }
                }
                packet.companions.clear();
                if plan.has_parties {
                    let is_companion = |lane: usize, slot: u32| {
                        let other = neighbours.ids.get(slot as usize);
                        other.is_some_and(|&other| plan.party(ids[lane] as usize).contains(&(other as usize)))
                    };
                    let row = |slots: &[u32; LANES]| {
                        std::array::from_fn(|lane| f32::from(is_companion(lane, slots[lane])))
                    };
                    packet.companions.extend(neighbours.lists[index].iter().map(row));
                }
                if !plan.world.walls.all.is_empty() {
                    let positions = ids.map(|id| state.poses.position[id as usize]);
                    walls::find_near(&plan.world.walls, positions, &mut packet.walls);
                }
            }
        });
    }

    pub fn avoid(&mut self, plan: &Plan, state: &State, intents: &Intents, workers: &Workers) {
        let (velocities, wishes) = (&state.poses.velocity[..], &intents.wishes[..]);
        self.neighbours.fill_records((plan, state, workers), &mut self.records, NOBODY, |id, at| {
            [[at.x, at.z, velocities[id].x, velocities[id].z], wishes[id][0]]
        });
        let mut motions = std::mem::take(&mut self.motions);
        workers.map(motions.chunks_mut(CHUNK / LANES).enumerate(), |(job, motions)| {
            dispatch!(workers.level(), simd => {
                // Turning is a long chain of sums. In a loop of its own, the CPU works on several packets at once.
                for (index, motion) in (job * CHUNK / LANES..).zip(&mut *motions) {
                    self.turn(simd, index, plan, intents, motion);
                }
                let mut limits = Limits::new(simd);
                for (index, motion) in (job * CHUNK / LANES..).zip(motions) {
                    self.walk(simd, index, (plan, state), &mut limits, motion);
                }
            });
        });
        self.motions = motions;
    }

    /// Turns a packet's bodies, and leaves what each wants in place of its velocity.
    #[inline(always)]
    fn turn<S: Simd>(&self, simd: S, index: usize, plan: &Plan, intents: &Intents, motion: &mut Motion) {
        let mut walkers = Walkers::new(simd, &self.records, index, &self.packets[index], plan.dt);
        let [_, [x, z, _, _]] = transpose_pairs(simd, &intents.wishes, self.neighbours.packet(index));
        let yaw = load(simd, &motion.yaw);
        if plan.herds_on_ground {
            walkers.want =
                (walkers.want + self.herd(index, plan, intents, &walkers, yaw)).at_most(walkers.top);
        }
        let (yaw, stride) = walkers.face(V2 { x, z }, yaw);
        *motion = Motion { velocity: walkers.want.rows(), yaw: yaw.row(), stride: stride.row() };
    }

    /// Finds a packet's velocities.
    #[inline(always)]
    fn walk<S: Simd>(
        &self,
        simd: S,
        index: usize,
        (plan, state): (&Plan, &State),
        limits: &mut Limits<S>,
        motion: &mut Motion,
    ) {
        let (packet, list) = (&self.packets[index], &self.neighbours.lists[index]);
        let mut walkers = Walkers::new(simd, &self.records, index, packet, plan.dt);
        let gap = Gap::new(&walkers, &self.records, list);
        walkers.want = V2::load(simd, &motion.velocity);
        limits.meet(&walkers, gap.as_ref(), &self.records, list);
        let near = if packet.walls.is_empty() {
            None
        } else {
            let ids = self.neighbours.packet(index);
            Some(walls::Near::new(simd, plan, state, ids, &packet.walls, &packet.radius))
        };
        limits.meet_walls(walkers.want, near.as_ref());
        let want = walkers.pace(limits.blocked, gap.as_ref(), load(simd, &motion.stride));
        let velocity = limits.nearest_to(want, &walkers, gap.as_ref());
        motion.velocity = limits.make_safe(velocity, &walkers, near.as_ref()).rows();
    }

    /// The change of velocity that separation, cohesion and alignment ask for.
    #[inline(always)]
    fn herd<S: Simd>(
        &self,
        index: usize,
        plan: &Plan,
        intents: &Intents,
        walkers: &Walkers<S>,
        yaw: F<S>,
    ) -> V2<S> {
        let (simd, ids) = (yaw.simd, self.neighbours.packet(index));
        let profiles = ids.map(|id| plan.profile(id as usize));
        let (sin, cos) = sin_cos(yaw);
        let (view, spacing) =
            (load(simd, &profiles.map(|p| p.view)), load(simd, &profiles.map(|p| p.spacing)));
        let mut herd = Herd::new(spacing);
        let team = load(simd, &profiles.map(|profile| profile.team as f32));
        let team_in =
            |slot: u32| Some(plan.profile(*self.neighbours.ids.get(slot as usize)? as usize).team as f32);
        for slots in &self.neighbours.lists[index] {
            let [[x, z, vx, vz], _] = transpose_pairs(simd, &self.records, slots);
            let teams = load(simd, &slots.map(|slot| team_in(slot).unwrap_or(-1.0)));
            let kin = teams.bits().equals(team.bits()) & x.lt(FAR);
            let offset = (V2 { x, z } - walkers.position).level();
            let followed = kin & in_view(offset, V2 { x: sin, z: cos }.level(), view);
            herd.keep_clear(offset);
            herd.follow(
                offset.only(followed),
                V2 { x: vx, z: vz }.level().only(followed),
                followed.keep(1.0),
            );
        }
        let [separation, cohesion, alignment, _] = transpose(simd, &intents.herding, ids);
        let speed = load(simd, &ids.map(|id| plan.bodies[id as usize].speed));
        // Alignment is a share of the wanted velocity here, not a force: above 1 it would overshoot.
        let weights = [separation, cohesion, (alignment * 0.4).min(0.6)];
        let change = herd.change(weights, walkers.velocity.level(), speed);
        V2 { x: change.x, z: change.z }
    }

    /// Gives these agents the velocities and yaws that the avoid phase found.
    pub fn hand_back(
        &self,
        ids: Range<usize>,
        present: &[bool],
        velocities: &mut [Vec3],
        angles: &mut [Vec3],
    ) {
        let slots = self.neighbours.slot_of.get(ids).unwrap_or_default().iter().zip(present);
        for ((&slot, &present), (velocity, angles)) in slots.zip(velocities.iter_mut().zip(angles)) {
            let lane = slot as usize % LANES;
            *velocity = match self.motions.get(slot as usize / LANES) {
                Some(Motion { velocity: [x, z], yaw, .. }) if present => {
                    angles.y = yaw[lane];
                    Vec3::new(x[lane], 0.0, z[lane])
                }
                _ => Vec3::ZERO,
            };
        }
    }
}
