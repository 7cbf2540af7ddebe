//! The frames of a cache, with their bodies.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

use crowdsim_animate::{Animator, ArrowLog, ArrowPose, FrameWindow, Pose, PoseContext};
use crowdsim_formats::{Cache, Error, Result};
use crowdsim_scene::{Frame, Population, Scene};
use crowdsim_shot::{ShotCamera, ShotThings, cache_animator, cache_arrows};
use crowdsim_simd::Workers;
use glam::DVec3;

/// The frames of a cache that are being exported.
pub struct ExportSource<'a> {
    cache: &'a mut Cache,
    progress: &'a dyn Fn() -> io::Result<()>,
    /// The undamaged frames, in order. Never empty.
    pub frames: Vec<i64>,
    /// Frames a second.
    pub fps: f64,
    /// The world point that positions are measured from.
    pub origin: DVec3,
    /// The cache's scene.
    pub scene: Scene,
    /// The groups and teams.
    pub population: Population,
    /// The agents' looks and poses.
    pub animator: Arc<Animator>,
    /// The shot's camera. It is the scene's, unless the caller replaces it.
    pub camera: Option<ShotCamera>,
    /// The ids of agents that USD is to leave out.
    pub left_out: BTreeSet<usize>,
    pub(crate) has_set: bool,
    pub(crate) things: ShotThings,
    pub(crate) arrows: Arc<ArrowLog>,
    /// The first and last of the frames that were asked for.
    range: [i64; 2],
    /// The most times that the frames are played. `progress` is called once for this many visits to a frame.
    pub(crate) passes: usize,
    visits: usize,
}

impl<'a> ExportSource<'a> {
    /// Takes the undamaged frames among `frames`. `progress` is called for each frame that is posed, and may stop the export.
    pub fn new(
        cache: &'a mut Cache,
        frames: impl IntoIterator<Item = i64>,
        progress: &'a dyn Fn() -> io::Result<()>,
    ) -> Result<Self> {
        let (mut sound, mut origin) = (Vec::new(), DVec3::ZERO);
        for number in frames {
            if let Some(frame) = cache.sound_frame(number)? {
                origin = frame.origin;
                sound.push(number);
            }
        }
        let (scene, population, fps) = (cache.scene()?, cache.population().clone(), cache.clock().fps);
        let animator = match sound.is_empty() {
            true => Err("holds none of those frames".to_owned()),
            false => cache_animator(&scene, &population).map(Arc::new),
        };
        // Damage is the likelier cause.
        let animator =
            animator.map_err(|why| cache.require_sound().err().unwrap_or(Error::new(cache.path(), why)))?;
        let range = [sound[0], sound[sound.len() - 1]];
        let (camera, things) = (ShotCamera::of_scene(&scene), ShotThings::of(&scene, cache)?);
        Ok(Self {
            arrows: cache_arrows(&scene, cache)?.into(),
            cache,
            progress,
            frames: sound,
            fps,
            origin,
            scene,
            population,
            animator,
            camera,
            left_out: BTreeSet::new(),
            has_set: true,
            things,
            range,
            passes: 1,
            visits: 0,
        })
    }

    /// The first and last of the frames that were asked for.
    pub fn range(&self) -> [i64; 2] {
        self.range
    }

    /// The first frame of the cache, which is the same for every chunk of it.
    pub(crate) fn start(&self) -> i64 {
        self.cache.range()[0]
    }

    /// Adds the frame beyond each end, where the cache has one, for the motion blur of the end frames.
    pub(crate) fn add_handles(&mut self) -> Result<()> {
        self.add_frames([self.range[0] - 1, self.range[1] + 1])
    }

    /// Adds the cache's frames out to a multiple of `step` at each end.
    pub(crate) fn widen(&mut self, step: i64) -> Result<()> {
        let (first, last) = (self.frames[0], self.frames[self.frames.len() - 1]);
        let [before, after] = self.other_frames();
        let wanted = first - first.rem_euclid(step)..=last + (-last).rem_euclid(step);
        self.add_frames(before.into_iter().chain(after).filter(|frame| wanted.contains(frame)))
    }

    fn add_frames(&mut self, numbers: impl IntoIterator<Item = i64>) -> Result<()> {
        for number in numbers {
            if self.cache.sound_frame(number)?.is_some() {
                self.frames.push(number);
            }
        }
        self.frames.sort_unstable();
        self.frames.dedup();
        Ok(())
    }

    /// The frames that an export of the whole cache has before [`ExportSource::frames`], and the frames after.
    pub(crate) fn other_frames(&self) -> [Vec<i64>; 2] {
        let ([start, end], first, last) =
            (self.cache.range(), self.frames[0], self.frames[self.frames.len() - 1]);
        let all = || [start - 1].into_iter().chain(self.cache.frame_numbers()).chain([end + 1]);
        [all().filter(|&it| it < first).collect(), all().filter(|&it| it > last).collect()]
    }

    /// The frames that an export of the whole cache has.
    pub(crate) fn all_frames(&self) -> Vec<i64> {
        let [before, after] = self.other_frames();
        [before, self.frames.clone(), after].concat()
    }

    /// A window in which only some agents are performed, and so only they can be posed. `ids` are in order.
    pub(crate) fn window_of(&self, ids: &[usize]) -> FrameWindow {
        let mut window = self.animator.window();
        window.leave_out((0..self.population.agents()).filter(|id| ids.binary_search(id).is_err()));
        window
    }

    /// Visits the undamaged frames among `frames`, with a pose for each agent that `window` performs, by id. Poses without
    /// joints are far quicker.
    pub(crate) fn play(
        &mut self,
        frames: &[i64],
        window: FrameWindow,
        with_joints: bool,
        mut visit: impl FnMut(&Frame, &[Pose]) -> io::Result<()>,
    ) -> io::Result<()> {
        let (animator, workers, mut poses) = (self.animator.clone(), Workers::new(0), Vec::new());
        let pose = if with_joints { Animator::pose_all } else { Animator::pose_roots };
        self.play_contexts(frames, window, |frame, context, _| {
            pose(&animator, context, &workers, &mut poses);
            visit(frame, &poses)
        })
    }

    /// Visits the export's frames with every arrow, unless the shot has none.
    pub(crate) fn play_arrows(
        &mut self,
        mut visit: impl FnMut(f64, &[Option<ArrowPose>]) -> io::Result<()>,
    ) -> io::Result<()> {
        let (animator, arrows, workers) = (self.animator.clone(), self.arrows.clone(), Workers::new(0));
        let frames = if arrows.is_empty() { Vec::new() } else { self.frames.clone() };
        self.play_contexts(&frames, animator.window(), |frame, context, _| {
            visit(frame.number, &arrows.poses(&animator, context, &workers))
        })
    }

    /// Visits the undamaged frames among `frames`, with what is needed to pose the agents that `window` performs.
    pub(crate) fn play_contexts(
        &mut self,
        frames: &[i64],
        mut window: FrameWindow,
        mut visit: impl FnMut(&Frame, &PoseContext, &mut FrameWindow) -> io::Result<()>,
    ) -> io::Result<()> {
        let workers = Workers::new(0);
        self.play_frames(frames, |frame, cache| {
            let context = window.at(cache, frame.number, &workers).map_err(io::Error::other)?;
            visit(frame, &context, &mut window)
        })
    }

    /// Visits the undamaged frames among `frames`, with no bodies.
    pub(crate) fn play_frames(
        &mut self,
        frames: &[i64],
        mut visit: impl FnMut(&Frame, &mut Cache) -> io::Result<()>,
    ) -> io::Result<()> {
        for &number in frames {
            let Some(frame) = self.cache.sound_frame(number).map_err(io::Error::other)? else { continue };
            visit(&frame, self.cache)?;
            if (self.range[0]..=self.range[1]).contains(&number) {
                self.visits += 1;
                if self.visits.is_multiple_of(self.passes) {
                    (self.progress)()?;
                }
            }
        }
        Ok(())
    }
}
