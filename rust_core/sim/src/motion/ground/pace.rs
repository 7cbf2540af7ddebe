//! The velocity that ground agents try for, before they avoid each other.

use crowdsim_simd::*;

use super::packet::WalkerPair;
use super::time_gap::TimeGap;

/// The tangent of the turn to the right that an agent makes when its way is blocked. It breaks symmetric jams.
const SIDESTEP: f32 = 0.3;
/// How many times as sharply an agent with a time gap turns. Its queue would otherwise stand in the way for longer.
const QUEUE_SIDESTEP: f32 = 1.67;

impl<S: Simd> WalkerPair<'_, S> {
    /// The velocity to aim for: a little to the right if `blocked`, and within the time gap.
    #[inline(always)]
    pub fn aim(&self, blocked: F<Wide<S>>, gaps: [Option<&TimeGap>; 2], stride: F<Wide<S>>) -> V2<Wide<S>> {
        let (simd, speed) = (stride.simd, self.desired.length());
        let aside = (blocked * 8.0 / speed).min(1.0) * self.avoidance.max(0.0) * SIDESTEP;
        let free = self.desired + self.desired.right() * aside;
        if let Some(either) = gaps[0].or(gaps[1]) {
            let has_gap =
                splat(simd.0, gaps[0].is_some().into()).join(splat(simd.0, gaps[1].is_some().into())).gt(0.0);
            let gaps = [gaps[0].unwrap_or(either), gaps[1].unwrap_or(either)];
            // The time gap slows forward motion, but not a sidestep.
            let share = (simd.load(gaps, |it| &it.pace) / speed).min(1.0);
            let aside = self.setting(|it| &it.time_gap).gt(0.0).select(aside * QUEUE_SIDESTEP, aside);
            let aside = aside + simd.load(gaps, |it| &it.swerve) * share + simd.load(gaps, |it| &it.drift);
            let held = (self.desired * share + self.desired.right() * aside)
                .or(has_gap, free)
                .at_most(speed * stride);
            (held + simd.load_v2(gaps, |it| &it.retreat)).or(has_gap, held)
        } else {
            free.at_most(speed * stride)
        }
    }

    /// The velocity to try in this step: as near the `aim` as the agent's acceleration allows.
    #[inline(always)]
    pub fn pace(&self, aim: V2<Wide<S>>) -> V2<Wide<S>> {
        let squared = self.desired.dot(self.desired).max(self.velocity.dot(self.velocity));
        let max_change = self.max_change((squared + 1e-18).sqrt());
        (self.velocity + (aim - self.velocity).at_most(max_change)).at_most(self.top_speed)
    }
}
