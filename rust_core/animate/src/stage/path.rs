//! One agent's simulated path from the last tick on.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use crate::ease::ramp;
use crate::sample::{FrameSample, Root, foreseen_root, shortest_way};

/// The frames that a tick reads, and the agent that it is about.
#[derive(Clone, Copy)]
pub struct Path<'a> {
    /// From that of the tick before.
    pub samples: &'a [Arc<FrameSample>],
    /// Seconds between them.
    pub interval: f32,
    pub tick: i64,
    pub id: usize,
    /// The size of the endless plane.
    pub wrap: Option<Vec2>,
}

impl Path<'_> {
    pub fn root(&self) -> Root {
        self.samples[1].roots[self.id]
    }

    /// Whether the agent is in the shot, or else is hidden or about to enter, and on its way.
    pub fn has_begun(&self) -> bool {
        self.samples[1].modes[self.id].present || self.ahead(1.0).0 != Vec3::ZERO
    }

    #[inline(always)]
    fn to(&self, sample: usize) -> (Vec3, f32) {
        let (now, then) = (self.root(), foreseen_root(self.samples, self.id, [1, sample], self.wrap));
        let way = shortest_way(now.position, then.position, self.wrap);
        (way.with_y(then.yaw - now.yaw), way.y)
    }

    /// How the root has moved and turned since the last tick, and how far it has risen.
    pub fn moved(&self) -> (Vec3, f32) {
        let (way, rise) = self.to(0);
        (-way, -rise)
    }

    /// The same from now until some seconds ahead. Past the last sample, the path runs straight on.
    pub fn ahead(&self, seconds: f32) -> (Vec3, f32) {
        let at = 1.0 + seconds / self.interval;
        let sample = (at as usize).min(self.samples.len() - 2);
        let (from, to, part) = (self.to(sample), self.to(sample + 1), at - sample as f32);
        (from.0.lerp(to.0, part), from.1 + (to.1 - from.1) * part)
    }

    /// The radians from the heading to the way that a person faces, some seconds ahead. Someone who is carried a little
    /// aside at a good pace turns that way, and does not walk like a crab. `pace` is a walk's metres a second.
    pub fn turn_into_travel(&self, seconds: f32, pace: f32) -> f32 {
        let [from, to] = [seconds, seconds + 0.4].map(|it| self.ahead(it).0);
        let way =
            Heading::new(self.root().yaw + 0.75 * from.y + 0.25 * to.y).inverse().turn(to - from).with_y(0.0)
                / 0.4;
        let (way, speed) = way.normalize_and_length();
        0.9 * way.x * ramp(speed / pace, 0.2, 0.6) * ramp(way.z, 0.1, 0.6)
    }

    /// Whether the root has been put somewhere else, for a body of this size.
    pub fn has_jumped(&self, size: f32) -> bool {
        self.moved().0.with_y(0.0).length() > size + 25.0 * size.sqrt() * self.interval
    }
}

/// A cosine and a sine, which turn places about Y more quickly than a quaternion does.
#[derive(Clone, Copy)]
pub struct Heading(f32, f32);

impl Heading {
    pub fn new(yaw: f32) -> Self {
        let (sine, cosine) = libm::sincosf(yaw);
        Self(cosine, sine)
    }

    pub fn inverse(self) -> Self {
        Self(self.0, -self.1)
    }

    /// Y is left as it is.
    pub fn turn(self, Vec3 { x, y, z }: Vec3) -> Vec3 {
        Vec3::new(self.0 * x + self.1 * z, y, self.0 * z - self.1 * x)
    }
}
