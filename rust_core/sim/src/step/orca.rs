//! Optimal reciprocal collision avoidance (van den Berg, Guy, Lin and Manocha, 2011), for eight agents at once.

use crate::lanes::*;

/// The velocities `v` with `normal . v >= least`.
#[derive(Clone, Copy)]
pub struct HalfPlane<S: Simd> {
    pub normal: V2<S>,
    pub least: F<S>,
}

impl<S: Simd> HalfPlane<S> {
    /// One that allows everything.
    #[inline(always)]
    pub fn open(simd: S) -> Self {
        Self { normal: V2::splat(simd, glam::Vec2::X), least: splat(simd, -1e6) }
    }

    /// By how much a velocity falls short of it.
    #[inline(always)]
    pub fn shortfall(&self, velocity: V2<S>) -> F<S> {
        self.least - self.normal.dot(velocity)
    }

    /// The nearest velocity inside it.
    #[inline(always)]
    pub fn project(&self, velocity: V2<S>) -> V2<S> {
        velocity + self.normal * self.shortfall(velocity).max(0.0)
    }
}

/// The velocities that do this agent's half of avoiding another for `1 / urgency` seconds.
///
/// `offset` points to the other, `distance` is its length, and `radius` is the sum of both radii.
/// Two that overlap count as just touching: they may not close further.
#[inline(always)]
pub fn avoid<S: Simd>(
    offset: V2<S>,
    distance: F<S>,
    radius: F<S>,
    velocity: V2<S>,
    others_velocity: V2<S>,
    urgency: F<S>,
) -> HalfPlane<S> {
    let radius = radius.min(distance);
    let closing = velocity - others_velocity;
    // The velocities that collide form a cone, cut off by a circle. Leave by the nearest part of its edge.
    let from_circle = closing - offset * urgency;
    let (along, squared) = (from_circle.dot(offset), from_circle.dot(from_circle));
    let by_circle = along.lt(0.0) & (along * along).gt(radius * radius * squared);
    let root = by_circle.select(squared, (distance - radius) * (distance + radius)).sqrt();
    let leg = offset.cross(from_circle).gt(0.0).select(root, -root);
    let from_leg = offset.right() * leg - offset * radius;
    let normal =
        from_circle.or(by_circle, from_leg) * by_circle.select(root, distance * distance).max(1e-12).recip();
    let change = by_circle.select(radius * urgency - root, -normal.dot(closing));
    HalfPlane { normal, least: normal.dot(velocity) + change * 0.5 }
}

/// The velocity nearest to `want`, no faster than `top`, inside every half-plane.
///
/// Where no velocity is inside them all, the earlier ones win: one that cannot be met is eased to what is reached.
#[inline(always)]
pub fn solve<S: Simd>(planes: &mut [HalfPlane<S>], want: V2<S>, top: F<S>) -> V2<S> {
    let mut best = want;
    for index in 0..planes.len() {
        let plane = planes[index];
        let outside = plane.shortfall(best).gt(1e-5);
        if !outside.any() {
            continue;
        }
        // The best is now on this plane's edge: find the stretch of it that the earlier ones allow.
        let (foot, along) = (plane.normal * plane.least, plane.normal.right());
        let chord = top * top - plane.least * plane.least;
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
        best = (foot + along * want.dot(along).max(low).min(high)).or(outside & possible, best);
        planes[index].least = (outside & !possible).select(plane.normal.dot(best), plane.least);
    }
    best
}
