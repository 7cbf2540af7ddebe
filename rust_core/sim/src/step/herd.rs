//! Separation, cohesion and alignment (Reynolds, 1987), for flocks in the air and herds on the ground.

use crate::lanes::*;

// These make weights of 1 a flock that holds together at about its spacing.
pub const SEPARATION: f32 = 0.6;
pub const COHESION: f32 = 0.06;
pub const ALIGNMENT: f32 = 1.8;

/// What eight agents have seen of their neighbours so far.
pub struct Herd<S: Simd> {
    forward: V3<S>,
    /// The cosine of half the field of view, squared with its sign kept.
    view: F<S>,
    spacing: F<S>,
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
            view: view * view.abs(),
            spacing,
            away: zero,
            offsets: zero,
            velocities: zero,
            count: zero.x,
        }
    }

    /// Takes in one neighbour. All are kept clear of; only `kin` in view are followed.
    #[inline(always)]
    pub fn add(&mut self, offset: V3<S>, velocity: V3<S>, kin: Mask<S>) {
        let (squared, ahead) = (offset.dot(offset), offset.dot(self.forward));
        let crowding = (self.spacing * self.spacing / squared.max(1e-12) - 1.0).max(0.0);
        self.away = self.away - offset * crowding;
        let followed = kin & (ahead * ahead.abs()).ge(self.view * squared);
        self.offsets = self.offsets + offset.only(followed);
        self.velocities = self.velocities + velocity.only(followed);
        self.count = self.count + followed.keep(1.0);
    }

    /// The change of velocity that the three rules ask for, by their `weights`.
    #[inline(always)]
    pub fn change(&self, weights: [F<S>; 3], velocity: V3<S>, speed: F<S>) -> V3<S> {
        let (share, rate) = (self.count.max(1.0).recip(), speed / self.spacing);
        self.away * (weights[0] * rate * SEPARATION)
            + self.offsets * (weights[1] * rate * share * COHESION)
            + (self.velocities - velocity * self.count) * (weights[2] * share * ALIGNMENT)
    }
}
