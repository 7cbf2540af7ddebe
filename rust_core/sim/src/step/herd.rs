//! Separation, cohesion and alignment (Reynolds, 1987), for flocks in the air and herds on the ground.

use crate::lanes::*;

// These make weights of 1 a flock that holds together at about its spacing.
const SEPARATION: f32 = 1.5;
const COHESION: f32 = 0.12;
const ALIGNMENT: f32 = 1.5;

/// What eight agents have seen of their neighbours so far.
pub struct Herd<S: Simd> {
    forward: V3<S>,
    /// The cosine of half the field of view.
    view: F<S>,
    per_spacing: F<S>,
    away: V3<S>,
    offsets: V3<S>,
    velocities: V3<S>,
    count: F<S>,
}

impl<S: Simd> Herd<S> {
    #[inline(always)]
    pub fn new(forward: V3<S>, view: F<S>, spacing: F<S>) -> Self {
        let zero = V3::zero(view.simd);
        Self {
            forward,
            view,
            per_spacing: spacing.recip(),
            away: zero,
            offsets: zero,
            velocities: zero,
            count: zero.x,
        }
    }

    /// Takes in one neighbour. All are kept clear of; only `kin` in view are followed.
    #[inline(always)]
    pub fn add(&mut self, offset: V3<S>, velocity: V3<S>, kin: Mask<S>) {
        let distance = offset.length();
        let crowding = (-(distance * self.per_spacing) + 1.0).max(0.0);
        self.away = self.away - offset * (crowding / distance);
        let in_view = offset.dot(self.forward).ge(self.view * distance);
        let followed = (kin & in_view & distance.lt(1e6)).keep(splat(distance.simd, 1.0));
        self.offsets = self.offsets + offset * followed;
        self.velocities = self.velocities + velocity * followed;
        self.count = self.count + followed;
    }

    /// The change of velocity that the three rules ask for, by their `weights`.
    #[inline(always)]
    pub fn change(&self, weights: [F<S>; 3], velocity: V3<S>, speed: F<S>) -> V3<S> {
        let share = self.count.max(1.0).recip();
        self.away * (weights[0] * speed * SEPARATION)
            + self.offsets * (weights[1] * speed * share * self.per_spacing * COHESION)
            + (self.velocities - velocity * self.count) * (weights[2] * share * ALIGNMENT)
    }
}
