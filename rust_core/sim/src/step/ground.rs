//! The avoid phase on the ground: from the velocity that each agent wants to one that is safe.

use glam::Vec3;

use super::herd::Herd;
use super::neighbours::Neighbours;
use super::orca::{self, HalfPlane};
use super::walls::{self, NEAREST_WALLS};
use super::{Intents, Motion};
use crate::Workers;
use crate::lanes::*;
use crate::plan::Plan;
use crate::state::State;
use crate::workers::CHUNK;

/// How many neighbours each agent avoids.
pub const NEAREST: usize = 10;
/// Two bodies give a little, but never come nearer than this share of their radii.
const HARD_CORE: f32 = 0.95;
/// How fast an overlap pushes two apart, per second.
const SPRING: f32 = 6.0;
/// The tangent of the turn to the right that an agent makes when its way is blocked. It breaks symmetric jams.
const SIDESTEP: f32 = 0.2;
/// The share of its speed that even the most hemmed-in walker tries for, so that two never wait on each other.
const SHUFFLE: f32 = 0.12;

/// What holds for a packet from one search to the next.
#[derive(Clone, Default)]
struct Packet {
    radius: Row,
    time_gap: Row,
    /// One over `look_ahead`.
    urgency: Row,
    /// The most that steering changes the velocity in a step.
    boost: Row,
    /// The most that the body turns in a step.
    turn: Row,
    /// The sum of each lane's radius and each of its neighbours'.
    touching: [Row; NEAREST],
    walls: Vec<u32>,
}

/// The agents that walk.
pub struct Ground {
    pub neighbours: Neighbours<NEAREST>,
    packets: Vec<Packet>,
    /// By slot: x, z and their velocities.
    records: Vec<[f32; 4]>,
    /// By slot.
    radii: Vec<f32>,
    /// By packet.
    pub motions: Vec<Motion>,
}

impl Ground {
    pub fn new(plan: &Plan) -> Self {
        let neighbours = Neighbours::new(plan, true);
        Self { neighbours, packets: Vec::new(), records: Vec::new(), radii: Vec::new(), motions: Vec::new() }
    }

    /// Finds everybody's neighbours and nearby walls afresh.
    pub fn search(&mut self, plan: &Plan, state: &mut State, workers: &Workers) {
        self.neighbours.search(plan, state, workers);
        let Self { neighbours, packets, radii, .. } = self;
        radii.clear();
        radii.extend(neighbours.ids.iter().map(|&id| plan.cast.radii[id as usize]).chain([0.0]));
        packets.resize(neighbours.lists.len(), Packet::default());
        workers.map(packets.chunks_mut(CHUNK / LANES).enumerate(), |(job, packets)| {
            for (index, packet) in (job * CHUNK / LANES..).zip(packets) {
                let ids = neighbours.packet(index).map(|id| id as usize);
                for (lane, id) in ids.into_iter().enumerate() {
                    let profile = plan.profile(id);
                    packet.radius[lane] = radii[index * LANES + lane];
                    packet.time_gap[lane] = profile.time_gap;
                    packet.urgency[lane] = 1.0 / profile.look_ahead;
                    packet.boost[lane] = profile.max_force * plan.dt;
                    packet.turn[lane] = profile.turn_rate * plan.dt;
                }
                for (touching, slots) in packet.touching.iter_mut().zip(&neighbours.lists[index]) {
                    *touching = std::array::from_fn(|lane| packet.radius[lane] + radii[slots[lane] as usize]);
                }
                if !plan.world.walls.all.is_empty() {
                    walls::find_near(
                        &plan.world.walls,
                        ids.map(|id| state.poses.position[id]),
                        &mut packet.walls,
                    );
                }
            }
        });
    }

    pub fn avoid(&mut self, plan: &Plan, state: &State, intents: &Intents, workers: &Workers) {
        let slots = self.neighbours.empty_slot();
        self.records.resize(slots + 1, [0.0; 4]);
        self.records[slots] = Neighbours::<NEAREST>::EMPTY_RECORD;
        workers.map(self.records[..slots].chunks_mut(4 * CHUNK).enumerate(), |(job, records)| {
            for (slot, record) in (job * 4 * CHUNK..).zip(records) {
                let at = self.neighbours.seen_at(slot, plan, state);
                let velocity = state.poses.velocity[self.neighbours.ids[slot] as usize];
                *record = [at.x, at.z, velocity.x, velocity.z];
            }
        });
        let mut motions = std::mem::take(&mut self.motions);
        motions.resize(slots / LANES, Motion::default());
        workers.map(motions.chunks_mut(CHUNK / LANES).enumerate(), |(job, motions)| {
            dispatch!(workers.level(), simd => {
                for (index, motion) in (job * CHUNK / LANES..).zip(motions) {
                    self.avoid_packet(simd, index, plan, state, intents, motion);
                }
            });
        });
        self.motions = motions;
    }

    #[inline(always)]
    fn avoid_packet<S: Simd>(
        &self,
        simd: S,
        index: usize,
        plan: &Plan,
        state: &State,
        intents: &Intents,
        motion: &mut Motion,
    ) {
        let (packet, ids) = (&self.packets[index], self.neighbours.packet(index));
        let [x, z, vx, vz] =
            transpose(simd, &self.records, &std::array::from_fn(|lane| (index * LANES + lane) as u32));
        let (position, velocity) = (V2 { x, z }, V2 { x: vx, z: vz });
        let [want_x, _, want_z, top] = transpose(simd, &intents.wants, ids);
        let [look_x, look_z, yaw, manner] = transpose(simd, &intents.manners, ids);
        let mut want = V2 { x: want_x, z: want_z };
        if plan.herds_on_ground {
            want = (want + self.herd(index, plan, intents, position, velocity, yaw)).at_most(top);
        }
        let (yaw, stride) =
            face(want, V2 { x: look_x, z: look_z }, velocity, yaw, load(simd, &packet.turn), plan.dt);
        let yields = manner.ge(0.0);

        let mut planes = [HalfPlane::open(simd); NEAREST_WALLS + NEAREST];
        let mut contacts = [HalfPlane::open(simd); NEAREST];
        let (mut push, mut headway) = (V2::zero(simd), splat(simd, 1e6));
        let (speed, urgency, time_gap) =
            (want.length(), load(simd, &packet.urgency), load(simd, &packet.time_gap));
        let (ahead, keeps_gap) = (want * speed.recip(), time_gap.gt(0.0).any());
        for rank in 0..NEAREST {
            let [x, z, vx, vz] = transpose(simd, &self.records, &self.neighbours.lists[index][rank]);
            let (offset, theirs) = (V2 { x, z } - position, V2 { x: vx, z: vz });
            let (distance, touching) = (offset.length(), load(simd, &packet.touching[rank]));
            planes[NEAREST_WALLS + rank] = orca::avoid(offset, distance, touching, velocity, theirs, urgency);
            let away = offset * (splat(simd, -1.0) / distance);
            push = push + away * (touching - distance).max(0.0);
            // Each may use half of the gap, so no two moves can close it. Those placed in a heap just push.
            let allowed = (distance - touching * HARD_CORE).max(0.0) * (-0.5 / plan.dt);
            contacts[rank] =
                HalfPlane { normal: away, least: distance.gt(touching * 0.8).select(allowed, -1e6) };
            if keeps_gap {
                let in_lane = ahead.dot(offset).gt(0.0) & ahead.cross(offset).abs().lt(touching);
                headway =
                    (in_lane & ahead.dot(theirs).gt(-0.1)).select(headway.min(distance - touching), headway);
            }
        }

        let near = if packet.walls.is_empty() {
            None
        } else {
            Some(walls::Near::new(simd, plan, state, ids, &packet.walls, &packet.radius))
        };
        if let Some(near) = &near {
            near.nearest(&mut planes[..NEAREST_WALLS]);
        }
        let mut blocked = splat(simd, 0.0);
        let first = if near.is_some() { 0 } else { NEAREST_WALLS };
        for plane in &planes[first..] {
            blocked = blocked.max(plane.shortfall(want));
        }
        let pace = time_gap.gt(0.0).select((headway / time_gap.max(1e-3)).max(speed * SHUFFLE), speed);
        let sidestep = (blocked * 8.0 / speed).min(1.0) * manner.max(0.0) * SIDESTEP;
        let want = (want + want.right() * sidestep).at_most(pace.min(speed * stride));
        let want = (velocity + (want - velocity).at_most(load(simd, &packet.boost))).at_most(top);

        let avoiding = orca::solve(&mut planes[first..], want, top);
        let mut velocity = (avoiding + push * splat(simd, SPRING)).at_most(top).or(yields, want);
        for _ in 0..2 {
            for contact in contacts.iter().rev().chain(&planes[first..NEAREST_WALLS]) {
                velocity = contact.project(velocity);
            }
        }
        // Standing still is always safe, so slowing down meets whatever the projections have not.
        let mut scale = (top / velocity.length()).min(1.0);
        for contact in &contacts {
            scale = scale.min(allowed_share(contact, velocity));
        }
        if let Some(near) = &near {
            scale = scale.min(near.allowed_share(velocity));
        }
        let at_rest = speed.lt(1e-6) & velocity.length().lt(0.01);
        let velocity = velocity * (!at_rest).keep(scale);
        motion.velocity[0] = settled(velocity.x).row();
        motion.velocity[2] = settled(velocity.z).row();
        motion.angles[1] = yaw.row();
    }

    /// The change of velocity that separation, cohesion and alignment ask for.
    #[inline(always)]
    fn herd<S: Simd>(
        &self,
        index: usize,
        plan: &Plan,
        intents: &Intents,
        position: V2<S>,
        velocity: V2<S>,
        yaw: F<S>,
    ) -> V2<S> {
        let (simd, ids) = (yaw.simd, self.neighbours.packet(index));
        let profiles = ids.map(|id| plan.profile(id as usize));
        let (sin, cos) = sin_cos(yaw);
        let (view, spacing) =
            (load(simd, &profiles.map(|p| p.view)), load(simd, &profiles.map(|p| p.spacing)));
        let mut herd = Herd::new(V2 { x: sin, z: cos }.level(), view, spacing);
        let team = load(simd, &profiles.map(|profile| profile.team as f32));
        for slots in &self.neighbours.lists[index] {
            let [x, z, vx, vz] = transpose(simd, &self.records, slots);
            let teams = slots.map(|slot| {
                self.neighbours
                    .ids
                    .get(slot as usize)
                    .map_or(-1.0, |&id| plan.profile(id as usize).team as f32)
            });
            herd.add(
                (V2 { x, z } - position).level(),
                V2 { x: vx, z: vz }.level(),
                load(simd, &teams).bits().equals(team.bits()),
            );
        }
        let [separation, cohesion, alignment, _] = transpose(simd, &intents.herding, ids);
        let speed = load(simd, &ids.map(|id| plan.bodies[id as usize].speed));
        // Alignment is a share of the wanted velocity here, not a force: above 1 it would overshoot.
        let change = herd.change([separation, cohesion, (alignment * 0.4).min(0.6)], velocity.level(), speed);
        V2 { x: change.x, z: change.z }
    }

    /// The velocity and angles that the avoid phase gave an agent.
    pub fn motion_of(&self, id: usize) -> Option<(Vec3, Vec3)> {
        Motion::at(&self.motions, self.neighbours.slot_of[id])
    }
}

/// The share of a velocity that stays inside a half-plane which holds zero.
#[inline(always)]
pub fn allowed_share<S: Simd>(plane: &HalfPlane<S>, velocity: V2<S>) -> F<S> {
    // The slack lets an agent slide along what it touches, whatever the rounding.
    (-plane.least + 1e-4) / (-plane.normal.dot(velocity)).max(1e-9)
}

/// Turns toward `look`, or with none, toward the way the agent goes. Also gives the share of its speed that it can
/// use: people turn before they stride off.
#[inline(always)]
fn face<S: Simd>(want: V2<S>, look: V2<S>, velocity: V2<S>, yaw: F<S>, turn: F<S>, dt: f32) -> (F<S>, F<S>) {
    let (looks, goes) = (look.dot(look).gt(0.0), want.dot(want).gt(0.1 * 0.1));
    // The wish outweighs a jostle, so nobody spins in a crush.
    let way = look.or(looks, velocity.at_most(want.length()) + want * splat(yaw.simd, 1.05));
    let wanted = (looks | goes).keep(shortest_turn(atan2(way.x, way.z) - yaw));
    let stride = looks.select(splat(yaw.simd, 1.0), (-wanted.abs() * 0.6 + 1.6).min(1.0).max(0.25));
    let eased = within(wanted * (8.0 * dt).min(1.0), turn);
    (yaw + wanted.abs().gt(1e-3).keep(eased), stride)
}
