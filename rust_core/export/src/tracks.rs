//! Motion by agent, from a cache that holds it by frame. It waits in a scratch file, so memory stays small.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use crowdsim_character::{Skeleton, Transform};
use crowdsim_formats::AtomicFile;
use glam::{Quat, Vec3};

use crate::Shoot;

/// About how many bytes are read back at once.
const BATCH: usize = 8 << 20;
/// The bytes of a transform in the scratch file. Each agent has its own, and then its joints'.
const SIZE: usize = 40;

/// One thing's motion. No rotation differs in sign from the one before it.
#[derive(Default)]
pub struct Track {
    /// Frames, with the place and the rotation at each. A jump has two more, so that it blurs no streak.
    pub root: Vec<(f64, Vec3, Quat)>,
    /// Whether it shows, from each of these frames on. The first is the shoot's first.
    pub shown: Vec<(f64, bool)>,
    /// A pose for each of the shoot's frames, unless it is rigid.
    pub poses: Vec<Vec<Transform>>,
}

impl Track {
    pub fn rigid(frames: &[i64], motion: &[(Vec3, Quat)]) -> Self {
        let mut track = Self { shown: vec![(frames[0] as f64, true)], ..Self::default() };
        for (&frame, &(place, rotation)) in frames.iter().zip(motion) {
            track.move_to(frame as f64, place, rotation, f32::MAX);
        }
        track
    }

    /// A move of more than `reach` metres a frame is a jump.
    fn move_to(&mut self, frame: f64, place: Vec3, mut rotation: Quat, reach: f32) {
        if let Some(&(then, from, turned)) = self.root.last() {
            rotation = beside(rotation, turned);
            if from.distance(place) > reach * (frame - then) as f32 {
                self.root.extend([(frame - 0.51, from, turned), (frame - 0.49, place, rotation)]);
            }
        }
        self.root.push((frame, place, rotation));
    }

    /// One joint through the shoot.
    pub fn joint(&self, joint: usize) -> impl Iterator<Item = Transform> + Clone {
        self.poses.iter().map(move |pose| pose[joint])
    }
}

fn beside(rotation: Quat, other: Quat) -> Quat {
    if rotation.dot(other) < 0.0 { -rotation } else { rotation }
}

/// Every agent's track.
pub struct Tracks {
    file: File,
    /// Where each agent starts within a frame, and where the last ends.
    offsets: Vec<usize>,
    frames: Vec<i64>,
    fps: f32,
    /// The ids that are in `batch`, which holds their bytes for each frame in turn.
    held: std::ops::Range<usize>,
    batch: Vec<u8>,
}

impl Tracks {
    /// Plays a shoot. Each root is the agent's own transform, as in the CSV export, and the joints make up the rest.
    pub fn record(shoot: &mut Shoot, output: &AtomicFile) -> io::Result<Self> {
        let (animator, skinned) = (shoot.animator.clone(), shoot.style.skinned);
        let (mut file, mut bytes, mut joints, mut offsets) =
            (output.scratch()?, Vec::new(), Vec::new(), vec![0]);
        for id in 0..shoot.cast.agents() {
            let count = if skinned { animator.variant(id).skeleton().joints.len() } else { 0 };
            offsets.push(offsets[id] + SIZE * (1 + count));
        }
        shoot.play(|frame, poses| {
            bytes.clear();
            for (id, (agent, pose)) in frame.agents.iter().zip(poses).enumerate() {
                // An agent has no scale, so its presence and speed go there.
                let (rotation, scale) =
                    (agent.rotation(), Vec3::new(agent.present.into(), agent.velocity.length(), 0.0));
                pack(&Transform { translation: agent.position, rotation, scale }, &mut bytes);
                if skinned {
                    let back = rotation.inverse();
                    let translation = back * (pose.position - agent.position);
                    let rest = Transform { translation, rotation: back * pose.rotation, scale: Vec3::ONE };
                    joints.clone_from(&pose.joints);
                    animator.variant(id).skeleton().carry(&mut joints, &rest);
                    joints.iter().for_each(|joint| pack(joint, &mut bytes));
                }
            }
            file.write_all(&bytes)
        })?;
        Ok(Self {
            file,
            offsets,
            frames: shoot.frames.clone(),
            fps: shoot.fps as f32,
            held: 0..0,
            batch: Vec::new(),
        })
    }

    /// An agent's track, with joints for all of `skeleton`. It is quickest in order of id.
    pub fn read(&mut self, id: usize, skeleton: &Skeleton) -> io::Result<Track> {
        if !self.held.contains(&id) {
            self.load(id)?;
        }
        let (start, end) = (self.offsets[self.held.start], self.offsets[self.held.end]);
        let (mut track, mut last_speed, mut has_shown) = (Track::default(), 0.0, false);
        for (&frame, bytes) in self.frames.iter().zip(self.batch.chunks(end - start)) {
            let records = bytes[self.offsets[id] - start..self.offsets[id + 1] - start].as_chunks().0;
            let Transform { translation, rotation, scale } = unpack(&records[0]);
            let (present, speed) = (scale.x != 0.0, scale.y);
            track.move_to(frame as f64, translation, rotation, 1.0 + 2.0 * speed.max(last_speed) / self.fps);
            last_speed = speed;
            if track.shown.last().is_none_or(|last| last.1 != present) {
                track.shown.push((frame as f64, present));
            }
            if records.len() == 1 {
                continue;
            }
            let mut pose: Vec<Transform> = records[1..].iter().map(unpack).collect();
            pose.resize(skeleton.joints.len(), Transform::IDENTITY);
            // One who is absent holds the nearest pose, so that between frames he does not melt into a T.
            match track.poses.last() {
                Some(last) if !present => pose.clone_from(last),
                Some(_) if !has_shown => track.poses.fill(pose.clone()),
                Some(last) => {
                    pose.iter_mut()
                        .zip(last)
                        .for_each(|(it, last)| it.rotation = beside(it.rotation, last.rotation));
                }
                None => {}
            }
            has_shown |= present;
            track.poses.push(pose);
        }
        Ok(track)
    }

    fn load(&mut self, id: usize) -> io::Result<()> {
        let (start, stride) = (self.offsets[id], self.offsets[self.offsets.len() - 1]);
        let fitting = self.offsets.partition_point(|&offset| offset <= start + BATCH / self.frames.len()) - 1;
        self.held = id..fitting.max(id + 1);
        let size = self.offsets[self.held.end] - start;
        self.batch.resize(size * self.frames.len(), 0);
        for (index, bytes) in self.batch.chunks_mut(size).enumerate() {
            self.file.seek(SeekFrom::Start(index as u64 * stride as u64 + start as u64))?;
            self.file.read_exact(bytes)?;
        }
        Ok(())
    }
}

fn pack(Transform { translation: t, rotation: r, scale: s }: &Transform, bytes: &mut Vec<u8>) {
    bytes.extend_from_slice(
        [t.x, t.y, t.z, r.x, r.y, r.z, r.w, s.x, s.y, s.z].map(f32::to_le_bytes).as_flattened(),
    );
}

fn unpack(bytes: &[u8; SIZE]) -> Transform {
    let numbers: [f32; 10] = std::array::from_fn(|index| f32::from_le_bytes(bytes.as_chunks().0[index]));
    Transform {
        translation: Vec3::from_slice(&numbers),
        rotation: Quat::from_slice(&numbers[3..]).normalize(),
        scale: Vec3::from_slice(&numbers[7..]),
    }
}
