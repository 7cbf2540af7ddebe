//! The SIMD kernel for eight flyers: flocking, then the limits on force, speed, turn and pitch.

use crowdsim_scene::{GRAVITY, Kind};
use crowdsim_simd::prefetch::prefetch;
use crowdsim_simd::*;

use super::broad_phase::RELATIVE_MOTION_SECONDS;
use super::flock::Flock;
use crate::behaviour::intent::Intents;
use crate::behaviour::perception::neighbours::AIR_NEIGHBOURS;
use crate::model::Model;
use crate::motion::boids::{Boids, in_view};
use crate::spatial::candidates::NeighbourList;

/// The steepest bank, in radians, and how fast a body takes up a new one, per second.
pub const MAX_ROLL: f32 = 1.2;
pub const ROLLING: f32 = 4.0;
/// The share of its preferred speed below which a bird would fall.
const STALL: f32 = 0.6;
/// The multiple of its spacing within which a neighbour, at the search, may come too near before the next.
const CLOSE: f32 = 1.2;
/// The greatest share of flocking's change of velocity that is applied in one step, and before the neighbours are
/// read again.
const MAX_GAIN: f32 = 0.25;
const MAX_HELD_GAIN: f32 = 0.3;

/// The position and a 1, and then the velocity and the team. So a sum of records counts them too.
pub type Record = [[f32; 4]; 2];

/// Eight flyers, from one search to the next.
#[derive(Clone, Default)]
#[repr(C, align(64))]
pub struct Packet {
    pub velocity: [Row; 3],
    /// Pitch, yaw and roll.
    pub angles: [Row; 3],
    spacing: Row,
    view: Row,
    cruise: Row,
    /// A share of `cruise`.
    slowest: Row,
    top_speed: Row,
    max_force: Row,
    /// The most that the body turns in a step.
    max_turn: Row,
    max_pitch: Row,
    banking: Row,
    /// The distance within which a neighbour puts a flyer at risk of contact. Infinite if it always is.
    risk_distance: Row,
    /// A bit for each lane that is too near another in this step, or was shoved in the last.
    pub at_risk: u8,
    /// The change of velocity that flocking last asked for, and a bit for each lane that was too near a neighbour.
    boids: [Row; 3],
    too_near: u8,
    /// For how many steps that change is reused: 1, 2 or 4. It is more where all eight flyers respond gently.
    pub hold: u32,
    /// The steering of the flock as a whole: see [`Flock`].
    inward: [Row; 3],
    joining: [Row; 3],
    climb: Row,
    flock_turn: Row,
    /// The level unit vector of the yaw, and the unit vector of the body.
    heading: [Row; 2],
    forward: [Row; 3],
    /// This step's change of yaw.
    turn: Row,
    /// From the intents: the change of velocity that they and the flock ask for, and the flocking weights.
    steering: [Row; 3],
    flocking: [Row; 3],
    /// The weight of holding the preferred speed and the flock's climb. It takes the share that other steering
    /// leaves.
    cruising: Row,
    /// The neighbours that were of the same team and in view at the search, with the empty slot in place of the rest.
    followed: NeighbourList<AIR_NEIGHBOURS>,
    /// How many ranks of neighbours were [`CLOSE`] to any lane, once that has been looked at.
    pub close: Option<usize>,
    /// Whether all eight intents last.
    pub lasts: bool,
}

impl Packet {
    /// Loads agents from their positions and risk distances, velocities and preferred speeds, and angles and groups.
    #[inline(always)]
    pub fn fill<S: Simd>(
        &mut self,
        [[x, y, z, risk_distance], [vx, vy, vz, cruise]]: [[F<S>; 4]; 2],
        [pitch, yaw, roll, groups]: [F<S>; 4],
        model: &Model,
        flocks: &[Flock],
    ) {
        let (simd, position, velocity) = (x.simd, V3 { x, y, z }, V3 { x: vx, y: vy, z: vz });
        (self.cruise, self.risk_distance) = (cruise.row(), risk_distance.row());
        self.angles = [pitch.row(), yaw.row(), roll.row()];
        (self.lasts, self.close) = (false, None);
        let groups = groups.row();
        // Most packets hold one group.
        for (lane, &group) in
            groups.iter().enumerate().filter(|(lane, group)| *lane == 0 || **group != groups[lane - 1])
        {
            let (params, flock) = (&model.groups[group as usize], &flocks[group as usize]);
            let members = !slots_of(simd, 0).lt(lane as u32);
            let [inward, joining] = flock.forces(position, velocity);
            let [inward_rows, joining_rows] = [&mut self.inward, &mut self.joining];
            for (row, bias) in inward_rows
                .iter_mut()
                .chain(joining_rows)
                .zip([inward.x, inward.y, inward.z, joining.x, joining.y, joining.z])
            {
                *row = members.select(bias, load(simd, row)).row();
            }
            for (row, value) in [
                (&mut self.spacing, params.spacing),
                (&mut self.view, params.view),
                (&mut self.slowest, if params.kind == Kind::Bird { STALL } else { 0.0 }),
                (&mut self.max_force, params.max_force),
                (&mut self.max_turn, params.turn_rate * model.dt),
                (&mut self.max_pitch, params.max_pitch),
                (&mut self.banking, params.banking),
                (&mut self.climb, flock.climb),
                (&mut self.flock_turn, flock.turn),
            ] {
                *row = members.select(value, load(simd, row)).row();
            }
        }
    }

    /// Loads the intents of these agents.
    #[inline(always)]
    pub fn load_intents<S: Simd>(&mut self, simd: S, intents: &Intents, ids: &[u32; LANES], dt: f32) {
        let [x, y, z, top_speed] = transpose(simd, &intents.packed[0], ids);
        let [separation, cohesion, alignment, pull] = transpose(simd, &intents.packed[1], ids);
        let inward = V3::load(simd, &self.inward) * (cohesion * load(simd, &self.cruise));
        self.steering = (V3 { x, y, z } + inward + V3::load(simd, &self.joining) * alignment.min(1.0)).rows();
        self.flocking = [separation.row(), cohesion.row(), alignment.row()];
        (self.top_speed, self.cruising) = (top_speed.row(), ((-pull + 1.0).max(0.0) * 0.5).row());
        let gain = self.response(simd, dt) * alignment.max(separation).max(cohesion) * dt;
        self.hold = 1
            << (u32::from(!gain.gt(MAX_HELD_GAIN / 2.0).any())
                + u32::from(!gain.gt(MAX_HELD_GAIN / 4.0).any()));
        self.lasts = ids.iter().all(|&id| intents.lasting[id as usize]);
    }

    /// Picks the neighbours to follow until the next search, and returns how many ranks to keep clear of.
    #[inline(always)]
    fn pick_followed<S: Simd>(
        &mut self,
        position: V3<S>,
        team: F<S>,
        records: &[Record],
        list: &[[u32; LANES]],
    ) -> usize {
        let (simd, empty) = (team.simd, f32::from_bits(records.len() as u32 - 1));
        let (forward, view) = (V3::load(simd, &self.forward), load(simd, &self.view));
        let (near, mut close) = (load(simd, &self.spacing) * CLOSE, 0);
        for (rank, (slots, followed)) in list.iter().zip(&mut self.followed).enumerate() {
            let [[x, y, z, there], [_, _, _, their_team]] = transpose_pairs(simd, records, slots);
            let offset = V3 { x, y, z } - position;
            let follows = their_team.bits().equals(team.bits()) & in_view(offset, forward, view);
            *followed = follows.select(U::load(simd, *slots).as_float(), empty).bits().row();
            close = if (offset.dot(offset).lt(near * near) & there.gt(0.0)).any() { rank + 1 } else { close };
        }
        self.close = Some(close);
        close
    }

    /// How fast each flyer makes a change of velocity, per second.
    #[inline(always)]
    fn response<S: Simd>(&self, simd: S, dt: f32) -> F<S> {
        (load(simd, &self.max_force) / load(simd, &self.cruise).max(1e-3)).min(MAX_GAIN / dt)
    }

    /// Sums separation, cohesion and alignment over each flyer's neighbours.
    #[inline(always)]
    pub fn sum_neighbours<S: Simd>(
        &mut self,
        simd: S,
        records: &[Record],
        index: usize,
        list: &[[u32; LANES]],
    ) {
        let [[x, y, z, _], [vx, vy, vz, team]] = own_pairs(simd, records, index);
        let (position, velocity) = (V3 { x, y, z }, V3 { x: vx, y: vy, z: vz });
        let close = match self.close {
            Some(close) => close,
            None => self.pick_followed(position, team, records, list),
        };
        prefetch(std::slice::from_ref(self), 1);
        let mut boids = Boids::new(load(simd, &self.spacing));
        let mut nearest = splat(simd, f32::MAX);
        for slots in &list[..close] {
            let [[x, y, z, there], _] = transpose_pairs(simd, records, slots);
            let offset = (V3 { x, y, z } - position).only(there.gt(0.0));
            boids.keep_clear(offset);
            nearest = nearest.min(there.gt(0.0).select(offset.dot(offset), f32::MAX));
        }
        let [[x, y, z, count], [vx, vy, vz, _]] = sum_pairs(simd, records, &self.followed);
        let against = (V3 { x: vx, y: vy, z: vz } - velocity * count).length() / count.max(1.0);
        let risk_distance = load(simd, &self.risk_distance) + against * RELATIVE_MOTION_SECONDS;
        self.too_near = nearest.lt(risk_distance * risk_distance).lanes();
        boids.follow(V3 { x, y, z } - position * count, V3 { x: vx, y: vy, z: vz }, count);
        let weights = V3::load(simd, &self.flocking);
        self.boids =
            boids.change([weights.x, weights.y, weights.z], velocity, load(simd, &self.cruise)).rows();
    }

    /// Finds the velocity that each flyer would take if its body could point any way.
    #[inline(always)]
    pub fn steer<S: Simd>(&mut self, simd: S, records: &[Record], index: usize, dt: f32) {
        let [_, [x, y, z, _]] = own_pairs(simd, records, index);
        let velocity = V3 { x, y, z };
        let ahead = velocity.dot(V3::load(simd, &self.forward));
        self.at_risk = self.too_near | (ahead * ahead.abs()).lt(velocity.dot(velocity) * 0.97).lanes();
        let (heading, cruise) = (V2::load(simd, &self.heading), load(simd, &self.cruise));
        let course = V3 { y: load(simd, &self.climb), ..heading.level() } * cruise;
        let change = V3::load(simd, &self.boids)
            + (course - velocity) * load(simd, &self.cruising)
            + V3::load(simd, &self.steering);
        let (max_force, response) = (load(simd, &self.max_force), self.response(simd, dt));
        let force = change * response - heading.right().level() * (load(simd, &self.flock_turn) * cruise);
        self.velocity = (velocity + force.at_most(max_force) * splat(simd, dt)).rows();
    }

    /// Turns the body toward that velocity, as far as it can.
    #[inline(always)]
    pub fn turn<S: Simd>(&mut self, simd: S) {
        let (free, most) = (V3::load(simd, &self.velocity), load(simd, &self.max_turn));
        let (pitch, yaw) = (load(simd, &self.angles[0]), load(simd, &self.angles[1]));
        let (level, heading) = (V2 { x: free.x, z: free.z }, V2::load(simd, &self.heading));
        let across = level.length();
        let turn = across.gt(1e-4).keep(clamp_abs(atan2(level.cross(heading), level.dot(heading)), most));
        let slope = clamp_abs(atan2(-free.y, across), load(simd, &self.max_pitch));
        let pitch = flush_to_zero(pitch + free.dot(free).gt(1e-8).keep(clamp_abs(slope - pitch, most)));
        (self.angles[0], self.angles[1], self.turn) = (pitch.row(), (yaw + turn).row(), turn.row());
    }

    /// Updates the heading and the forward vector from the angles.
    #[inline(always)]
    pub fn orient<S: Simd>(&mut self, simd: S) {
        let (down, level) = sin_cos(load(simd, &self.angles[0]));
        let (sin, cos) = sin_cos(load(simd, &self.angles[1]));
        self.heading = [sin.row(), cos.row()];
        self.forward = V3 { x: sin * level, y: -down, z: cos * level }.rows();
    }

    /// Sets the velocity along the forward vector, and banks into the turn.
    #[inline(always)]
    pub fn fly<S: Simd>(&mut self, simd: S, dt: f32) {
        let (forward, top_speed) = (V3::load(simd, &self.forward), load(simd, &self.top_speed));
        let speed = V3::load(simd, &self.velocity)
            .dot(forward)
            .max(load(simd, &self.slowest) * load(simd, &self.cruise));
        // `forward` can be a little longer than 1.
        let speed = flush_to_zero(speed.min(top_speed * 0.9999));
        let lean = atan2(load(simd, &self.turn) * speed * (-1.0 / dt), splat(simd, GRAVITY));
        let lean = clamp_abs(lean * load(simd, &self.banking), splat(simd, MAX_ROLL));
        let roll = load(simd, &self.angles[2]);
        self.angles[2] = flush_to_zero(roll + (lean - roll) * (ROLLING * dt).min(1.0)).row();
        self.velocity = (forward * speed).rows();
    }
}
