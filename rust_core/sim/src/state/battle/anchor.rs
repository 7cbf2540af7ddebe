//! The anchor of a formation: the moving origin and direction that its slots are relative to.

use std::collections::VecDeque;

use crowdsim_scene::math::{heading, right_of, yaw_of};
use glam::Vec2;

/// How fast ranks start and stop unless an order hurries them, in metres a second squared.
const ACCELERATION: f32 = 1.5;
/// Metres between the points of a trail.
const TRAIL_SPACING: f32 = 1.0;

/// Where the ranks are, and how they move.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Anchor {
    /// The middle of the front.
    at: Vec2,
    pub ahead: Vec2,
    /// The slot that the formation wheels about.
    pub pivot: Vec2,
    /// Metres from the pivot to the outermost soldier.
    pub wheel_radius: f32,
    pub velocity: Vec2,
    acceleration: Vec2,
    /// The acceleration that the last order asks for, while the speed is changing.
    pub order_acceleration: f32,
    /// Radians a second, as yaw.
    yaw_rate: f32,
    /// Where the front has been and the way it faced, latest first. A column follows it; other shapes have none.
    trail: VecDeque<(Vec2, Vec2)>,
}

impl Anchor {
    /// An anchor whose slot `pivot` lies on `centre`.
    pub fn new(centre: Vec2, ahead: Vec2, pivot: Vec2, wheel_radius: f32) -> Self {
        let at = centre + right_of(ahead) * pivot.x - ahead * pivot.y;
        Self { at, ahead, pivot, wheel_radius, ..Self::default() }
    }

    /// Makes `depth` metres of ranks follow in the steps of the first.
    pub fn trail_behind(&mut self, depth: f32) {
        self.trail = (0..(depth / TRAIL_SPACING) as usize + 3)
            .map(|mark| (self.at - self.ahead * mark as f32 * TRAIL_SPACING, self.ahead))
            .collect();
        self.pivot = Vec2::ZERO;
    }

    /// The distance within which the formation steps sideways or back instead of wheeling, in metres.
    pub fn sidestep(&self) -> f32 {
        2.0 + 0.3 * self.wheel_radius
    }

    pub fn follows_trail(&self) -> bool {
        !self.trail.is_empty()
    }

    /// The world position and facing of a slot.
    #[inline]
    pub fn to_world(&self, slot: Vec2) -> (Vec2, Vec2) {
        let (mut spine, mut ahead) = (self.at + self.ahead * slot.y, self.ahead);
        if let Some(latest) = self.trail.front() {
            let marks = (-slot.y - self.at.distance(latest.0)) / TRAIL_SPACING;
            if marks > 0.0 {
                let index = (marks as usize).min(self.trail.len() - 2);
                let (near, far, part) = (self.trail[index], self.trail[index + 1], marks - index as f32);
                (spine, ahead) =
                    (near.0.lerp(far.0, part), near.1.lerp(far.1, part.min(1.0)).normalize_or(ahead));
            }
        }
        (spine - right_of(ahead) * slot.x, ahead)
    }

    /// The slot at a world point, as if the ranks were straight.
    pub fn to_local(&self, point: Vec2) -> Vec2 {
        Vec2::new(-right_of(self.ahead).dot(point - self.at), self.ahead.dot(point - self.at))
    }

    pub fn centre(&self) -> Vec2 {
        self.to_world(self.pivot).0
    }

    /// The velocity of a slot, as it was `delay` seconds ago.
    #[inline]
    pub fn velocity_at(&self, slot: Vec2, ahead: Vec2, delay: f32) -> Vec2 {
        let earlier = self.velocity - self.acceleration.clamp_length_max(ACCELERATION) * delay;
        let velocity = if earlier.dot(self.velocity) > 0.0 { earlier } else { Vec2::ZERO };
        if self.follows_trail() {
            return ahead * velocity.length();
        }
        let arm = slot - self.pivot;
        velocity - (right_of(ahead) * arm.y + ahead * arm.x) * self.yaw_rate
    }

    /// For the SIMD lanes: the front and the facing; the velocity and the acceleration that soldiers lag by; the pivot
    /// and the rate of yaw. None for a column.
    pub fn records(&self) -> Option<[[f32; 4]; 3]> {
        let acceleration = self.acceleration.clamp_length_max(ACCELERATION);
        let pairs =
            [(self.at, self.ahead), (self.velocity, acceleration), (self.pivot, Vec2::splat(self.yaw_rate))];
        (!self.follows_trail()).then(|| pairs.map(|(a, b)| [a.x, a.y, b.x, b.y]))
    }

    /// Whether the formation goes straight ahead at an even pace.
    pub fn marches_straight(&self) -> bool {
        let even = self.acceleration.length() < 0.2 && self.yaw_rate.abs() * self.wheel_radius < 0.1;
        even && !self.follows_trail() && self.velocity.dot(self.ahead) > 0.3
    }

    /// Makes a column a straight body again, that can wheel about its middle.
    pub fn straighten(&mut self) {
        let depth = self.trail.len().saturating_sub(3) as f32 * TRAIL_SPACING;
        (self.pivot, self.wheel_radius) = (Vec2::NEG_Y * depth / 2.0, self.wheel_radius.max(depth / 2.0));
        self.trail.clear();
    }

    /// Moves the anchor back by a rank, so that it stays put as the second rank becomes the first.
    pub fn step_back(&mut self, distance: f32) {
        let (back, ahead) = self.to_world(Vec2::NEG_Y * distance);
        while self.trail.len() > 3 && (self.trail[0].0 - back).dot(ahead) > 0.0 {
            self.trail.pop_front();
        }
        (self.at, self.ahead) = (back, ahead);
    }

    /// Runs one step: wheels toward `facing`, its flank going at most `wheel_speed`, and takes up `velocity`.
    pub fn drive(&mut self, facing: Vec2, velocity: Vec2, wheel_speed: f32, dt: f32) {
        let error = libm::atan2f(-self.ahead.perp_dot(facing), self.ahead.dot(facing));
        let limit = (wheel_speed / self.wheel_radius.max(1.0)).min(0.8);
        let yaw_rate =
            if error.abs() < 1e-3 || facing == Vec2::ZERO { 0.0 } else { (1.5 * error).clamp(-limit, limit) };
        self.yaw_rate += (yaw_rate - self.yaw_rate).clamp(-limit * 2.0 * dt, limit * 2.0 * dt);
        let change =
            (velocity - self.velocity).clamp_length_max(ACCELERATION.max(self.order_acceleration) * dt);
        (self.velocity, self.acceleration) = (self.velocity + change, change / dt);
        if self.yaw_rate != 0.0 {
            let (centre, ahead) = (self.centre(), heading(yaw_of(self.ahead) + self.yaw_rate * dt));
            (self.at, self.ahead) = (Anchor::new(centre, ahead, self.pivot, 0.0).at, ahead);
        }
        self.at += self.velocity * dt;
        while let Some(&(latest, _)) =
            self.trail.front().filter(|latest| latest.0.distance(self.at) >= TRAIL_SPACING)
        {
            self.trail.pop_back();
            self.trail.push_front((latest + (self.at - latest).normalize() * TRAIL_SPACING, self.ahead));
        }
    }
}
