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

/// How fast each flyer makes a change of velocity, per second.
#[inline(always)]
pub fn response<S: Arithmetic>(max_force: F<S>, cruise: F<S>, dt: f32) -> F<S> {
    (max_force / cruise.max(1e-3)).min(MAX_GAIN / dt)
}

/// Two packets, which fly side by side.
pub struct FlightPair<'a, S: Simd> {
    pub simd: Wide<S>,
    pub flights: &'a mut [Flight; 2],
    pub settings: [&'a Settings; 2],
}

impl<S: Simd> FlightPair<'_, S> {
    #[inline(always)]
    fn own(&self, row: impl Fn(&Flight) -> &Row) -> F<Wide<S>> {
        self.simd.load(self.flights.each_ref(), row)
    }

    #[inline(always)]
    fn own_vector(&self, rows: impl Fn(&Flight) -> &[Row; 3]) -> V3<Wide<S>> {
        self.simd.load_v3(self.flights.each_ref(), rows)
    }

    #[inline(always)]
    fn heading(&self) -> V2<Wide<S>> {
        self.simd.load_v2(self.flights.each_ref(), |it| &it.heading)
    }

    #[inline(always)]
    fn setting(&self, row: impl Fn(&Settings) -> &Row) -> F<Wide<S>> {
        self.simd.load(self.settings, row)
    }

    #[inline(always)]
    fn set_angle(&mut self, axis: usize, angle: F<Wide<S>>) {
        (self.flights[0].angles[axis], self.flights[1].angles[axis]) =
            (angle.half(0).row(), angle.half(1).row());
    }

    /// The flyers that do not go the way that they point, since they were shoved in the last step.
    #[inline(always)]
    pub fn shoved(&self, velocity: V3<Wide<S>>) -> Mask<Wide<S>> {
        let ahead = velocity.dot(self.own_vector(|it| &it.forward));
        (ahead * ahead.abs()).lt(velocity.dot(velocity) * 0.97)
    }

    /// The velocity that each flyer would take if its body could point any way.
    #[inline(always)]
    pub fn steer(&self, velocity: V3<Wide<S>>, dt: f32) -> V3<Wide<S>> {
        let (heading, cruise, max_force) =
            (self.heading(), self.own(|it| &it.cruise), self.setting(|it| &it.max_force));
        let course = V3 { y: self.setting(|it| &it.climb), ..heading.level() } * cruise;
        let change = self.own_vector(|it| &it.boids)
            + (course - velocity) * self.own(|it| &it.cruising)
            + self.own_vector(|it| &it.steering);
        let wheeling = heading.right().level() * (self.setting(|it| &it.flock_turn) * cruise);
        let force = change * response(max_force, cruise, dt) - wheeling;
        velocity + force.at_most(max_force) * splat(self.simd, dt)
    }

    /// Turns the body toward that `free` velocity, as far as it can, and returns the change of yaw.
    #[inline(always)]
    pub fn turn(&mut self, free: V3<Wide<S>>) -> F<Wide<S>> {
        let (level, heading, most) =
            (V2 { x: free.x, z: free.z }, self.heading(), self.setting(|it| &it.max_turn));
        let across = level.length();
        let turn = across.gt(1e-4).keep(clamp_abs(atan2(level.cross(heading), level.dot(heading)), most));
        let slope = clamp_abs(atan2(-free.y, across), self.setting(|it| &it.max_pitch));
        let (pitch, yaw) = (self.own(|it| &it.angles[0]), self.own(|it| &it.angles[1]));
        self.set_angle(
            0,
            flush_to_zero(pitch + free.dot(free).gt(1e-8).keep(clamp_abs(slope - pitch, most))),
        );
        self.set_angle(1, yaw + turn);
        turn
    }

    /// Banks into the turn, and returns the velocity along the forward vector.
    #[inline(always)]
    pub fn fly(&mut self, free: V3<Wide<S>>, turn: F<Wide<S>>, dt: f32) -> V3<Wide<S>> {
        let forward = self.own_vector(|it| &it.forward);
        let speed = free.dot(forward).max(self.setting(|it| &it.slowest) * self.own(|it| &it.cruise));
        // `forward` can be a little longer than 1.
        let speed = flush_to_zero(speed.min(self.own(|it| &it.top_speed) * 0.9999));
        let lean = atan2(turn * speed * (-1.0 / dt), splat(self.simd, GRAVITY));
        let lean = clamp_abs(lean * self.setting(|it| &it.banking), splat(self.simd, MAX_ROLL));
        let roll = self.own(|it| &it.angles[2]);
        self.set_angle(2, flush_to_zero(roll + (lean - roll) * (ROLLING * dt).min(1.0)));
        forward * speed
    }
}

impl Flight {
    /// Updates the heading and the forward vector from the angles.
    #[inline(always)]
    pub fn orient<S: Simd>(&mut self, simd: S) {
        let (sines, cosines) = sin_cos(load(simd, &self.angles[0]).join(load(simd, &self.angles[1])));
        let (down, level, sin, cos) = (sines.half(0), cosines.half(0), sines.half(1), cosines.half(1));
        self.heading = [sin.row(), cos.row()];
        self.forward = V3 { x: sin * level, y: -down, z: cos * level }.rows();
    }
}
