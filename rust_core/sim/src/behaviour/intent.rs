//! What each agent wants of a step: the output of behaviour, and the input of motion.

use std::ops::Range;

use crowdsim_simd::CHUNK;
use glam::{Vec2, Vec3};

use super::perception::neighbours::{GROUND_NEIGHBOURS, NeighbourLists};
use crate::model::Model;
use crate::state::State;

/// What an agent wants of this step.
#[derive(Clone, Copy, Debug)]
pub struct Intent {
    pub desired: Vec3,
    /// The speed limit, in metres a second.
    pub top_speed: f32,
    /// How hard a flyer steers toward `desired`.
    pub pull: f32,
    /// The weights of separation, cohesion and alignment.
    pub flocking: [f32; 3],
    /// The direction that a ground agent faces, or zero to face its direction of travel.
    pub look: Vec2,
    pub avoidance: AvoidancePolicy,
    /// Whether the intent holds for [`Model::steps_between_intents`]. Until then the agent skips deciding and
    /// steering.
    pub lasts: bool,
}

/// How a ground agent avoids its neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AvoidancePolicy {
    /// Never yields.
    Firm = -1,
    /// Yields, without a preferred side.
    Straight = 0,
    /// Yields, and passes on the right.
    Passing = 1,
}

/// An intent as two records that SIMD lanes load quickly.
type PackedIntent = [[f32; 4]; 2];

impl Intent {
    pub const STILL: Intent = Intent {
        desired: Vec3::ZERO,
        top_speed: 0.0,
        pull: 0.0,
        flocking: [0.0; 3],
        look: Vec2::ZERO,
        avoidance: AvoidancePolicy::Passing,
        lasts: false,
    };

    /// For a ground agent: the desired velocity, the top speed and the avoidance policy; then the look direction.
    ///
    /// For a flyer: the change of velocity that it steers for, and the top speed; then the flocking weights and the
    /// pull.
    #[inline]
    pub fn pack(&self, walks: bool, velocity: Vec3) -> PackedIntent {
        let ([separation, cohesion, alignment], top_speed) = (self.flocking, self.top_speed);
        if walks {
            [
                [self.desired.x, self.desired.z, top_speed, f32::from(self.avoidance as i8)],
                [self.look.x, self.look.y, 0.0, 0.0],
            ]
        } else {
            let change = (self.desired - velocity) * self.pull;
            [[change.x, change.y, change.z, top_speed], [separation, cohesion, alignment, self.pull]]
        }
    }
}

/// Every agent's intent, by id.
pub struct Intents {
    /// The halves of each [`PackedIntent`] lie apart, since ground agents seldom read the second.
    pub packed: [Vec<[f32; 4]>; 2],
    /// Whether any ground agent has ever had a look direction.
    pub has_looks: bool,
    /// The three flocking weights of each ground agent. Empty unless some ground agent flocks.
    pub flocking: Vec<[f32; 4]>,
    pub lasting: Vec<bool>,
    /// For each [`CHUNK`] of agents: the last step in which any had a new intent.
    pub renewed_at: Vec<u32>,
}

impl Intents {
    pub fn new(model: &Model) -> Self {
        let count = model.bodies.len();
        Self {
            packed: PackedIntent::default().map(|half| vec![half; count]),
            has_looks: false,
            flocking: vec![[0.0; 4]; if model.flocks_on_ground { count } else { 0 }],
            lasting: vec![false; count],
            renewed_at: vec![0; count.div_ceil(CHUNK)],
        }
    }

    /// Whether some of these agents may have had a new intent in a step.
    pub fn any_renewed(&self, ids: Range<usize>, step: u32) -> bool {
        self.renewed_at[ids.start / CHUNK..ids.end.div_ceil(CHUNK)].contains(&step)
    }

    /// Replaces an agent's intent for this step.
    pub fn set(&mut self, model: &Model, state: &State, id: usize, intent: Intent) {
        let [firsts, seconds] = &mut self.packed;
        [firsts[id], seconds[id]] = intent.pack(model.params_of(id).kind.walks(), state.agents.velocity[id]);
        self.has_looks |= intent.look != Vec2::ZERO;
        (self.lasting[id], self.renewed_at[id / CHUNK]) = (false, state.step);
    }
}

/// Replaces a ground agent's intent while it waits at a door or steps aside.
#[derive(Clone, Copy)]
pub struct IntentOverride {
    pub id: usize,
    pub desired: Vec2,
    pub look: Vec2,
}

/// The intents and the neighbour lists of ground agents, just after a neighbour search.
#[derive(Clone, Copy)]
pub struct GroundIntents<'a> {
    pub model: &'a Model,
    pub packed: &'a [[f32; 4]],
    pub neighbours: &'a NeighbourLists<{ GROUND_NEIGHBOURS }, true>,
}

impl GroundIntents<'_> {
    #[inline]
    pub fn desired(&self, id: usize) -> Vec2 {
        Vec2::from_slice(&self.packed[id])
    }

    /// Whether an agent is able and willing to give way.
    #[inline]
    pub fn gives_way(&self, id: usize) -> bool {
        let [_, _, top_speed, avoidance] = self.packed[id];
        top_speed > 0.0 && avoidance > f32::from(AvoidancePolicy::Firm as i8)
    }

    /// Whether an agent steers freely: it keeps no place in ranks, and is not dodging a vehicle.
    #[inline]
    pub fn is_passing(&self, id: usize) -> bool {
        self.packed[id][3] == f32::from(AvoidancePolicy::Passing as i8)
    }
}
