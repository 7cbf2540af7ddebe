//! Separation, cohesion and alignment (Reynolds, 1987), for flocks in the air and herds on the ground.

use crowdsim_simd::*;

// These make weights of 1 a flock that holds together at about its spacing.
pub const SEPARATION: f32 = 0.6;
pub const COHESION: f32 = 0.06;
pub const ALIGNMENT: f32 = 1.8;

/// Whether an agent at `offset` is within a field of view. `view` is the cosine of half of it.
#[inline(always)]
pub fn in_view<S: Simd>(offset: V3<S>, forward: V3<S>, view: F<S>) -> Mask<S> {
    // Squares with their signs kept need no root.
    let ahead = offset.dot(forward);
    (ahead * ahead.abs()).ge(view * view.abs() * offset.dot(offset))
}

/// Sums over the neighbours of eight agents. Separation counts every neighbour; the other rules, only teammates in
/// view.
pub struct Boids<S: Simd> {
    spacing: F<S>,
    away: V3<S>,
    offsets: V3<S>,
    velocities: V3<S>,
    count: F<S>,
}

impl<S: Simd> Boids<S> {
    #[inline(always)]
    pub fn new(spacing: F<S>) -> Self {
        let zero = V3::zero(spacing.simd);
        Self { spacing, away: zero, offsets: zero, velocities: zero, count: zero.x }
    }

    #[inline(always)]
    pub fn keep_clear(&mut self, offset: V3<S>, squared_distance: F<S>) {
        let crowding = (self.spacing * self.spacing / squared_distance.max(1e-12) - 1.0).max(0.0);
        self.away = self.away - offset * crowding;
    }

    /// Adds `count` neighbours, by the sums of their offsets and velocities.
    #[inline(always)]
    pub fn follow(&mut self, offsets: V3<S>, velocities: V3<S>, count: F<S>) {
        self.offsets = self.offsets + offsets;
        self.velocities = self.velocities + velocities;
        self.count = self.count + count;
    }

    /// The change of velocity that the three rules ask for, by their `weights`.
    #[inline(always)]
    pub fn change(&self, weights: [F<S>; 3], velocity: V3<S>, speed: F<S>) -> V3<S> {
        self.parting(weights[0], speed) + self.following([weights[1], weights[2]], velocity, speed)
    }

    /// The part of that change which separation asks for.
    #[inline(always)]
    pub fn parting(&self, weight: F<S>, speed: F<S>) -> V3<S> {
        self.away * (weight * (speed / self.spacing) * SEPARATION)
    }

    /// The part which cohesion and alignment ask for.
    #[inline(always)]
    pub fn following(&self, [cohesion, alignment]: [F<S>; 2], velocity: V3<S>, speed: F<S>) -> V3<S> {
        let (share, rate) = (self.count.max(1.0).recip(), speed / self.spacing);
        self.offsets * (cohesion * rate * share * COHESION)
            + (self.velocities - velocity * self.count) * (alignment * share * ALIGNMENT)
    }
}
