//! The avoid phase for birds and fish: flocking, then the limits on force, speed, turn and pitch.

use glam::Vec3;

use super::herd::Herd;
use super::neighbours::Neighbours;
use super::{Intents, Motion};
use crate::lanes::*;
use crate::plan::Plan;
use crate::state::State;
use crate::workers::CHUNK;
use crate::{Kind, Workers};

/// How many neighbours each agent flocks with, however near they are. Real flocks count rather than measure.
const NEAREST: usize = 20;
const GRAVITY: f32 = 9.81;
/// The steepest bank, in radians.
const MAX_ROLL: f32 = 1.2;

/// The agents that fly or swim.
pub struct Air {
    pub neighbours: Neighbours<NEAREST>,
    /// By slot: position and team.
    places: Vec<[f32; 4]>,
    /// By slot: velocity and preferred speed.
    velocities: Vec<[f32; 4]>,
    /// By group: spacing, view, force and turn rate; then pitch, banking and the least share of its speed.
    limits: [Vec<[f32; 4]>; 2],
    motions: Vec<Motion>,
}

impl Air {
    pub fn new(plan: &Plan) -> Self {
        let slowest = |kind| if kind == Kind::Bird { 0.6 } else { 0.0 };
        let limits = [
            plan.profiles.iter().map(|p| [p.spacing, p.view, p.max_force, p.turn_rate]).collect(),
            plan.profiles.iter().map(|p| [p.max_pitch, p.banking, slowest(p.kind), 0.0]).collect(),
        ];
        Self {
            neighbours: Neighbours::new(plan, false),
            places: Vec::new(),
            velocities: Vec::new(),
            limits,
            motions: Vec::new(),
        }
    }

    pub fn flock(&mut self, plan: &Plan, state: &State, intents: &Intents, workers: &Workers) {
        let slots = self.neighbours.empty_slot();
        self.places.resize(slots + 1, [0.0; 4]);
        self.velocities.resize(slots + 1, [0.0; 4]);
        (self.places[slots], self.velocities[slots]) = (Neighbours::<NEAREST>::EMPTY_RECORD, [0.0; 4]);
        let jobs =
            self.places[..slots].chunks_mut(4 * CHUNK).zip(self.velocities.chunks_mut(4 * CHUNK)).enumerate();
        workers.map(jobs, |(job, (places, velocities))| {
            for (slot, (place, velocity)) in (job * 4 * CHUNK..).zip(places.iter_mut().zip(velocities)) {
                let id = self.neighbours.ids[slot] as usize;
                *place = self
                    .neighbours
                    .seen_at(slot, plan, state)
                    .extend(plan.profile(id).team as f32)
                    .to_array();
                *velocity = state.poses.velocity[id].extend(plan.bodies[id].speed).to_array();
            }
        });
        let mut motions = std::mem::take(&mut self.motions);
        motions.resize(slots / LANES, Motion::default());
        workers.map(motions.chunks_mut(CHUNK / LANES).enumerate(), |(job, motions)| {
            dispatch!(workers.level(), simd => {
                for (index, motion) in (job * CHUNK / LANES..).zip(motions) {
                    self.flock_packet(simd, index, plan, intents, motion);
                }
            });
        });
        self.motions = motions;
    }

    #[inline(always)]
    fn flock_packet<S: Simd>(
        &self,
        simd: S,
        index: usize,
        plan: &Plan,
        intents: &Intents,
        motion: &mut Motion,
    ) {
        let (ids, dt) = (self.neighbours.packet(index), plan.dt);
        let own = std::array::from_fn(|lane| (index * LANES + lane) as u32);
        let groups = ids.map(|id| u32::from(plan.bodies[id as usize].group));
        let [x, y, z, team] = transpose(simd, &self.places, &own);
        let position = V3 { x, y, z };
        let [x, y, z, cruise] = transpose(simd, &self.velocities, &own);
        let velocity = V3 { x, y, z };
        let [x, y, z, top] = transpose(simd, &intents.wants, ids);
        let want = V3 { x, y, z };
        let [pitch, roll, yaw, _] = transpose(simd, &intents.manners, ids);
        let [separation, cohesion, alignment, pull] = transpose(simd, &intents.herding, ids);
        let [spacing, view, max_force, turn_rate] = transpose(simd, &self.limits[0], &groups);
        let [max_pitch, banking, slowest, _] = transpose(simd, &self.limits[1], &groups);

        let forward = direction(yaw, pitch);
        let mut herd = Herd::new(forward, view, spacing);
        for slots in &self.neighbours.lists[index] {
            let [x, y, z, their_team] = transpose(simd, &self.places, slots);
            let [vx, vy, vz, _] = transpose(simd, &self.velocities, slots);
            herd.add(
                V3 { x, y, z } - position,
                V3 { x: vx, y: vy, z: vz },
                their_team.bits().equals(team.bits()),
            );
        }
        // With nothing pulling, keep up the preferred speed and level out.
        let (sin, cos) = sin_cos(yaw);
        let cruising = (V2 { x: sin, z: cos }.level() * cruise - velocity) * ((-pull + 1.0).max(0.0) * 0.5);
        let change = herd.change([separation, cohesion, alignment], velocity, cruise)
            + (want - velocity) * pull
            + cruising;
        let response = (max_force / cruise.max(1e-3)).min(0.25 / dt);
        let free = velocity + (change * response).at_most(max_force) * splat(simd, dt);

        // The body goes the way it points, and points where it can.
        let across = V2 { x: free.x, z: free.z }.length();
        let (most_turn, moving) = (turn_rate * dt, free.length().gt(1e-4));
        let turn = across.gt(1e-4).keep(within(shortest_turn(atan2(free.x, free.z) - yaw), most_turn));
        let yaw = yaw + turn;
        let pitch = settled(
            pitch + moving.keep(within(within(atan2(-free.y, across), max_pitch) - pitch, most_turn)),
        );
        let forward = direction(yaw, pitch);
        let speed = settled(free.dot(forward).max(slowest * cruise).min(top));
        let lean =
            within(atan2(-turn * speed * (1.0 / dt), splat(simd, GRAVITY)) * banking, splat(simd, MAX_ROLL));
        let roll = settled(roll + (lean - roll) * (4.0 * dt).min(1.0));

        let velocity = (forward * speed).at_most(top);
        motion.velocity = [velocity.x.row(), velocity.y.row(), velocity.z.row()];
        motion.angles = [pitch.row(), yaw.row(), roll.row()];
    }

    /// The velocity and angles that the avoid phase gave an agent.
    pub fn motion_of(&self, id: usize) -> Option<(Vec3, Vec3)> {
        Motion::at(&self.motions, self.neighbours.slot_of[id])
    }
}

#[inline(always)]
fn direction<S: Simd>(yaw: F<S>, pitch: F<S>) -> V3<S> {
    let ((sin, cos), (down, level)) = (sin_cos(yaw), sin_cos(pitch));
    V3 { x: sin * level, y: -down, z: cos * level }
}
