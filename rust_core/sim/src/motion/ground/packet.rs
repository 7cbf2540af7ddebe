//! The data of eight ground agents, laid out for the SIMD lanes.

use crowdsim_scene::math::flat;
use crowdsim_simd::*;
use glam::Vec2;

use super::walls;
use crate::behaviour::perception::neighbours::{FAR, GROUND_NEIGHBOURS, NeighbourLists};
use crate::model::Model;
use crate::model::agility::WALKING_SPEED;
use crate::spatial::candidates::slot_of;
use crate::state::State;

pub const EMPTY_RECORD: Record = [[FAR, FAR, 0.0, 0.0]];

/// X, z and their velocities; or else the desired velocity, the top speed and the avoidance policy.
pub type Record = [[f32; 4]; 1];

/// One kind of record of a packet's neighbours, by rank.
pub type Neighbours<'a, S> = Picks<'a, S, 1, GROUND_NEIGHBOURS>;

/// The constants of a packet from one neighbour search to the next.
#[derive(Clone, Default)]
#[repr(align(32))]
pub struct Packet {
    pub radius: Row,
    pub time_gap: Row,
    /// One over `look_ahead`.
    pub urgency: Row,
    /// The most that steering changes the velocity in a step.
    pub max_change: Row,
    /// The same at a walk.
    pub easy_change: Row,
    /// 1 for a walker, and 0 for a soldier.
    pub is_walker: Row,
    /// The most that the body turns in a step.
    pub turn: Row,
    /// The sum of each lane's radius and each of its neighbours'.
    pub touching: [Row; GROUND_NEIGHBOURS],
    /// Whether any body in the scene is over twice the size of another.
    pub has_giants: bool,
    pub walls: Vec<u32>,
    /// By rank: 1 where the neighbour is in the lane's own walking group. Empty if none is.
    companions: Vec<Row>,
}

impl Packet {
    /// Takes each lane's settings, and the radii of the lanes and their neighbours. With no `index`, all bodies are alike.
    #[inline(always)]
    pub fn fill<S: Simd>(
        &mut self,
        neighbours: &NeighbourLists<GROUND_NEIGHBOURS, true>,
        index: Option<usize>,
        [[time_gap, urgency, max_change, turn], [easy_change, is_walker, _, _]]: [[F<S>; 4]; 2],
    ) {
        let (simd, mut radius) = (turn.simd, splat(turn.simd, neighbours.radii[0]));
        self.touching = [(radius + radius).row(); _];
        if let Some(index) = index {
            radius = neighbours.radii_in(simd, &slots_of(simd, index).row());
            for (touching, picks) in self.touching.iter_mut().zip(&neighbours.lists[index]) {
                *touching =
                    (radius + neighbours.radii_in(simd, &picks.map(|pick| slot_of(pick) as u32))).row();
            }
        }
        (self.radius, self.time_gap, self.urgency) = (radius.row(), time_gap.row(), urgency.row());
        (self.max_change, self.turn) = (max_change.row(), turn.row());
        (self.easy_change, self.is_walker) = (easy_change.row(), is_walker.row());
        self.has_giants = neighbours.radii[1] > 2.0 * neighbours.radii[0];
    }

    /// Returns whether there are any.
    #[inline]
    pub fn find_companions_and_walls(
        &mut self,
        neighbours: &NeighbourLists<GROUND_NEIGHBOURS, true>,
        index: usize,
        model: &Model,
        state: &State,
    ) -> bool {
        let (ids, mut has_any) = (neighbours.packet(index), model.has_walking_groups);
        if model.has_walking_groups {
            let is_companion = |lane: usize, slot: u32| {
                let other = neighbours.ids.get(slot_of(slot));
                other
                    .is_some_and(|&other| model.walking_group(ids[lane] as usize).contains(&(other as usize)))
            };
            let row =
                |slots: &[u32; LANES]| std::array::from_fn(|lane| f32::from(is_companion(lane, slots[lane])));
            self.companions.clear();
            self.companions.extend(neighbours.lists[index].iter().map(row));
        }
        if !model.world.walls.all.is_empty() {
            let mut places = [Vec2::ZERO; LANES];
            for (place, &id) in places.iter_mut().zip(ids) {
                *place = flat(state.agents.position[id as usize]);
            }
            walls::find_near(&model.world.walls, &places, &mut self.walls);
            has_any |= !self.walls.is_empty();
        }
        has_any
    }

    /// The lanes of `among` that have no companion among their neighbours.
    #[inline(always)]
    pub fn alone<S: Simd>(&self, simd: S, mut among: Mask<S>) -> Mask<S> {
        for row in &self.companions {
            among = among & load(simd, row).lt(0.5);
        }
        among
    }

    /// The lanes of `among` whose neighbour of that rank is not a companion.
    #[inline(always)]
    pub fn strangers<S: Simd>(&self, simd: S, rank: usize, among: Mask<S>) -> Mask<S> {
        match self.companions.get(rank) {
            Some(row) => among & load(simd, row).lt(0.5),
            None => among,
        }
    }
}

/// The agents of one packet.
#[derive(Clone, Copy)]
pub struct Walkers<'a, S: Simd> {
    pub packet: &'a Packet,
    pub position: V2<S>,
    pub velocity: V2<S>,
    pub desired: V2<S>,
    pub top_speed: F<S>,
    pub avoidance: F<S>,
    pub dt: f32,
}

impl<'a, S: Simd> Walkers<'a, S> {
    #[inline(always)]
    pub fn new(
        simd: S,
        [records, intents]: [&[Record]; 2],
        index: usize,
        packet: &'a Packet,
        dt: f32,
    ) -> Self {
        let [x, z, vx, vz] = first_rows(simd, records[index * LANES..].as_flattened());
        let [desired_x, desired_z, top_speed, avoidance] =
            first_rows(simd, intents[index * LANES..].as_flattened());
        let (position, velocity, desired) =
            (V2 { x, z }, V2 { x: vx, z: vz }, V2 { x: desired_x, z: desired_z });
        Self { packet, position, velocity, desired, top_speed, avoidance, dt }
    }
}

/// The agents of two packets, for the stages that treat every lane alike.
#[derive(Clone, Copy)]
pub struct WalkerPair<'a, S: Simd> {
    pub packets: [&'a Packet; 2],
    pub velocity: V2<Wide<S>>,
    pub desired: V2<Wide<S>>,
    pub top_speed: F<Wide<S>>,
    pub avoidance: F<Wide<S>>,
    pub dt: f32,
}

impl<'a, S: Simd> WalkerPair<'a, S> {
    #[inline(always)]
    pub fn new(low: &Walkers<'a, S>, high: &Walkers<'a, S>) -> Self {
        Self {
            packets: [low.packet, high.packet],
            velocity: low.velocity.join(high.velocity),
            desired: low.desired.join(high.desired),
            top_speed: low.top_speed.join(high.top_speed),
            avoidance: low.avoidance.join(high.avoidance),
            dt: low.dt,
        }
    }

    #[inline(always)]
    pub fn setting(&self, row: impl Fn(&Packet) -> &Row) -> F<Wide<S>> {
        self.avoidance.simd.load(self.packets, row)
    }

    /// The walkers that steer freely: they are not keyed, falling or dodging a vehicle.
    #[inline(always)]
    pub fn is_at_ease(&self) -> Mask<Wide<S>> {
        self.setting(|it| &it.is_walker).gt(0.0) & self.avoidance.gt(0.0)
    }

    /// The most that steering changes each velocity in this step, for agents that go or want to go at `speed`.
    #[inline(always)]
    pub fn max_change(&self, speed: F<Wide<S>>) -> F<Wide<S>> {
        let (easy, utmost) = (self.setting(|it| &it.easy_change), self.setting(|it| &it.max_change));
        self.is_at_ease().select((easy * (speed * (1.0 / WALKING_SPEED)).max(1.0)).min(utmost), utmost)
    }

    /// The top speed, raised for a walker that is going faster than it, so that the walker slows at its own rate.
    #[inline(always)]
    pub fn top_speed_in_slowing(&self) -> F<Wide<S>> {
        let speed = self.velocity.length();
        self.top_speed.max(self.is_at_ease().keep(speed - self.max_change(speed)))
    }
}
