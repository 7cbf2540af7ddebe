//! How fast a ground agent starts and stops. A walker's figures are from motion capture: see `docs/validation.md`.

use crowdsim_scene::{Group, Kind};
use crowdsim_simd::{F, Simd};

/// Metres a second. Above this speed, a walker's acceleration grows in proportion to its speed.
pub const WALKING_SPEED: f32 = 1.4;
/// The acceleration of a sprinting walker, or of one that dodges a vehicle, in metres a second squared.
const UTMOST: f32 = 6.0;
/// The most deceleration with which an agent plans to stop at a goal, in metres a second squared.
pub const BRAKING: f32 = 2.0;
/// The share of its acceleration with which a walker plans to stop.
const PLANNED_SHARE: f32 = 0.7;

/// The limits of a group's steering acceleration, in metres a second squared.
#[derive(Clone, Copy)]
pub struct Agility {
    /// At a walk.
    pub easy: f32,
    /// At any speed.
    pub utmost: f32,
}

impl Agility {
    /// The same at every speed.
    pub fn fixed(max_force: f32) -> Self {
        Self { easy: max_force, utmost: max_force }
    }

    pub fn new(group: &Group) -> Self {
        let is_default_walker = group.kind() == Kind::Walker && group.given("max_force").is_none();
        Self { easy: group.max_force(), utmost: if is_default_walker { UTMOST } else { group.max_force() } }
    }

    /// The limit at a speed.
    #[inline]
    pub fn at(self, speed: f32) -> f32 {
        (self.easy * (speed * (1.0 / WALKING_SPEED)).max(1.0)).min(self.utmost)
    }

    /// The deceleration with which a walker at a speed plans to stop. It is set by the mean speed of the stop.
    #[inline]
    pub fn braking(self, speed: f32) -> f32 {
        (PLANNED_SHARE * self.at(0.5 * speed)).min(BRAKING)
    }

    #[inline(always)]
    pub fn at_in_lanes<S: Simd>(self, speed: F<S>) -> F<S> {
        ((speed * (1.0 / WALKING_SPEED)).max(1.0) * self.easy).min(self.utmost)
    }

    #[inline(always)]
    pub fn braking_in_lanes<S: Simd>(self, speed: F<S>) -> F<S> {
        (self.at_in_lanes(speed * 0.5) * PLANNED_SHARE).min(BRAKING)
    }
}
