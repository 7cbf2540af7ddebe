//! Optimal reciprocal collision avoidance (van den Berg, Guy, Lin and Manocha, 2011), for eight agents at once.

use crowdsim_simd::*;

/// The velocities `v` with `normal . v >= least`.
#[derive(Clone, Copy)]
pub struct HalfPlane<S: Simd> {
    pub normal: V2<S>,
    pub least: F<S>,
}

impl<S: Simd> HalfPlane<S> {
    /// A half-plane that allows everything.
    #[inline(always)]
    pub fn open(simd: S) -> Self {
        Self { normal: V2::splat(simd, glam::Vec2::X), least: splat(simd, -1e6) }
    }

    /// By how much a velocity lies outside the half-plane.
    #[inline(always)]
    pub fn shortfall(&self, velocity: V2<S>) -> F<S> {
        self.least - self.normal.dot(velocity)
    }

    /// The share of a velocity that stays inside the half-plane, if that contains zero.
    #[inline(always)]
    pub fn allowed_share(&self, velocity: V2<S>) -> F<S> {
        // The slack lets an agent slide along what it touches, whatever the rounding.
        (-self.least + 1e-4) / (-self.normal.dot(velocity)).max(1e-9)
    }

    /// The nearest velocity inside it.
    #[inline(always)]
    pub fn project(&self, velocity: V2<S>) -> V2<S> {
        velocity + self.normal * self.shortfall(velocity).max(0.0)
    }
}

/// The relative velocities that collide with another agent: a cone, cut off by a circle.
#[derive(Clone, Copy)]
pub struct VelocityObstacle<S: Simd> {
    cut_off: F<S>,
    from_circle: V2<S>,
    by_circle: Mask<S>,
    /// The distance from the circle's centre, or else the length of the cone's leg.
    root: F<S>,
    /// One over the square of that distance, or else of the offset.
    scale: F<S>,
}

impl<S: Simd> VelocityObstacle<S> {
    /// Avoids for `1 / urgency` seconds another agent at `offset`, to whose velocity `closing` is relative.
    ///
    /// `radius` is the sum of both radii, or for two that overlap, their distance: they may not close further.
    #[inline(always)]
    pub fn new(offset: V2<S>, closing: V2<S>, radius: F<S>, urgency: F<S>) -> Self {
        let (from_circle, touching) = (closing - offset * urgency, radius * radius);
        let (along, squared) = (from_circle.dot(offset), from_circle.dot(from_circle));
        let by_circle = along.lt(0.0) & (along * along).gt(touching * squared);
        let squared = by_circle.select(squared, (offset.dot(offset) - touching).max(0.0));
        // Dividing by a square lets the root and the division run side by side.
        let scale = by_circle.select(squared, offset.dot(offset)).max(1e-18).recip();
        Self { cut_off: radius * urgency, from_circle, by_circle, root: squared.sqrt(), scale }
    }

    /// The shortest way out of the obstacle: its direction, and its size, which is negative where there is room to
    /// spare. The arguments are those that it was made from.
    #[inline(always)]
    pub fn change(&self, offset: V2<S>, closing: V2<S>, radius: F<S>) -> (V2<S>, F<S>) {
        let Self { cut_off, from_circle, by_circle, root, scale } = *self;
        let leg = offset.cross(from_circle).gt(0.0).select(root, -root);
        let normal = (from_circle * root).or(by_circle, offset.right() * leg - offset * radius) * scale;
        (normal, by_circle.select(cut_off - root, -normal.dot(closing)))
    }
}

/// The velocity nearest to `desired`, no faster than `top_speed`, inside every half-plane.
///
/// Where no velocity is inside them all, the earlier ones win: a half-plane that cannot be met is relaxed to the
/// velocity that is reached.
#[inline(always)]
pub fn solve<S: Simd>(planes: &mut [HalfPlane<S>], desired: V2<S>, top_speed: F<S>) -> V2<S> {
    let mut best = desired;
    for index in 0..planes.len() {
        let plane = planes[index];
        let outside = plane.shortfall(best).gt(1e-5);
        if !outside.any() {
            continue;
        }
        // The best is now on this plane's edge: find the stretch of it that the earlier ones allow.
        let (foot, along) = (plane.normal * plane.least, plane.normal.right());
        let chord = top_speed * top_speed - plane.least * plane.least;
        let mut high = chord.max(0.0).sqrt();
        let mut low = -high;
        for earlier in &planes[..index] {
            let slope = earlier.normal.dot(along);
            let rising = slope.gt(-1e-5);
            let crossing = earlier.shortfall(foot) / rising.select(slope.max(1e-5), slope);
            low = rising.select(low.max(crossing), low);
            high = rising.select(high, high.min(crossing));
        }
        let possible = chord.ge(0.0) & low.le(high);
        best = (foot + along * desired.dot(along).max(low).min(high)).or(outside & possible, best);
        planes[index].least = (outside & !possible).select(plane.normal.dot(best), plane.least);
    }
    best
}
