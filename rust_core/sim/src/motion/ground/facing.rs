//! Which way ground agents face, and how much a turn slows them.

use crowdsim_simd::*;

use super::packet::WalkerPair;

/// Metres a second. An agent that wants to go slower than this keeps its facing.
const STANDING: f32 = 0.1;
/// The share of what is left of a turn that a soldier makes in a second.
const SOLDIER_EASING: f32 = 8.0;
/// The same for a walker.
const WALKER_EASING: f32 = 5.0;
/// Seconds in which a walker gets up to its `turn_rate`. The captured people's hips gain 300 to 430 degrees a second
/// in a second.
const WIND_UP: f32 = 0.35;

/// The outcome of a step's turn.
#[derive(Clone, Copy)]
pub struct Facing<S: Arithmetic> {
    pub yaw: F<S>,
    /// Radians turned in the step.
    pub turned: F<S>,
    /// The share of its speed that the agent can use: people turn before they stride off.
    pub stride: F<S>,
}

impl<S: Simd> WalkerPair<'_, S> {
    /// Turns toward `look`, or with none, toward the way the agent goes. `last` is the turn of the step before.
    #[inline(always)]
    pub fn face(&self, look: V2<Wide<S>>, yaw: F<Wide<S>>, last: F<Wide<S>>) -> Facing<Wide<S>> {
        let (simd, desired) = (yaw.simd, self.desired);
        let (looks, goes) = (look.dot(look).gt(0.0), desired.dot(desired).gt(STANDING * STANDING));
        // The desired velocity outweighs the actual one, so no agent spins in a crush.
        let way = look.or(looks, self.velocity.at_most(desired.length()) + desired * splat(simd, 1.05));
        let wanted = (looks | goes).keep(shortest_turn(atan2(way.x, way.z) - yaw));
        let (most, is_off) = (self.setting(|it| &it.turn), wanted.abs().gt(1e-3));
        let turns = is_off | last.abs().gt(0.0);
        if !(turns.half(0) | turns.half(1)).any() {
            let turned = splat(simd, 0.0);
            return Facing { yaw: yaw + turned, turned, stride: splat(simd, 1.0) };
        }
        let brisk = is_off.keep(clamp_abs(wanted * (SOLDIER_EASING * self.dt).min(1.0), most));

        // A walker winds up into a turn, and slows in time not to swing past the end of it.
        let gain = most * (self.dt / WIND_UP).min(1.0);
        let stoppable = (gain * wanted.abs() * 1.5).sqrt().min(most);
        let aim = is_off.keep(clamp_abs(wanted * (WALKER_EASING * self.dt).min(1.0), stoppable));
        let eased = clamp_abs(last + clamp_abs(aim - last, gain), most);

        let is_at_ease = self.is_at_ease();
        let turned = is_at_ease.select(eased, brisk);
        let stride =
            is_at_ease.select((-wanted.abs() * 0.8 + 1.6).max(0.1), (-wanted.abs() * 0.6 + 1.6).max(0.25));
        Facing { yaw: yaw + turned, turned, stride: looks.select(1.0, stride.min(1.0)) }
    }
}
