//! A scene made ready to run: everything that no step changes.

mod profile;
mod start;

use glam::Vec3;

pub use profile::{Container, Profile, Weights};

use crate::battle::{Rules, Script};
use crate::modes::ModeRule;
use crate::random::Key;
use crate::storyboard::Cue;
use crate::world::World;
use crate::{Cast, Clock, Mode};

/// In place of an index into [`Plan::goals`] for an agent that has none.
pub const NO_GOAL: u32 = u32::MAX;

/// What is fixed about one agent.
#[derive(Clone, Copy, Debug)]
pub struct Body {
    /// The root of its random draws.
    pub key: Key,
    pub radius: f32,
    /// Its preferred speed.
    pub speed: f32,
    pub max_speed: f32,
    /// An index into [`Plan::goals`], which agents with the same goal share.
    pub goal: u32,
    /// The step at which it sets off.
    pub start: u32,
    /// An index into [`Plan::profiles`].
    pub group: u16,
}

pub struct Plan {
    pub cast: Cast,
    pub clock: Clock,
    /// Seconds in a step.
    pub dt: f32,
    pub world: World,
    /// The settings of each group.
    pub profiles: Vec<Profile>,
    /// By agent id.
    pub bodies: Vec<Body>,
    pub goals: Vec<Vec3>,
    /// Steps from one search for neighbours to the next: 1, 2 or 4.
    pub search_every: u32,
    /// Whether anybody on foot has a weight of separation, cohesion or alignment.
    pub herds_on_ground: bool,
    pub rules: Rules,
    /// The user's own modes, orders and outcomes.
    pub modes: Vec<ModeRule>,
    pub cues: Vec<Cue>,
    pub script: Script,
}

impl Plan {
    pub fn profile(&self, id: usize) -> &Profile {
        &self.profiles[usize::from(self.bodies[id].group)]
    }

    /// The rule of a mode that is the user's own.
    pub fn mode_rule(&self, mode: Mode) -> Option<&ModeRule> {
        self.modes.get(usize::from(mode.0.checked_sub(Mode::FIRST_OF_USER)?))
    }

    pub fn goal(&self, id: usize) -> Option<Vec3> {
        self.goals.get(self.bodies[id].goal as usize).copied()
    }
}
