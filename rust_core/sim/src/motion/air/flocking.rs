//! How eight flyers steer by their intents, their neighbours and their flock.

use std::mem::offset_of;

use crowdsim_simd::prefetch::prefetch_address;
use crowdsim_simd::*;

use super::broad_phase::RELATIVE_MOTION_SECONDS;
use super::flight::{Flight, response};
use super::flock::Flock;
use super::settings::Settings;
use crate::behaviour::intent::Intents;
use crate::behaviour::perception::neighbours::AIR_NEIGHBOURS;
use crate::motion::boids::{Boids, in_view};
use crate::spatial::candidates::NeighbourList;

/// The multiple of its spacing within which a neighbour, at the search, may come too near before the next.
const CLOSE: f32 = 1.2;
/// The greatest share of flocking's change of velocity that is applied before the neighbours are read again.
const MAX_HELD_GAIN: f32 = 0.3;
/// The same for cohesion and alignment alone. They are far softer than separation, which rings if it is held longer.
const MAX_FOLLOWING_GAIN: f32 = 0.38;
/// The share of its speed, relative to its neighbours, below which a flyer is calm. Only calm flyers hold their
/// following longer than their separation.
const CALM: f32 = 0.08;

/// The position and a 1, and then the velocity and the team. So a sum of records counts them too.
pub type Record = [[f32; 4]; 2];

/// What eight flyers need only in some steps, from one search to the next.
#[derive(Clone, Default)]
#[repr(C, align(32))]
pub struct Flocking {
    /// The steering of the flock as a whole: see [`Flock`].
    inward: [Row; 3],
    joining: [Row; 3],
    /// The change of velocity that cohesion and alignment last asked for.
    following: [Row; 3],
    /// The speed relative to the followed neighbours then.
    against: Row,
    /// Of separation, cohesion and alignment.
    weights: [Row; 3],
    /// The distance within which a neighbour puts a flyer at risk of contact. Infinite if it always is.
    pub risk_distance: Row,
    /// The neighbours that were of the same team and in view at the search, with the empty slot in place of the rest.
    followed: NeighbourList<AIR_NEIGHBOURS>,
}

#[inline(always)]
fn steps_held<S: Simd>(gain: F<S>, most: f32) -> u8 {
    1 << (u8::from(!gain.gt(most / 2.0).any()) + u8::from(!gain.gt(most / 4.0).any()))
}

impl Flocking {
    /// Fetches what [`Self::keep_clear`] reads of the next packet, and with `follows`, what [`Self::follow`] reads.
    #[inline(always)]
    pub fn prefetch_next(&self, follows: bool) {
        let next = std::ptr::from_ref(self).wrapping_add(1);
        prefetch_address(next.wrapping_byte_add(offset_of!(Self, following)).cast::<[Row; 8]>());
        if follows {
            prefetch_address(
                next.wrapping_byte_add(offset_of!(Self, followed)).cast::<NeighbourList<AIR_NEIGHBOURS>>(),
            );
        }
    }

    /// Takes the steering of a flock in the lanes of its `members`.
    #[inline(always)]
    pub fn join<S: Simd>(&mut self, flock: &Flock, members: Mask<S>, position: V3<S>, velocity: V3<S>) {
        let [inward, joining] = flock.forces(position, velocity);
        let rows = self.inward.iter_mut().chain(&mut self.joining);
        for (row, bias) in rows.zip([inward.x, inward.y, inward.z, joining.x, joining.y, joining.z]) {
            *row = members.select(bias, load(members.simd, row)).row();
        }
    }

    /// Loads the intents of these agents. Returns for how many steps they may reuse their separation, and their
    /// following: 1, 2 or 4. It is more where all eight respond gently.
    #[inline(always)]
    pub fn load_intents<S: Simd>(
        &mut self,
        simd: S,
        (intents, ids): (&Intents, &[u32; LANES]),
        (flight, settings): (&mut Flight, &Settings),
        dt: f32,
    ) -> [u8; 2] {
        let [x, y, z, top_speed] = transpose(simd, &intents.packed[0], ids);
        let [separation, cohesion, alignment, pull] = transpose(simd, &intents.packed[1], ids);
        let inward = V3::load(simd, &self.inward) * (cohesion * load(simd, &flight.cruise));
        flight.steering =
            (V3 { x, y, z } + inward + V3::load(simd, &self.joining) * alignment.min(1.0)).rows();
        self.weights = [separation.row(), cohesion.row(), alignment.row()];
        (flight.top_speed, flight.cruising) = (top_speed.row(), ((-pull + 1.0).max(0.0) * 0.5).row());
        let gain = response(load(simd, &settings.max_force), load(simd, &flight.cruise), dt)
            * alignment.max(separation).max(cohesion)
            * dt;
        [steps_held(gain, MAX_HELD_GAIN), steps_held(gain, MAX_FOLLOWING_GAIN)]
    }

    /// Picks the neighbours to follow until the next search. Returns how many ranks are [`CLOSE`] to any lane.
    #[inline(always)]
    pub fn pick_followed<S: Simd>(
        &mut self,
        [[x, y, z, _], [_, _, _, team]]: [[F<S>; 4]; 2],
        (records, list): (&[Record], &NeighbourList<AIR_NEIGHBOURS>),
        (flight, settings): (&Flight, &Settings),
        is_one_team: bool,
    ) -> u8 {
        let (simd, position, empty) =
            (team.simd, V3 { x, y, z }, f32::from_bits((records.len() as u32 - 1) * PICK_SCALE));
        let (forward, view) = (V3::load(simd, &flight.forward), load(simd, &settings.view));
        let (near, mut close) = (load(simd, &settings.spacing) * CLOSE, 0);
        let picks = Picks::new(simd, records, list);
        for (rank, (slots, followed)) in (0u8..).zip(list.iter().zip(&mut self.followed)) {
            let [[x, y, z, there], _] = picks.transpose(rank.into());
            let offset = V3 { x, y, z } - position;
            let mut follows = in_view(offset, forward, view);
            if !is_one_team {
                follows = follows & picks.transpose(rank.into())[1][3].bits().equals(team.bits());
            }
            *followed = follows.select(U::load(simd, *slots).as_float(), empty).bits().row();
            close = if (offset.dot(offset).lt(near * near) & there.gt(0.0)).any() { rank + 1 } else { close };
        }
        close
    }

    /// Sums cohesion and alignment over the neighbours that each flyer follows. Returns whether all are [`CALM`].
    #[inline(always)]
    pub fn follow<S: Simd>(
        &mut self,
        [[x, y, z, _], [vx, vy, vz, _]]: [[F<S>; 4]; 2],
        records: &[Record],
        (flight, settings): (&Flight, &Settings),
    ) -> bool {
        let (simd, position, velocity) = (x.simd, V3 { x, y, z }, V3 { x: vx, y: vy, z: vz });
        let [[x, y, z, count], [vx, vy, vz, _]] = Picks::new(simd, records, &self.followed).sum();
        let (velocities, weights) = (V3 { x: vx, y: vy, z: vz }, V3::load(simd, &self.weights));
        self.against = ((velocities - velocity * count).length() / count.max(1.0)).row();
        let mut boids = Boids::new(load(simd, &settings.spacing));
        boids.follow(V3 { x, y, z } - position * count, velocities, count);
        self.following = boids.following([weights.y, weights.z], velocity, load(simd, &flight.cruise)).rows();
        !load(simd, &self.against).gt(load(simd, &flight.cruise) * CALM).any()
    }

    /// Adds separation from the `close` first ranks of neighbours. Returns a bit for each flyer that is too near one.
    #[inline(always)]
    pub fn keep_clear<S: Simd>(
        &self,
        [x, y, z, _]: [F<S>; 4],
        (records, list, close): (&[Record], &NeighbourList<AIR_NEIGHBOURS>, u8),
        (flight, settings): (&mut Flight, &Settings),
    ) -> u8 {
        let (simd, position) = (x.simd, V3 { x, y, z });
        let (mut boids, mut nearest) = (Boids::new(load(simd, &settings.spacing)), splat(simd, f32::MAX));
        for row in list[..close.into()].as_chunks::<1>().0 {
            let [[x, y, z, there], _] = Picks::new(simd, records, row).transpose(0);
            let offset = V3 { x, y, z } - position;
            let squared = there.gt(0.0).select(offset.dot(offset), f32::MAX);
            boids.keep_clear(offset, squared);
            nearest = nearest.min(squared);
        }
        let parting = boids.parting(load(simd, &self.weights[0]), load(simd, &flight.cruise));
        flight.boids = (parting + V3::load(simd, &self.following)).rows();
        let risk_distance =
            load(simd, &self.risk_distance) + load(simd, &self.against) * RELATIVE_MOTION_SECONDS;
        nearest.lt(risk_distance * risk_distance).lanes()
    }
}
