//! Motion by agent, from a cache that holds it by frame. It waits in a scratch file, so memory stays small.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};

use crowdsim_animate::{Animator, Pose, PoseContext};
use crowdsim_character::{Skeleton, Transform};
use crowdsim_formats::AtomicFile;
use crowdsim_scene::{Agent, Frame};
use crowdsim_simd::Workers;
use glam::{Quat, Vec3};

use crate::source::ExportSource;

/// About how many bytes the poses of one batch of agents take in memory.
const BATCH: usize = 48 << 20;
/// A joint's channel is stored again when a component has changed by more than this. Blending leaves noise below it.
const NOISE: f32 = 5e-7;
/// The moments between which an agent or a thing jumps, in frames before it lands. A shutter that is centred on a frame, or that
/// opens on it for half a frame, sees no part of the jump.
pub const JUMP: [f64; 2] = [0.49, 0.48];

/// One agent's or vehicle's motion. No rotation differs in sign from the one before it.
#[derive(Default)]
pub struct Track {
    /// Frames, with the place and the rotation at each. A jump has two more, so that it blurs no streak.
    pub root: Vec<(f64, Vec3, Quat)>,
    /// Whether it is visible, from each of these frames on. The first is the export's first.
    pub shown: Vec<(f64, bool)>,
    /// A pose for each of the export's frames, unless it is rigid.
    pub poses: Vec<Vec<Transform>>,
}

impl Track {
    pub fn rigid(frames: &[i64], motion: &[(Vec3, Quat)]) -> Self {
        let mut track = Self { shown: vec![(frames[0] as f64, true)], ..Self::default() };
        for (&frame, &(place, rotation)) in frames.iter().zip(motion) {
            track.move_to(frame as f64, place, rotation);
        }
        track
    }

    fn move_to(&mut self, frame: f64, place: Vec3, rotation: Quat) {
        let rotation = self.root.last().map_or(rotation, |last| same_hemisphere(rotation, last.2));
        self.root.push((frame, place, rotation));
    }

    /// Adds a key, except that a stay has only its first and its last.
    pub fn move_or_stay(&mut self, frame: f64, place: Vec3, rotation: Quat) {
        self.move_to(frame, place, rotation);
        if let [.., a, b, c] = self.root[..]
            && [(a.1, a.2), (b.1, b.2)] == [(c.1, c.2); 2]
        {
            self.root.remove(self.root.len() - 2);
        }
    }

    /// Adds a jump if a move is too far for the agent's velocity on this frame and the last. The agent keeps its pace on both sides.
    fn jump_if_far(&mut self, frame: f64, place: Vec3, rotation: Quat, steps: [Vec3; 2]) {
        let Some(&(then, from, turned)) = self.root.last() else { return };
        let reach = 1.0 + 2.0 * steps[0].length().max(steps[1].length());
        if from.distance(place) > reach * (frame - then) as f32 {
            self.move_to(frame - JUMP[0], from + steps[0] * (frame - JUMP[0] - then) as f32, turned);
            self.move_to(frame - JUMP[1], place - steps[1] * JUMP[1] as f32, rotation);
        }
    }

    /// An absent agent holds the nearest pose, so that it does not blend toward the T pose between frames.
    fn add_pose(&mut self, mut pose: Vec<Transform>, present: bool, has_shown: bool) {
        match self.poses.last() {
            Some(last) if !present => pose.clone_from(last),
            Some(_) if !has_shown => self.poses.fill(pose.clone()),
            Some(last) => {
                pose.iter_mut()
                    .zip(last)
                    .for_each(|(it, last)| it.rotation = same_hemisphere(it.rotation, last.rotation));
            }
            None => {}
        }
        self.poses.push(pose);
    }

    /// One joint through the export.
    pub fn joint(&self, joint: usize) -> impl Iterator<Item = Transform> + Clone {
        self.poses.iter().map(move |pose| pose[joint])
    }
}

fn same_hemisphere(rotation: Quat, other: Quat) -> Quat {
    if rotation.dot(other) < 0.0 { -rotation } else { rotation }
}

/// Fills `joints` with a pose relative to the agent's own transform.
pub fn joints_from_root(agent: &Agent, pose: &Pose, skeleton: &Skeleton, joints: &mut Vec<Transform>) {
    let back = agent.rotation().inverse();
    let translation = back * (pose.position - agent.position);
    joints.clone_from(&pose.joints);
    skeleton.transform_roots(
        joints,
        &Transform { translation, rotation: back * pose.rotation, scale: Vec3::ONE },
    );
}

/// Some agents' tracks. The file has a block for each batch of agents on each frame, and each block ends with the range
/// of that batch's block before. A block has each agent's transform, and the channels of its joints that have changed.
pub struct Tracks {
    file: File,
    /// The ids of each batch, in order, and the range of its last block.
    batches: Vec<(Vec<usize>, [u64; 2])>,
    frames: Vec<i64>,
    fps: f32,
    held: Batch,
}

/// The motion of a few agents, in memory.
#[derive(Default)]
pub struct Batch {
    /// In order.
    pub ids: Vec<usize>,
    /// Each frame and its block.
    blocks: Vec<(i64, Vec<u8>)>,
    fps: f32,
    skinned: bool,
}

impl Tracks {
    /// Plays the source. Each root is the agent's own transform, as in the CSV export, and the joints make up the rest.
    pub fn record(source: &mut ExportSource, skinned: bool, output: &AtomicFile) -> io::Result<Self> {
        Self::record_some(source, &Vec::from_iter(0..source.population.agents()), skinned, output)
    }

    /// The same, for some ids, in order.
    pub fn record_some(
        source: &mut ExportSource,
        ids: &[usize],
        skinned: bool,
        output: &AtomicFile,
    ) -> io::Result<Self> {
        let (animator, frames, workers) = (source.animator.clone(), source.frames.clone(), Workers::new(0));
        let joints = animator.variants().iter().map(|it| it.skeleton().joints.len()).max().unwrap_or(0);
        let size = (BATCH / (frames.len() * size_of::<Transform>() * (joints + 1))).clamp(1, 256);
        let mut batches = Vec::from_iter(ids.chunks(size).map(|ids| (ids.to_vec(), [0; 2])));
        let (mut file, mut end) = (BufWriter::with_capacity(1 << 20, output.scratch()?), 0);
        let mut stored = vec![Vec::new(); ids.len()];
        let window = source.window_of(if skinned { ids } else { &[] });
        source.play_contexts(&frames, window, |frame, context, _| {
            let posing = skinned.then_some((&*animator, context));
            let jobs = ids.chunks(size).zip(stored.chunks_mut(size));
            let blocks = workers.map(jobs, |(ids, stored)| block(frame, posing, ids, stored));
            for (mut block, (_, range)) in blocks.into_iter().zip(&mut batches) {
                block.extend(range.map(u64::to_le_bytes).as_flattened());
                file.write_all(&block)?;
                *range = [end, end + block.len() as u64];
                end = range[1];
            }
            Ok(())
        })?;
        let held = Batch { skinned, ..Batch::default() };
        Ok(Self { file: file.into_inner()?, batches, frames, fps: source.fps as f32, held })
    }

    /// The batch that holds an id. It is quickest in order of id.
    pub fn batch_of(&mut self, id: usize) -> io::Result<&Batch> {
        if self.held.ids.binary_search(&id).is_err() {
            let (ids, mut range) = self.batches[self.batches.partition_point(|it| it.0[0] <= id) - 1].clone();
            self.held = Batch { ids, blocks: Vec::new(), fps: self.fps, skinned: self.held.skinned };
            for &frame in self.frames.iter().rev() {
                let mut block = vec![0; (range[1] - range[0]) as usize];
                self.file.seek(SeekFrom::Start(range[0]))?;
                self.file.read_exact(&mut block)?;
                let link = block.split_off(block.len() - size_of_val(&range));
                range = std::array::from_fn(|index| u64::from_le_bytes(link.as_chunks().0[index]));
                self.held.blocks.push((frame, block));
            }
            self.held.blocks.reverse();
        }
        Ok(&self.held)
    }

    /// An agent's track, with joints for all of `skeleton`.
    pub fn read(&mut self, id: usize, skeleton: &Skeleton) -> io::Result<Track> {
        Ok(self.batch_of(id)?.track(id, skeleton))
    }
}

/// One frame of a batch, as 32-bit words: where each agent's record ends, and then the records. `stored` has each
/// agent's joints as its records have left them.
fn block(
    frame: &Frame,
    posing: Option<(&Animator, &PoseContext)>,
    ids: &[usize],
    stored: &mut [Vec<Transform>],
) -> Vec<u8> {
    let (mut words, mut pose, mut joints) = (vec![0; ids.len()], Pose::default(), Vec::new());
    for (index, (&id, stored)) in ids.iter().zip(stored).enumerate() {
        let agent = &frame.agents[id];
        words.push(agent.present.into());
        words.extend([agent.position, agent.velocity].iter().flat_map(Vec3::to_array).map(f32::to_bits));
        words.extend(agent.rotation().to_array().map(f32::to_bits));
        if let Some((animator, context)) = posing {
            animator.pose(context, id, &mut pose);
            joints_from_root(agent, &pose, animator.variant(id).skeleton(), &mut joints);
            stored.resize(joints.len(), Transform::IDENTITY);
            for (joint, (now, stored)) in (0..).zip(joints.iter().zip(stored)) {
                let mut store = |channel: u32, numbers: &[f32]| {
                    words.push(3 * joint + channel);
                    words.extend(numbers.iter().map(|number| number.to_bits()));
                };
                if !now.translation.abs_diff_eq(stored.translation, NOISE) {
                    stored.translation = now.translation;
                    store(0, &now.translation.to_array());
                }
                if !now.rotation.abs_diff_eq(stored.rotation, NOISE) {
                    stored.rotation = now.rotation;
                    store(1, &now.rotation.normalize().to_array());
                }
                if !now.scale.abs_diff_eq(stored.scale, NOISE) {
                    stored.scale = now.scale;
                    store(2, &now.scale.to_array());
                }
            }
        }
        words[index] = words.len() as u32;
    }
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

/// The words of one agent's record that have not yet been read.
struct Record<'a>(&'a [[u8; 4]]);

impl Record<'_> {
    fn word(&mut self) -> Option<u32> {
        self.0.split_off_first().map(|&bytes| u32::from_le_bytes(bytes))
    }

    fn numbers<const N: usize>(&mut self) -> [f32; N] {
        std::array::from_fn(|_| self.word().map_or(0.0, f32::from_bits))
    }
}

impl Batch {
    /// The track of one of [`Batch::ids`], with joints for all of `skeleton`.
    pub fn track(&self, id: usize, skeleton: &Skeleton) -> Track {
        let (index, mut joints) =
            (self.ids.partition_point(|&it| it < id), vec![Transform::IDENTITY; skeleton.joints.len()]);
        let (mut track, mut last_step, mut has_shown) = (Track::default(), Vec3::ZERO, false);
        for (frame, block) in &self.blocks {
            let (frame, words) = (*frame as f64, block.as_chunks().0);
            let end_of = |index: usize| u32::from_le_bytes(words[index]) as usize;
            let mut record =
                Record(&words[index.checked_sub(1).map_or(self.ids.len(), end_of)..end_of(index)]);
            let (present, position) = (record.word() == Some(1), Vec3::from(record.numbers()));
            let (step, rotation) =
                (Vec3::from(record.numbers()) / self.fps, Quat::from_array(record.numbers()).normalize());
            track.jump_if_far(frame, position, rotation, [last_step, step]);
            track.move_to(frame, position, rotation);
            last_step = step;
            if track.shown.last().is_none_or(|last| last.1 != present) {
                track.shown.push((frame, present));
            }
            while let Some(channel) = record.word() {
                let joint = &mut joints[channel as usize / 3];
                match channel % 3 {
                    0 => joint.translation = record.numbers().into(),
                    1 => joint.rotation = Quat::from_array(record.numbers()),
                    _ => joint.scale = record.numbers().into(),
                }
            }
            if self.skinned {
                track.add_pose(joints.clone(), present, has_shown);
            }
            has_shown |= present;
        }
        track
    }
}
