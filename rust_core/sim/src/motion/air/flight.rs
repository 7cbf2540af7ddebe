//! The flight of eight flyers: from their steering to the limits on force, speed, turn and pitch.

use crowdsim_scene::GRAVITY;
use crowdsim_simd::*;

use super::settings::Settings;

/// The steepest bank, in radians, and how fast a body takes up a new one, per second.
pub const MAX_ROLL: f32 = 1.2;
pub const ROLLING: f32 = 4.0;
/// The greatest share of a change of velocity that is applied in one step.
const MAX_GAIN: f32 = 0.25;

/// What eight flyers need in every step. Memory limits a large flock's speed, so this is kept small.
#[derive(Clone, Default)]
#[repr(C, align(32))]
pub struct Flight {
    /// Pitch, yaw and roll.
    pub angles: [Row; 3],
    /// The level unit vector of the yaw, and the unit vector of the body.
    heading: [Row; 2],
    pub forward: [Row; 3],
    pub cruise: Row,
    pub top_speed: Row,
    /// The change of velocity that flocking last asked for.
    pub boids: [Row; 3],
    /// The change that the intents and the flock as a whole ask for.
    pub steering: [Row; 3],
    /// The weight of holding the preferred speed and the flock's climb. It takes the share that other steering
    /// leaves.
    pub cruising: Row,
}

impl Flight {
    /// How fast each flyer makes a change of velocity, per second.
    #[inline(always)]
    pub fn response<S: Simd>(&self, simd: S, settings: &Settings, dt: f32) -> F<S> {
        (load(simd, &settings.max_force) / load(simd, &self.cruise).max(1e-3)).min(MAX_GAIN / dt)
    }

    /// A bit for each flyer that does not go the way that it points, since it was shoved in the last step.
    #[inline(always)]
    pub fn shoved<S: Simd>(&self, velocity: V3<S>) -> u8 {
        let ahead = velocity.dot(V3::load(velocity.x.simd, &self.forward));
        (ahead * ahead.abs()).lt(velocity.dot(velocity) * 0.97).lanes()
    }

    /// The velocity that each flyer would take if its body could point any way.
    #[inline(always)]
    pub fn steer<S: Simd>(&self, velocity: V3<S>, settings: &Settings, dt: f32) -> V3<S> {
        let simd = velocity.x.simd;
        let (heading, cruise) = (V2::load(simd, &self.heading), load(simd, &self.cruise));
        let course = V3 { y: load(simd, &settings.climb), ..heading.level() } * cruise;
        let change = V3::load(simd, &self.boids)
            + (course - velocity) * load(simd, &self.cruising)
            + V3::load(simd, &self.steering);
        let (max_force, response) = (load(simd, &settings.max_force), self.response(simd, settings, dt));
        let force = change * response - heading.right().level() * (load(simd, &settings.flock_turn) * cruise);
        velocity + force.at_most(max_force) * splat(simd, dt)
    }

    /// Turns the body toward that `free` velocity, as far as it can, and returns the change of yaw.
    #[inline(always)]
    pub fn turn<S: Simd>(&mut self, free: V3<S>, settings: &Settings) -> F<S> {
        let simd = free.x.simd;
        let most = load(simd, &settings.max_turn);
        let (pitch, yaw) = (load(simd, &self.angles[0]), load(simd, &self.angles[1]));
        let (level, heading) = (V2 { x: free.x, z: free.z }, V2::load(simd, &self.heading));
        let across = level.length();
        let turn = across.gt(1e-4).keep(clamp_abs(atan2(level.cross(heading), level.dot(heading)), most));
        let slope = clamp_abs(atan2(-free.y, across), load(simd, &settings.max_pitch));
        let pitch = flush_to_zero(pitch + free.dot(free).gt(1e-8).keep(clamp_abs(slope - pitch, most)));
        (self.angles[0], self.angles[1]) = (pitch.row(), (yaw + turn).row());
        turn
    }

    /// Updates the heading and the forward vector from the angles.
    #[inline(always)]
    pub fn orient<S: Simd>(&mut self, simd: S) {
        let (down, level) = sin_cos(load(simd, &self.angles[0]));
        let (sin, cos) = sin_cos(load(simd, &self.angles[1]));
        self.heading = [sin.row(), cos.row()];
        self.forward = V3 { x: sin * level, y: -down, z: cos * level }.rows();
    }

    /// Banks into the turn, and returns the velocity along the forward vector.
    #[inline(always)]
    pub fn fly<S: Simd>(&mut self, free: V3<S>, turn: F<S>, settings: &Settings, dt: f32) -> V3<S> {
        let simd = turn.simd;
        let (forward, top_speed) = (V3::load(simd, &self.forward), load(simd, &self.top_speed));
        let speed = free.dot(forward).max(load(simd, &settings.slowest) * load(simd, &self.cruise));
        // `forward` can be a little longer than 1.
        let speed = flush_to_zero(speed.min(top_speed * 0.9999));
        let lean = atan2(turn * speed * (-1.0 / dt), splat(simd, GRAVITY));
        let lean = clamp_abs(lean * load(simd, &settings.banking), splat(simd, MAX_ROLL));
        let roll = load(simd, &self.angles[2]);
        self.angles[2] = flush_to_zero(roll + (lean - roll) * (ROLLING * dt).min(1.0)).row();
        forward * speed
    }
}
