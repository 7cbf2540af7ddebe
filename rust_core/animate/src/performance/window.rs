//! The frames around a time, and the performance up to it. Only whole frames are read, since a cache has no others.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use crowdsim_character::Transform;
use crowdsim_geometry::Pose;
use crowdsim_scene::{Clock, Frame, FrameSource};
use crowdsim_simd::Workers;

use crate::sample::{ActionEvent, FrameSample, RecoilEvent};
use crate::stage::checkpoints::Checkpoints;
use crate::stage::falls::FallTick;
use crate::stage::roster::{Roster, States};

/// About how many frames are sampled in each second. At a higher frame rate the rest are skipped.
const SAMPLES_A_SECOND: f64 = 24.0;
/// The bytes of checkpoints that are kept, unless [`FrameWindow::set_budget`] says otherwise.
const BUDGET: usize = 16 << 20;
/// Samples between the checkpoints that a cache stores.
const STORED_EVERY: i64 = 96;

/// Gives an agent's root and joints, for its ragdoll to start from.
pub type StartPose = Box<dyn Fn(&PoseContext, usize) -> (Pose, Vec<Transform>) + Send + Sync>;

/// The frames that were last read. Playing on by a frame reads one more, and performs one more tick.
pub struct FrameWindow {
    clock: Clock,
    frames: [i64; 2],
    /// Frames between samples, and samples to each side of the time.
    stride: i64,
    reach: i64,
    /// By frame.
    samples: BTreeMap<i64, Arc<FrameSample>>,
    /// The last frame that the samples were allowed to read.
    limit: i64,
    roster: Arc<Roster>,
    checkpoints: Checkpoints,
    start_pose: StartPose,
    /// By id, as far as the last that is.
    is_left_out: Vec<bool>,
}

/// The frames, events and states that the poses at one time depend on.
#[derive(Clone)]
pub struct PoseContext {
    /// Evenly spaced.
    pub(crate) samples: Vec<Arc<FrameSample>>,
    /// How many samples the first is after the start of the shot.
    pub(crate) first: i64,
    /// The sample at or before the time, and how far the time is toward the next.
    pub(crate) now: (usize, f32),
    /// The performance on that sample and on the next.
    pub(crate) states: [Arc<States>; 2],
    /// The whole frames on each side of the time, which at a high frame rate are not all samples.
    pub(crate) frames: ([Arc<FrameSample>; 2], f32),
    /// Seconds from the start of the shot, and between samples.
    pub(crate) seconds: f64,
    pub(crate) interval: f32,
    pub(crate) step_rate: f64,
    /// Sorted by agent, then by step.
    pub(crate) actions: Vec<ActionEvent>,
    /// The same.
    pub(crate) recoils: Vec<RecoilEvent>,
}

impl PoseContext {
    /// The seconds from a simulation step to this time.
    pub(crate) fn seconds_since(&self, step: u32) -> f32 {
        (self.seconds - f64::from(step) / self.step_rate) as f32
    }
}

impl FrameWindow {
    /// `reach` is in seconds.
    pub(crate) fn new(
        clock: Clock,
        frames: [i64; 2],
        reach: f32,
        roster: Arc<Roster>,
        start_pose: StartPose,
    ) -> Self {
        let stride = (clock.fps / SAMPLES_A_SECOND).floor().max(1.0);
        let reach = (f64::from(reach) * clock.fps / stride).ceil() as i64;
        let checkpoints = Checkpoints::new(BUDGET / roster.bytes_a_tick().max(1));
        Self {
            clock,
            frames,
            stride: stride as i64,
            reach,
            samples: BTreeMap::new(),
            limit: frames[1],
            roster,
            checkpoints,
            start_pose,
            is_left_out: Vec::new(),
        }
    }

    /// Sets the most bytes that its checkpoints take. With more, a jump back is quicker.
    pub fn set_budget(&mut self, bytes: usize) {
        self.checkpoints.capacity = bytes / self.roster.bytes_a_tick().max(1);
    }

    /// Stops performing some agents, for good, which saves their share of the time. Their poses are then wrong, and every
    /// other agent's are the same. Where agents can fall, all are still performed, since the living step over the fallen.
    pub fn leave_out(&mut self, ids: impl IntoIterator<Item = usize>) {
        for id in ids.into_iter().filter(|_| self.roster.falls.is_none()) {
            self.is_left_out.resize(self.is_left_out.len().max(id + 1), false);
            self.is_left_out[id] = true;
        }
    }

    /// How many frames to each side of a frame are read to pose it and its neighbours.
    pub fn handle(&self) -> i64 {
        // The furthest sample is a stride beyond the reach, and has the events of the stride before it.
        (self.reach + 2) * self.stride + 1
    }

    /// Reads what is needed to pose any frame, whole or not. That is about a second and a half to each side, and the
    /// performance since the last checkpoint.
    pub fn at<S: FrameSource>(
        &mut self,
        source: &mut S,
        frame: f64,
        workers: &Workers,
    ) -> Result<PoseContext, S::Error> {
        let [start, end] = self.frames;
        let frame = frame.max(source.first_held().unwrap_or(start).max(start) as f64).min(1e12);
        // A timeline goes on past its end if it must, but within the shot it sees no further than a cache would.
        let limit = if frame > end as f64 { i64::MAX } else { end };
        if std::mem::replace(&mut self.limit, limit) != limit {
            self.samples.clear();
            self.checkpoints.forget_from((end - start) / self.stride - self.reach - 1);
        }
        let samples = (frame - start as f64) / self.stride as f64;
        let (tick, whole) = (samples as i64, [frame.floor() as i64, frame.floor() as i64 + 1]);
        let first = tick - self.reach;
        // A simulation is read quickest in order, so the far past is performed before the window is read.
        let latest = self.latest_checkpoint(source, tick)?;
        let earlier = self.perform(source, latest, first, workers)?;
        let from = first.min(earlier.0 - self.past());
        let mut grid = self.read(source, from..=tick + self.reach + 1, &whole)?;
        let now = self.perform_within(&grid, from, earlier, tick, workers);
        grid.drain(..(first - from) as usize);
        let next = match self.checkpoints.latest(tick + 1) {
            Some(next) if next.0 > tick => next,
            _ => self.perform_within(&grid, first, now.clone(), tick + 1, workers),
        };
        Ok(PoseContext {
            actions: actions_of(&grid),
            recoils: recoils_of(&grid),
            samples: grid,
            first,
            now: (self.reach as usize, samples.fract() as f32),
            states: [now.1, next.1],
            frames: (whole.map(|number| self.samples[&number].clone()), (frame - frame.floor()) as f32),
            seconds: (frame - start as f64) / self.clock.fps,
            interval: self.interval(),
            step_rate: self.clock.step_rate,
        })
    }

    /// The frames whose checkpoints a cache of the frames `held` stores. A cache that starts late needs the first, to be
    /// posed as the whole shot is. The rest only make jumps quicker.
    pub fn frames_to_store(&self, held: [i64; 2], with_optional: bool) -> Vec<i64> {
        let start = self.frames[0];
        let (first, last) =
            ((held[0] - start + self.stride - 1) / self.stride, (held[1] - start) / self.stride);
        // The ticks after a checkpoint must find all their frames in the cache.
        let first = if first > 0 && self.past() > 0 { (first + self.past() + 1).min(last) } else { first };
        let is_stored =
            |tick: &i64| *tick > 0 && (*tick == first || with_optional && tick % STORED_EVERY == 0);
        let ticks = (first..=first.max(last - self.reach - 1).min(last)).filter(is_stored);
        ticks.filter(|_| !self.roster.is_empty()).map(|tick| start + tick * self.stride).collect()
    }

    /// The checkpoint of one of those frames, as bytes. From one to the next, `source` is only read forward.
    pub fn checkpoint<S: FrameSource>(
        &mut self,
        source: &mut S,
        frame: i64,
        workers: &Workers,
    ) -> Result<Vec<u8>, S::Error> {
        let tick = (frame - self.frames[0]) / self.stride;
        let latest = self.latest_checkpoint(source, tick)?;
        let states = self.perform(source, latest, tick, workers)?.1;
        Ok(states.save(self.sample_for_falls(source, frame)?.as_deref()))
    }

    /// How many samples before a tick are read to go on from it. A ragdoll starts from a whole pose.
    fn past(&self) -> i64 {
        if self.roster.falls.is_some() { self.reach } else { 0 }
    }

    /// The sample of a checkpoint's frame, if anybody can fall.
    fn sample_for_falls<S: FrameSource>(
        &self,
        source: &mut S,
        frame: i64,
    ) -> Result<Option<Arc<FrameSample>>, S::Error> {
        Ok(match (&self.roster.falls, self.samples.get(&frame)) {
            (None, _) => None,
            (_, Some(sample)) => Some(sample.clone()),
            _ => Some(Arc::new(FrameSample::new(&source.nearest(frame)?, 0.0, &[]))),
        })
    }

    fn interval(&self) -> f32 {
        (self.stride as f64 / self.clock.fps) as f32
    }

    /// The latest states at or before a tick: stored, or in memory, or else those of before the first frame.
    fn latest_checkpoint<S: FrameSource>(
        &mut self,
        source: &mut S,
        tick: i64,
    ) -> Result<(i64, Arc<States>), S::Error> {
        let start = self.frames[0];
        if self.roster.is_empty() {
            return Ok((tick + 1, Arc::default()));
        }
        let before_first = (source.first_held().unwrap_or(start) - start).max(0) / self.stride - 1;
        let kept = self.checkpoints.latest(tick).unwrap_or((before_first, Arc::default()));
        // A stored one wins a tie, since what was performed before a cache's first checkpoint is only a guess.
        let stored = source.checkpoint_within([kept.0, tick].map(|tick| start + tick * self.stride))?;
        let Some((frame, bytes)) = stored else { return Ok(kept) };
        let sample = self.sample_for_falls(source, frame)?;
        let Some(states) = self.roster.restore(&bytes, sample.as_deref()) else { return Ok(kept) };
        let restored = ((frame - start) / self.stride, Arc::new(states));
        self.checkpoints.add(restored.0, &restored.1);
        Ok(restored)
    }

    /// Performs up to a tick, reading as it goes.
    fn perform<S: FrameSource>(
        &mut self,
        source: &mut S,
        mut states: (i64, Arc<States>),
        until: i64,
        workers: &Workers,
    ) -> Result<(i64, Arc<States>), S::Error> {
        for tick in states.0..until {
            let first = tick - self.past();
            let samples = self.read(source, first..=tick + self.reach + 1, &[])?;
            states = self.perform_within(&samples, first, states, tick + 1, workers);
        }
        Ok(states)
    }

    /// The same with samples that are read, from the tick `first` on.
    fn perform_within(
        &mut self,
        samples: &[Arc<FrameSample>],
        first: i64,
        (mut tick, mut states): (i64, Arc<States>),
        until: i64,
        workers: &Workers,
    ) -> (i64, Arc<States>) {
        while tick < until && !self.roster.is_empty() {
            let (past, reach) = (self.past() as usize, self.reach as usize);
            let around = &samples[(tick - first) as usize - past..][..past + reach + 2];
            let mut next = self.roster.step(
                &states,
                &around[past..],
                (tick + 1, self.interval()),
                &self.is_left_out,
                workers,
            );
            if let Some(falls) = &self.roster.falls {
                let (context, seconds) = (OnceLock::new(), (tick * self.stride) as f64 / self.clock.fps);
                let pose = |id: usize| {
                    (self.start_pose)(context.get_or_init(|| self.context_on(tick, around, &states)), id)
                };
                let samples = [&*around[past], &*around[past + 1]];
                let step = FallTick { samples, seconds, interval: self.interval(), pose: &pose };
                next.fallen = falls.step(&states.fallen, step, workers);
            }
            (tick, states) = (tick + 1, Arc::new(next));
            self.checkpoints.add(tick, &states);
        }
        (tick, states)
    }

    /// The context exactly on a tick, whose samples are these. It knows nothing of the tick after.
    fn context_on(&self, tick: i64, samples: &[Arc<FrameSample>], states: &Arc<States>) -> PoseContext {
        let now = &samples[self.reach as usize];
        PoseContext {
            samples: samples.to_vec(),
            first: tick - self.reach,
            now: (self.reach as usize, 0.0),
            states: [states.clone(), states.clone()],
            frames: ([now.clone(), now.clone()], 0.0),
            seconds: (tick * self.stride) as f64 / self.clock.fps,
            interval: self.interval(),
            step_rate: self.clock.step_rate,
            actions: actions_of(samples),
            recoils: recoils_of(samples),
        }
    }

    /// The samples of some ticks. Those of the frames `also` are read too, and all others are dropped.
    fn read<S: FrameSource>(
        &mut self,
        source: &mut S,
        ticks: RangeInclusive<i64>,
        also: &[i64],
    ) -> Result<Vec<Arc<FrameSample>>, S::Error> {
        let start = self.frames[0];
        let grid: Vec<i64> = ticks.map(|tick| start + tick * self.stride).collect();
        let mut wanted = [&grid[..], also].concat();
        wanted.sort_unstable();
        self.samples.retain(|number, _| wanted.binary_search(number).is_ok());
        let mut last: Option<Frame> = None;
        for number in wanted {
            if self.samples.contains_key(&number) {
                continue;
            }
            let held = number.clamp(start, self.limit);
            let read = last
                .take()
                .filter(|last| last.number == held as f64)
                .map_or_else(|| source.nearest(held), Ok)?;
            let since = number - self.stride + 1;
            let events =
                if since <= held && held <= number { source.events_on([since, held])? } else { Vec::new() };
            let seconds = (number as f64 - read.number) / self.clock.fps;
            self.samples.insert(number, Arc::new(FrameSample::new(&read, seconds as f32, &events)));
            last = Some(read);
        }
        Ok(grid.iter().map(|number| self.samples[number].clone()).collect())
    }
}

/// Sorted by agent, then by step.
fn actions_of(samples: &[Arc<FrameSample>]) -> Vec<ActionEvent> {
    let mut actions: Vec<ActionEvent> = samples.iter().flat_map(|sample| &sample.actions).copied().collect();
    actions.sort_unstable();
    actions
}

/// In the same order.
fn recoils_of(samples: &[Arc<FrameSample>]) -> Vec<RecoilEvent> {
    let mut recoils: Vec<RecoilEvent> = samples.iter().flat_map(|sample| &sample.recoils).copied().collect();
    recoils.sort_by_key(|recoil| recoil.agent);
    recoils
}
