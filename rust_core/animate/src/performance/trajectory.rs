//! One agent's path through the frames around a time, and the phase of its gait along that path.

use glam::{Vec2, Vec3};

use crowdsim_scene::Agent;

use super::window::PoseContext;
use crate::clips::gait::Cadence;
use crate::ease::ramp;
use crate::sample::{ActionEvent, ModeState, Root, foreseen_root, shortest_way};

/// Seconds to each side over which speed is averaged.
pub const SMOOTHING: f32 = 0.2;
/// Seconds of the cross-fade between two modes' clips.
pub const FADE: f32 = 0.35;
/// One cycle in fixed point. Whole numbers put a footfall at the same time, whichever frame it is seen from.
const CYCLE: i64 = 1 << 24;

/// A sample of the context, and how far a time is toward the next.
pub type SampleTime = (usize, f32);

/// One agent's phase in a cycle.
#[derive(Clone, Copy)]
pub struct Phase {
    per_sample: i64,
    per_unit: i64,
    /// At the sample before the time, within one cycle.
    base: i64,
    /// At the time, in cycles. It may have passed 1.
    pub now: f32,
}

impl Phase {
    /// A foot's cycle: the half cycle at which it began, and the share of it that has passed.
    pub fn foot_cycle(&self, side: usize) -> (i64, f32) {
        let own = self.now + 1.0 - 0.5 * side as f32;
        let whole = own as i64;
        (2 * (whole - 1) + side as i64, own - whole as f32)
    }
}

/// Samples into a fall by which it has wholly taken over the pose.
const FALL_FADE: usize = 10;

#[derive(Clone, Copy)]
pub struct Trajectory<'a> {
    pub context: &'a PoseContext,
    pub id: usize,
    /// The size of the endless plane.
    pub wrap: Option<Vec2>,
}

impl Trajectory<'_> {
    /// The shortest way between two points.
    #[inline]
    pub fn offset(&self, from: Vec3, to: Vec3) -> Vec3 {
        shortest_way(from, to, self.wrap)
    }

    #[inline]
    fn between(&self, from: Root, to: Root, part: f32) -> Root {
        let position = from.position + self.offset(from.position, to.position) * part;
        Root { position, yaw: from.yaw + (to.yaw - from.yaw) * part }
    }

    /// The agent's root at the context's time.
    #[inline]
    pub fn current_root(&self) -> Root {
        let ([from, to], part) = &self.context.frames;
        self.between(from.roots[self.id], to.roots[self.id], *part)
    }

    /// Whether it is in one place on the frames to each side of the context's time.
    pub fn is_still(&self) -> bool {
        let [from, to] = &self.context.frames.0;
        from.roots[self.id].position == to.roots[self.id].position
    }

    /// The root at any time, as the agent foresees it.
    pub fn root(&self, (sample, part): SampleTime) -> Root {
        let PoseContext { samples, now, .. } = self.context;
        let at = |sample: usize| {
            foreseen_root(samples, self.id, [now.0.saturating_sub(FALL_FADE), sample], self.wrap)
        };
        self.between(at(sample), at(sample + 1), part)
    }

    pub fn mode(&self, sample: usize) -> ModeState {
        self.context.samples[sample].modes[self.id]
    }

    /// The time that is some seconds after another, as far as the samples go.
    pub fn after(&self, (sample, part): SampleTime, seconds: f32) -> SampleTime {
        let samples = part + seconds / self.context.interval;
        // Casting rounds toward zero, and is far quicker than `floor`.
        let whole = (samples + 1024.0) as i32 - 1024;
        match usize::try_from(sample as i32 + whole) {
            Err(_) => (0, 0.0),
            Ok(sample) if sample + 1 >= self.context.samples.len() => (self.context.samples.len() - 2, 1.0),
            Ok(sample) => (sample, samples - whole as f32),
        }
    }

    /// How the root moves and turns from the last sample to the next, and how far it rises.
    pub fn step(&self) -> (Vec3, f32) {
        let [from, to] = [0, 1].map(|it| self.context.samples[self.context.now.0 + it].roots[self.id]);
        let way = self.offset(from.position, to.position);
        (way.with_y(to.yaw - from.yaw), way.y)
    }

    /// The smoothed velocity at a time.
    pub fn velocity(&self, when: SampleTime) -> Vec3 {
        self.mean_velocity(when, SMOOTHING)
    }

    /// The mean velocity over `span` seconds to each side of a time.
    pub fn mean_velocity(&self, when: SampleTime, span: f32) -> Vec3 {
        let [from, to] = [-span, span].map(|seconds| self.root(self.after(when, seconds)).position);
        self.offset(from, to) / (2.0 * span)
    }

    /// The phase of a cycle, which `start` puts out of step with other agents'.
    pub fn phase(&self, cadence: Cadence, start: u64) -> Phase {
        let PoseContext { samples, first, now: (sample, part), interval, .. } = self.context;
        // A whole number of cycles in the distance at which the count wraps round.
        let per_unit = (cadence.per_metre * Agent::WALKED_UNIT * 65536.0 + 0.5) as i64 * (CYCLE >> 16);
        let per_sample = (cadence.per_second * interval * CYCLE as f32) as i64;
        let by_time = per_sample.wrapping_mul(first + *sample as i64);
        let base = by_time
            .wrapping_add(per_unit * i64::from(samples[*sample].walked[self.id]))
            .wrapping_add(start as i64);
        let phase = Phase { per_sample, per_unit, base: base & (CYCLE - 1), now: 0.0 };
        let step = self.phase_at(&phase, sample + 1) - phase.base;
        Phase { now: (phase.base as f32 + step as f32 * part) / CYCLE as f32, ..phase }
    }

    #[inline]
    fn phase_at(&self, phase: &Phase, sample: usize) -> i64 {
        let PoseContext { samples, now: (now, _), .. } = self.context;
        let walked = samples[sample].walked[self.id].wrapping_sub(samples[*now].walked[self.id]) as i16;
        phase.base + phase.per_sample * (sample as i64 - *now as i64) + phase.per_unit * i64::from(walked)
    }

    /// When the phase is at a number of half cycles, or else the nearest time that the samples hold.
    pub fn when(&self, phase: &Phase, halves: i64) -> SampleTime {
        let (wanted, now, last) = (halves * CYCLE / 2, self.context.now.0, self.context.samples.len() - 2);
        let rate = (self.phase_at(phase, now + 1) - phase.base).max(1);
        let mut sample = (now as f32 + (wanted - phase.base) as f32 / rate as f32).min(last as f32) as usize;
        while sample > 0 && self.phase_at(phase, sample) > wanted {
            sample -= 1;
        }
        while sample < last && self.phase_at(phase, sample + 1) <= wanted {
            sample += 1;
        }
        let [from, to] = [sample, sample + 1].map(|sample| self.phase_at(phase, sample));
        (sample, ((wanted - from) as f32 / (to - from).max(1) as f32).clamp(0.0, 1.0))
    }

    /// Fills `modes` with the agent's recent modes, each with its weight in a cross-fade of `fade` seconds. Dying is left
    /// out.
    pub fn recent_modes(&self, fade: f32, modes: &mut Vec<(ModeState, f32)>) {
        modes.clear();
        let ((mut sample, part), interval) = (self.context.now, self.context.interval);
        let (mut state, mut given, mut age) = (self.mode(sample), 0.0, part * interval);
        // Each sample is far from the others in memory, so the few changes are searched for.
        let oldest = sample.saturating_sub((fade / interval) as usize + 1);
        while self.mode(oldest) != state {
            let earlier = &self.context.samples[oldest..sample];
            let first = oldest + earlier.partition_point(|it| it.modes[self.id] != state).max(1);
            age = (first..sample).fold(age, |age, _| age + interval);
            if age >= fade {
                break;
            }
            if !state.mode.fallen() {
                let reached = ramp(age, 0.0, fade);
                modes.push((state, reached - given));
                given = reached;
            }
            (sample, state, age) = (first - 1, self.mode(first - 1), age + interval);
        }
        modes.push((state, 1.0 - given));
    }

    /// The agent's attacks, hits and shots, in order.
    pub fn actions(&self) -> impl Iterator<Item = &ActionEvent> {
        let (actions, id) = (&self.context.actions, self.id as u32);
        actions[actions.partition_point(|action| action.agent < id)..]
            .iter()
            .take_while(move |action| action.agent == id)
    }
}
