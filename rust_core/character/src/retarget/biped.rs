//! A human skeleton, measured in a T-pose.

use glam::{Quat, Vec3};

use super::anatomy::Anatomy;
use super::hand::Hand;
use crate::humanoid::Humanoid;
use crate::humanoid::joint_names::JointNames;
use crate::humanoid::roles::{ARMS, HEAD, LEGS, OUT};
use crate::rig::ik::arc;
use crate::rig::{Skeleton, Transform};

/// The sine of the least bend at rest that shows which way an elbow hinges.
const CLEAR_BEND: f32 = 0.35;
/// Radians that shoulders sink as the arms fall to the sides: from a T-pose, and from an A-pose, where they have sunk
/// already. A capture's may sink much further, as its T was measured with the shoulders raised.
const SHOULDER_DROP: [f32; 2] = [0.15, 0.04];

/// A human skeleton, measured in a T-pose with its feet flat and its palms down, whatever pose it rests in.
#[derive(Clone, Debug)]
pub struct Biped {
    /// Its joints.
    pub skeleton: Skeleton,
    /// Its joint map.
    pub humanoid: Humanoid,
    /// Each joint in the T-pose, in model space, facing +Z on the floor.
    pub t_pose: Vec<Transform>,
    /// Metres from hip to ankle.
    pub leg: f32,
    pub(crate) anatomy: Anatomy,
    /// By joint: its rotation from the T-pose when no clip moves it. Only fingers have one.
    pub(crate) relaxed: Vec<Quat>,
    /// The most radians that its clavicles drop from the T-pose.
    pub(crate) shoulder_drop: f32,
}

impl Biped {
    /// Measures a skeleton.
    pub fn new(skeleton: &Skeleton, humanoid: Humanoid) -> Self {
        let (mut pose, map) = (skeleton.rest(), *humanoid.map());
        skeleton.transform_roots(
            &mut pose,
            &Transform { rotation: humanoid.upright_rotation(skeleton), ..Transform::IDENTITY },
        );
        let rest = skeleton.globals(&pose);
        let mut biped = Self {
            anatomy: Anatomy::new(skeleton, &map, &rest),
            relaxed: vec![Quat::IDENTITY; rest.len()],
            leg: humanoid.leg_length(skeleton),
            skeleton: skeleton.clone(),
            t_pose: rest.clone(),
            shoulder_drop: 0.0,
            humanoid,
        };
        let lowered = biped.bone(ARMS[0] + 1).map_or(0.0, |(_, arm)| (-arm.y / 0.7).clamp(0.0, 1.0));
        biped.shoulder_drop = SHOULDER_DROP[0] + (SHOULDER_DROP[1] - SHOULDER_DROP[0]) * lowered;
        for side in 0..2 {
            biped.spread_arm(side);
            biped.stand_leg(side, &rest);
        }
        let (leg, foot) = (biped.leg, biped.humanoid.leg(0)[2]);
        let height = |joint: usize| biped.t_pose[joint].translation.y;
        // A rig that does not rest on the floor is given an ankle of the usual height.
        let above_toe = biped.humanoid.toe(0).map_or(0.0, |toe| height(foot) - height(toe));
        let ankle = Some(rest[foot].translation.y)
            .filter(|ankle| (above_toe.max(0.02 * leg) - 0.01 * leg..0.5 * leg).contains(ankle));
        let lift = ankle.unwrap_or((above_toe + 0.02 * leg).max(0.08 * leg)) - height(foot);
        biped.t_pose.iter_mut().for_each(|joint| joint.translation.y += lift);
        biped
    }

    /// Measures a skeleton that has the standard human's joints, in their order.
    pub fn standard(skeleton: &Skeleton) -> Self {
        Self::new(skeleton, Humanoid::standard())
    }

    /// Rotates a joint of the T-pose, with its anatomical descendants.
    fn rotate_branch(&mut self, joint: usize, turn: Quat) {
        let pivot = self.t_pose[joint].translation;
        for &carried in self.anatomy.order.iter().filter(|&&it| self.anatomy.is_ancestor(joint, it)) {
            let at = &mut self.t_pose[carried];
            (at.translation, at.rotation) =
                (pivot + turn * (at.translation - pivot), (turn * at.rotation).normalize());
        }
    }

    /// A role's joint, and the direction from it to the next role's in the T-pose.
    fn bone(&self, role: usize) -> Option<(usize, Vec3)> {
        let (joint, next) = self.humanoid.map()[role].zip(self.humanoid.map()[role + 1])?;
        Some((joint, (self.t_pose[next].translation - self.t_pose[joint].translation).try_normalize()?))
    }

    fn aim_bone(&mut self, role: usize, direction: Vec3) {
        if let Some((joint, bone)) = self.bone(role) {
            self.rotate_branch(joint, Quat::from_rotation_arc(bone, direction));
        }
    }

    fn spread_arm(&mut self, side: usize) {
        let (upper_arm, out) = (ARMS[side] + 1, OUT[side]);
        self.aim_bone(upper_arm, out);
        // An elbow bends forward.
        if let Some(((joint, _), (_, forearm))) = self.bone(upper_arm).zip(self.bone(upper_arm + 1))
            && forearm.with_x(0.0).length() > CLEAR_BEND
        {
            self.rotate_branch(joint, Quat::from_rotation_x(libm::atan2f(forearm.y, forearm.z)));
        }
        self.aim_bone(upper_arm + 1, out);
        let Some(wrist) = self.humanoid.hand(side) else { return };
        if let Some(hand) = Hand::find(&self.skeleton, &self.anatomy, &self.t_pose, wrist)
            && let Some(turn) = hand.levelling(&self.t_pose, out)
        {
            self.rotate_branch(wrist, turn);
            hand.relaxed(&self.t_pose, out).into_iter().for_each(|(joint, turn)| self.relaxed[joint] = turn);
        }
    }

    fn stand_leg(&mut self, side: usize, rest: &[Transform]) {
        let [thigh, _, foot] = self.humanoid.leg(side);
        self.aim_bone(LEGS[side], Vec3::NEG_Y);
        self.aim_bone(LEGS[side] + 1, Vec3::NEG_Y);
        // A foot that stood flat stays so. Legs that rest wide apart, as some captures' do, tip their feet too.
        if (rest[thigh].translation - rest[foot].translation).normalize_or_zero().y > 0.96 {
            self.rotate_branch(foot, rest[foot].rotation * self.t_pose[foot].rotation.inverse());
        }
        // A rig's own turn-out would otherwise be added to a clip's.
        if let Some((_, direction)) =
            self.bone(LEGS[side] + 2).filter(|(_, direction)| direction.z > direction.x.abs().max(0.5))
        {
            self.rotate_branch(foot, arc(direction.with_y(0.0), Vec3::Z));
        }
    }

    /// A joint's rotation from the T-pose, in model space.
    pub fn rotation_from_t_pose(&self, pose: &[Transform], joint: usize) -> Quat {
        self.skeleton.global(pose, joint).rotation * self.t_pose[joint].rotation.inverse()
    }

    /// A joint's parent in the human body. That is its parent in the rig, unless the rig hangs the joint from elsewhere.
    pub fn anatomical_parent(&self, joint: usize) -> Option<usize> {
        *self.anatomy.parents.get(joint)?
    }

    /// The joints that the rig does not hang from their anatomical parents, from the hips outward.
    pub fn detached(&self) -> &[usize] {
        &self.anatomy.detached
    }

    /// The finger joints of a hand, each with the rotation in its parent's space that closes the hand on a handle.
    pub fn grip(&self, side: usize) -> Vec<(usize, Quat)> {
        let hand = self
            .humanoid
            .hand(side)
            .and_then(|it| Hand::find(&self.skeleton, &self.anatomy, &self.t_pose, it));
        let local = |(joint, turn): (usize, Quat)| {
            let parent =
                self.skeleton.joints[joint].parent.filter(|&it| self.anatomy.parents[joint] == Some(it))?;
            Some((
                joint,
                (self.t_pose[parent].rotation.inverse() * turn * self.t_pose[joint].rotation).normalize(),
            ))
        };
        hand.iter().flat_map(|hand| hand.closed(&self.t_pose, OUT[side])).filter_map(local).collect()
    }

    /// The joints that turn the eyeballs.
    pub fn eyes(&self) -> Vec<usize> {
        let names = JointNames::of(&self.skeleton);
        let is_eye = |joint: usize| {
            names.has_word(joint, &["eye", "eyeball"])
                && !names.has_word(
                    joint,
                    &["lid", "brow", "blink", "lash", "top", "bottom", "upper", "lower", "end"],
                )
                && !names.is_control(joint)
        };
        let is_in_head =
            |joint: usize| self.humanoid.map()[HEAD].is_some_and(|it| self.anatomy.is_ancestor(it, joint));
        let is_first = |joint: usize| !self.anatomy.parents[joint].is_some_and(is_eye);
        self.anatomy
            .order
            .iter()
            .copied()
            .filter(|&it| is_eye(it) && is_first(it) && is_in_head(it))
            .collect()
    }

    /// Whether rotating a joint of the rig may leave the rest of its limb behind, so that [`Biped::turn`] is needed.
    pub fn is_flat(&self) -> bool {
        self.anatomy.is_flat
    }

    /// Rotates a joint, with its anatomical descendants and nothing else, in model space.
    /// [`Biped::reattach`] must follow.
    pub fn turn(&self, pose: &mut [Transform], joint: usize, turn: Quat) {
        self.skeleton.turn(pose, joint, turn);
        let is_turned = |it: usize| self.anatomy.is_ancestor(joint, it);
        for &other in self.anatomy.detached.iter().filter(|&&other| other != joint) {
            match (is_turned(other), self.skeleton.joints[other].parent.is_some_and(is_turned)) {
                (true, false) => self.skeleton.turn(pose, other, turn),
                (false, true) => self.skeleton.turn(pose, other, turn.inverse()),
                _ => {}
            }
        }
    }

    /// Puts each detached joint back on its anatomical parent, after a pose has been blended or rotated.
    pub fn reattach(&self, pose: &mut [Transform]) {
        // Thighs and clavicles come in pairs, which share both their parents.
        let parents = |joint: usize| (self.anatomical_parent(joint), self.skeleton.joints[joint].parent);
        for siblings in self.anatomy.detached.chunk_by(|&a, &b| parents(a) == parents(b)) {
            let Some(parent) = self.anatomical_parent(siblings[0]) else { continue };
            let (now, was) = (self.skeleton.global(pose, parent), &self.t_pose[parent]);
            let (turn, above) =
                (now.rotation * was.rotation.inverse(), self.skeleton.parent_global(pose, siblings[0]));
            for &joint in siblings {
                let offset = turn * (self.t_pose[joint].translation - was.translation);
                pose[joint].translation = above.local_point(now.translation + offset);
            }
        }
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
        self.clearance_of(|foot| self.skeleton.global(pose, foot))
    }

    /// The same, given each foot in model space.
    pub(crate) fn clearance_of(&self, global: impl Fn(usize) -> Transform) -> f32 {
        let lowest = |side: usize| {
            let foot = self.humanoid.leg(side)[2];
            let Transform { translation, rotation, .. } = global(foot);
            self.sole(side)
                .map(|point| (translation + rotation * self.t_pose[foot].rotation.inverse() * point).y)
        };
        [lowest(0), lowest(1)].into_iter().flatten().fold(f32::MAX, f32::min)
    }
}
