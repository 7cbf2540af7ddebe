//! What the flyers of a group share, from one search to the next.

use crowdsim_scene::Kind;
use crowdsim_simd::*;

use super::flock::Flock;
use crate::model::group::GroupParams;

/// The share of its preferred speed below which a bird would fall.
const STALL: f32 = 0.6;

/// The settings of each lane's group. Packets of one group all read the same.
#[derive(Clone)]
#[repr(align(32))]
pub struct Settings {
    pub spacing: Row,
    pub view: Row,
    /// A share of the preferred speed.
    pub slowest: Row,
    pub max_force: Row,
    /// The most that the body turns in a step.
    pub max_turn: Row,
    pub max_pitch: Row,
    pub banking: Row,
    /// The steering of the flock as a whole: see [`Flock`].
    pub climb: Row,
    pub flock_turn: Row,
}

impl Settings {
    pub fn new(lanes: [(&GroupParams, &Flock); LANES], dt: f32) -> Self {
        Self {
            spacing: lanes.map(|(params, _)| params.spacing),
            view: lanes.map(|(params, _)| params.view),
            slowest: lanes.map(|(params, _)| if params.kind == Kind::Bird { STALL } else { 0.0 }),
            max_force: lanes.map(|(params, _)| params.max_force),
            max_turn: lanes.map(|(params, _)| params.turn_rate * dt),
            max_pitch: lanes.map(|(params, _)| params.max_pitch),
            banking: lanes.map(|(params, _)| params.banking),
            climb: lanes.map(|(_, flock)| flock.climb),
            flock_turn: lanes.map(|(_, flock)| flock.turn),
        }
    }
}

/// Where a packet's settings are.
#[derive(Clone)]
pub enum PacketSettings {
    OfGroup(u16),
    Mixed(Box<Settings>),
}

impl Default for PacketSettings {
    fn default() -> Self {
        Self::OfGroup(0)
    }
}

impl PacketSettings {
    #[inline(always)]
    pub fn get<'a>(&'a self, by_group: &'a [Settings]) -> &'a Settings {
        match self {
            Self::OfGroup(group) => &by_group[usize::from(*group)],
            Self::Mixed(settings) => settings,
        }
    }
}
