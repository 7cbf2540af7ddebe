//! Playing one human skeleton's clips on another.

use glam::{Quat, Vec3};

use crate::humanoid::{ARMS, LEGS};
use crate::{Clip, Cycle, Humanoid, Skeleton, Transform};

/// A human skeleton, measured in a T with its feet flat, whatever pose it rests in.
#[derive(Clone, Debug)]
pub struct Biped {
    /// Its joints.
    pub skeleton: Skeleton,
    /// Which is which.
    pub humanoid: Humanoid,
    /// Each joint in the T, in the character's own space, facing +Z on the floor.
    pub t_pose: Vec<Transform>,
    /// Metres from hip to ankle.
    pub leg: f32,
}

impl Biped {
    /// Measures a skeleton.
    pub fn new(skeleton: &Skeleton, humanoid: Humanoid) -> Self {
        let (mut pose, map) = (skeleton.rest(), humanoid.map());
        skeleton
            .carry(&mut pose, &Transform { rotation: humanoid.squaring(skeleton), ..Transform::IDENTITY });
        let rest = pose.clone();
        let straighten = |pose: &mut [Transform], top: usize, way: Vec3| {
            for (joint, next) in (top..top + 2).filter_map(|role| map[role].zip(map[role + 1])) {
                let bone = skeleton.global(pose, next).translation - skeleton.global(pose, joint).translation;
                skeleton.turn(pose, joint, Quat::from_rotation_arc(bone.normalize_or(way), way));
            }
        };
        for (side, out) in [Vec3::X, Vec3::NEG_X].into_iter().enumerate() {
            straighten(&mut pose, ARMS[side] + 1, out);
            straighten(&mut pose, LEGS[side], Vec3::NEG_Y);
            // A foot that stood flat stays so. Legs that rest wide apart, as some captures' do, tip their feet too.
            let [hip, _, ankle] = humanoid.leg(side).map(|joint| skeleton.global(&rest, joint));
            if (hip.translation - ankle.translation).normalize_or_zero().y > 0.96 {
                let foot = humanoid.leg(side)[2];
                let tipped = skeleton.global(&pose, foot).rotation;
                skeleton.turn(&mut pose, foot, ankle.rotation * tipped.inverse());
            }
        }
        let (leg, foot) = (humanoid.leg_length(skeleton), humanoid.leg(0)[2]);
        let height = |pose: &[Transform], joint: usize| skeleton.global(pose, joint).translation.y;
        // A rig that does not rest on the floor is given an ankle of the usual height.
        let above_toe = humanoid.toe(0).map_or(0.0, |toe| height(&pose, foot) - height(&pose, toe));
        let ankle = Some(height(&rest, foot))
            .filter(|ankle| (above_toe.max(0.02 * leg) - 1e-3..0.5 * leg).contains(ankle));
        let lift = ankle.unwrap_or((above_toe + 0.02 * leg).max(0.08 * leg)) - height(&pose, foot);
        skeleton.carry(&mut pose, &Transform::at(Vec3::Y * lift));
        let t_pose = (0..pose.len()).map(|joint| skeleton.global(&pose, joint)).collect();
        Self { skeleton: skeleton.clone(), humanoid, t_pose, leg }
    }

    /// How far a joint is turned from the T, in the character's own space.
    pub fn turn_of(&self, pose: &[Transform], joint: usize) -> Quat {
        self.skeleton.global(pose, joint).rotation * self.t_pose[joint].rotation.inverse()
    }

    /// The heel and the ball of a flat foot, from its ankle, on the floor.
    pub fn sole(&self, side: usize) -> [Vec3; 2] {
        let ankle = self.t_pose[self.humanoid.leg(side)[2]].translation;
        let toe = self.humanoid.toe(side).map_or(0.0, |toe| self.t_pose[toe].translation.z - ankle.z);
        let length = if toe > 0.04 * self.leg { toe } else { 0.15 * self.leg };
        [-0.35 * length, length].map(|z| Vec3::new(0.0, -ankle.y, z))
    }

    /// The height of the lowest heel or ball.
    pub fn clearance(&self, pose: &[Transform]) -> f32 {
        let lowest = |side: usize| {
            let foot = self.humanoid.leg(side)[2];
            let (ankle, turn) = (self.skeleton.global(pose, foot).translation, self.turn_of(pose, foot));
            self.sole(side).map(|point| (ankle + turn * point).y)
        };
        [lowest(0), lowest(1)].into_iter().flatten().fold(f32::MAX, f32::min)
    }

    /// A clip of `source`, as this figure plays it: its bones point the same ways, and it travels in proportion
    /// to its legs.
    pub fn retarget(&self, source: &Biped, clip: &Clip) -> Clip {
        let ratio = self.leg / source.leg;
        let pairs = self.humanoid.map().iter().zip(source.humanoid.map());
        let mut pairs: Vec<(usize, usize)> = pairs.filter_map(|(own, other)| own.zip(*other)).collect();
        pairs.sort_unstable();
        let pose = |from: &Vec<Transform>| {
            let mut pose = self.skeleton.rest();
            for &(own, other) in &pairs {
                let above = self.skeleton.above(&pose, own).rotation;
                pose[own].rotation =
                    (above.inverse() * source.turn_of(from, other) * self.t_pose[own].rotation).normalize();
            }
            let pelvis = source.humanoid.pelvis(&source.skeleton, from);
            let mut shift = pelvis * ratio - self.humanoid.pelvis(&self.skeleton, &pose);
            // While it is on its feet, they and not the hips set its height.
            let standing = (pelvis.y / source.leg * 2.5 - 0.75).clamp(0.0, 1.0);
            shift.y += standing * (source.clearance(from) * ratio - self.clearance(&pose) - shift.y);
            let above = self.skeleton.above(&pose, self.humanoid.hips());
            pose[self.humanoid.hips()].translation +=
                above.rotation.inverse() * shift / above.scale.max(Vec3::splat(1e-6));
            pose
        };
        Clip {
            name: clip.name.clone(),
            duration: clip.duration,
            poses: clip.poses.iter().map(pose).collect(),
            cycle: clip.cycle.map(|cycle| Cycle { speed: cycle.speed * ratio, ..cycle }),
        }
    }
}
