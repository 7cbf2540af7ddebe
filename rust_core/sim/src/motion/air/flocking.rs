//! How eight flyers steer by their intents, their neighbours and their flock.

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

/// The position and a 1, and then the velocity and the team. So a sum of records counts them too.
pub type Record = [[f32; 4]; 2];

/// What eight flyers need only in some steps, from one search to the next.
#[derive(Clone, Default)]
#[repr(C, align(32))]
pub struct Flocking {
    /// The steering of the flock as a whole: see [`Flock`].
    inward: [Row; 3],
    joining: [Row; 3],
    /// Of separation, cohesion and alignment.
    weights: [Row; 3],
    /// The distance within which a neighbour puts a flyer at risk of contact. Infinite if it always is.
    pub risk_distance: Row,
    /// The neighbours that were of the same team and in view at the search, with the empty slot in place of the rest.
    followed: NeighbourList<AIR_NEIGHBOURS>,
}

impl Flocking {
    /// Takes the steering of a flock in the lanes of its `members`.
    #[inline(always)]
    pub fn join<S: Simd>(&mut self, flock: &Flock, members: Mask<S>, position: V3<S>, velocity: V3<S>) {
        let [inward, joining] = flock.forces(position, velocity);
        let rows = self.inward.iter_mut().chain(&mut self.joining);
        for (row, bias) in rows.zip([inward.x, inward.y, inward.z, joining.x, joining.y, joining.z]) {
            *row = members.select(bias, load(members.simd, row)).row();
        }
    }

    /// Loads the intents of these agents. Returns for how many steps they may reuse their flocking: 1, 2 or 4. It is
    /// more where all eight respond gently.
    #[inline(always)]
    pub fn load_intents<S: Simd>(
        &mut self,
        simd: S,
        (intents, ids): (&Intents, &[u32; LANES]),
        (flight, settings): (&mut Flight, &Settings),
        dt: f32,
    ) -> u8 {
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
        1 << (u8::from(!gain.gt(MAX_HELD_GAIN / 2.0).any()) + u8::from(!gain.gt(MAX_HELD_GAIN / 4.0).any()))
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

    /// Sums separation, cohesion and alignment over each flyer's neighbours. Returns a bit for each flyer that is too
    /// near one of the `close` first ranks.
    #[inline(always)]
    pub fn sum_neighbours<S: Simd>(
        &self,
        [[x, y, z, _], [vx, vy, vz, _]]: [[F<S>; 4]; 2],
        (records, list, close): (&[Record], &NeighbourList<AIR_NEIGHBOURS>, u8),
        (flight, settings): (&mut Flight, &Settings),
    ) -> u8 {
        let (simd, position, velocity) = (x.simd, V3 { x, y, z }, V3 { x: vx, y: vy, z: vz });
        let mut boids = Boids::new(load(simd, &settings.spacing));
        let mut nearest = splat(simd, f32::MAX);
        let picks = Picks::new(simd, records, list);
        for rank in 0..usize::from(close) {
            let [[x, y, z, there], _] = picks.transpose(rank);
            let offset = V3 { x, y, z } - position;
            let squared = there.gt(0.0).select(offset.dot(offset), f32::MAX);
            boids.keep_clear(offset, squared);
            nearest = nearest.min(squared);
        }
        let [[x, y, z, count], [vx, vy, vz, _]] = Picks::new(simd, records, &self.followed).sum();
        let against = (V3 { x: vx, y: vy, z: vz } - velocity * count).length() / count.max(1.0);
        let risk_distance = load(simd, &self.risk_distance) + against * RELATIVE_MOTION_SECONDS;
        boids.follow(V3 { x, y, z } - position * count, V3 { x: vx, y: vy, z: vz }, count);
        let weights = V3::load(simd, &self.weights);
        flight.boids =
            boids.change([weights.x, weights.y, weights.z], velocity, load(simd, &flight.cruise)).rows();
        nearest.lt(risk_distance * risk_distance).lanes()
    }
}
