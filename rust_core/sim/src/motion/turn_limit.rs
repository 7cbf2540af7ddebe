//! The sharpest change of course that avoidance may ask of a body in full motion. A sharper change reads as a pop.

use crowdsim_simd::*;
use glam::Vec3;

use crate::model::Model;
use crate::model::group::GroupParams;

/// Radians a second: 660 degrees.
const SHARPEST: f32 = 11.5;
/// Metres a second below which a body may set off any way.
const SLOW: f32 = 0.95;
/// The acceleration that any flyer can evade with, in metres a second squared. An agile flyer has twice its turning
/// acceleration.
const MIN_ACCELERATION: f32 = 18.0;

#[derive(Clone, Copy)]
pub struct TurnLimit {
    /// Of the sharpest turn in a step.
    sin: f32,
    cos: f32,
    dt: f32,
}

impl TurnLimit {
    pub fn new(model: &Model) -> Self {
        let (sin, cos) = libm::sincosf((SHARPEST * model.dt).min(std::f32::consts::FRAC_PI_2));
        Self { sin, cos, dt: model.dt }
    }

    /// The velocity nearest to `new` that a flyer can take after `last`.
    #[inline]
    pub fn limited(self, last: Vec3, new: Vec3, params: &GroupParams) -> Vec3 {
        let turning = params.turn_rate * last.length();
        let most = (2.0 * turning).max(params.max_force).max(MIN_ACCELERATION) * self.dt;
        let new = if new.distance_squared(last) > most * most { last.move_towards(new, most) } else { new };
        let (squares, along) = ([last.length_squared(), new.length_squared()], last.dot(new));
        let is_gentle = along * along.abs() >= self.cos * self.cos * squares[0] * squares[1];
        // A body that was given a sharper turn than this may use it.
        if is_gentle || squares[0].min(squares[1]) < SLOW * SLOW || params.turn_rate > SHARPEST {
            return new;
        }
        let ahead = last.normalize();
        let edge = ahead * self.cos + new.reject_from_normalized(ahead).normalize_or_zero() * self.sin;
        let (turned, braked) = (edge * edge.dot(new).max(0.0), new.clamp_length_max(0.999 * SLOW));
        if turned.distance_squared(new) < braked.distance_squared(new) { turned } else { braked }
    }

    /// The lanes on the ground in which `new` cannot follow `last`, if there are any. A change of no more than `max_change` always can.
    #[inline(always)]
    pub fn too_sharp<S: Simd>(self, last: V2<S>, new: V2<S>, max_change: F<S>) -> Option<Mask<S>> {
        let is_abrupt = (new - last).dot(new - last).gt(max_change * max_change);
        if !is_abrupt.any() {
            return None;
        }
        let (squares, along) = ([last.dot(last), new.dot(new)], last.dot(new));
        let is_sharp = (along * along.abs()).lt(squares[0] * squares[1] * (self.cos * self.cos * 0.999))
            & squares[0].min(squares[1]).gt(SLOW * SLOW)
            & is_abrupt;
        is_sharp.any().then_some(is_sharp)
    }

    /// The velocity nearest to `new` on the sharpest course that can follow `last`.
    #[inline(always)]
    pub fn turned<S: Simd>(self, last: V2<S>, new: V2<S>) -> V2<S> {
        let ahead = last * last.length().recip();
        let edge = ahead * splat(last.x.simd, self.cos)
            + ahead.right() * ahead.cross(new).gt(0.0).select(self.sin, -self.sin);
        edge * edge.dot(new).max(0.0)
    }

    /// A velocity slowed until it may point any way.
    #[inline(always)]
    pub fn braked<S: Simd>(new: V2<S>) -> V2<S> {
        new.at_most(splat(new.x.simd, SLOW))
    }
}
