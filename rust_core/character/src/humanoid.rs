//! Which of a skeleton's joints play the parts of the standard human's.

use glam::{Mat3, Quat, Vec3};

use crate::human::JOINTS;
use crate::{Skeleton, Transform};

pub(crate) const HIPS: usize = 0;
pub(crate) const SPINE: usize = 1;
pub(crate) const CHEST: usize = 2;
pub(crate) const NECK: usize = 3;
pub(crate) const HEAD: usize = 4;
/// The first role of each limb, left then right: the shoulder, and the thigh.
pub(crate) const ARMS: [usize; 2] = [5, 9];
pub(crate) const LEGS: [usize; 2] = [13, 17];

/// For each of [`JOINTS`], the joint that plays it, if any does.
pub type JointMap = [Option<usize>; JOINTS.len()];

/// A joint map with at least hips and two legs. In its methods, side 0 is the left.
#[derive(Clone, Debug, PartialEq)]
pub struct Humanoid {
    map: JointMap,
}

impl Humanoid {
    /// Finds a human's joints by their names and by the skeleton's shape.
    pub fn recognise(skeleton: &Skeleton) -> Option<Self> {
        Self::corrected(skeleton, &[]).ok().flatten()
    }

    /// The same, but with each role of `corrections` played by the joint named beside it. Names that the skeleton
    /// lacks are passed over, since they may be meant for another. The error says why the result is no human.
    pub fn corrected(skeleton: &Skeleton, corrections: &[(String, String)]) -> Result<Option<Self>, String> {
        let (mut map, mut is_corrected) = (crate::recognise::guess(skeleton).unwrap_or_default(), false);
        for (role, name) in corrections {
            if let (Some(role), Some(joint)) = (JOINTS.iter().position(|j| j.0 == role), skeleton.find(name))
            {
                map = map.map(|other| other.filter(|&other| other != joint));
                (map[role], is_corrected) = (Some(joint), true);
            }
        }
        match fault(skeleton, &map) {
            None => Ok(Some(Self { map })),
            Some(fault) if is_corrected => Err(fault),
            Some(_) => Ok(None),
        }
    }

    /// The joint that plays each role.
    pub fn map(&self) -> &JointMap {
        &self.map
    }

    /// The joint that carries both the legs and the trunk.
    pub fn hips(&self) -> usize {
        self.map[HIPS].unwrap_or(0)
    }

    /// The top of the trunk, or the nearest that there is.
    pub fn chest(&self) -> usize {
        self.map[CHEST].or(self.map[SPINE]).unwrap_or(self.hips())
    }

    /// The neck and the head.
    pub fn neck_and_head(&self) -> [Option<usize>; 2] {
        [self.map[NECK], self.map[HEAD]]
    }

    /// The thigh, shin and foot.
    pub fn leg(&self, side: usize) -> [usize; 3] {
        [0, 1, 2].map(|bone| self.map[LEGS[side] + bone].unwrap_or(0))
    }

    /// The ball of the foot.
    pub fn toe(&self, side: usize) -> Option<usize> {
        self.map[LEGS[side] + 3]
    }

    /// The wrist.
    pub fn hand(&self, side: usize) -> Option<usize> {
        self.map[ARMS[side] + 3]
    }

    /// Metres from hip to ankle, with the leg straight.
    pub fn leg_length(&self, skeleton: &Skeleton) -> f32 {
        let rest = skeleton.rest();
        let [hip, knee, ankle] = self.leg(0).map(|joint| skeleton.global(&rest, joint).translation);
        hip.distance(knee) + knee.distance(ankle)
    }

    /// The left hip and the right.
    fn sockets(&self, skeleton: &Skeleton, pose: &[Transform]) -> [Vec3; 2] {
        [0, 1].map(|side| skeleton.global(pose, self.leg(side)[0]).translation)
    }

    /// The point midway between the tops of the legs.
    pub fn pelvis(&self, skeleton: &Skeleton, pose: &[Transform]) -> Vec3 {
        let [left, right] = self.sockets(skeleton, pose);
        left.midpoint(right)
    }

    /// The level direction in which the hips face.
    pub fn facing(&self, skeleton: &Skeleton, pose: &[Transform]) -> Vec3 {
        let [left, right] = self.sockets(skeleton, pose);
        (left - right).cross(Vec3::Y).normalize_or(Vec3::Z)
    }

    /// The turn that stands the rest pose upright, facing +Z. Its axes are taken to be square to the file's.
    pub fn squaring(&self, skeleton: &Skeleton) -> Quat {
        let rest = skeleton.rest();
        let nearest_axis = |v: Vec3| Vec3::AXES[v.abs().max_position()] * v[v.abs().max_position()].signum();
        let ankles = [0, 1].map(|side| skeleton.global(&rest, self.leg(side)[2]).translation);
        let [left, right] = self.sockets(skeleton, &rest);
        let up = nearest_axis(left + right - ankles[0] - ankles[1]);
        let left = (left - right).reject_from(up).normalize_or(up.any_orthonormal_vector());
        Quat::from_mat3(&Mat3::from_cols(left, up, left.cross(up))).inverse()
    }
}

/// Why a map is not that of a human, if it is not.
fn fault(skeleton: &Skeleton, map: &JointMap) -> Option<String> {
    let required = [HIPS].into_iter().chain(LEGS.into_iter().flat_map(|thigh| thigh..thigh + 3));
    if let Some(role) = required.into_iter().find(|&role| map[role].is_none()) {
        return Some(format!("no joint plays {}", JOINTS[role].0));
    }
    let rest = skeleton.rest();
    (1..JOINTS.len()).find_map(|role| {
        let joint = map[role]?;
        let above = std::iter::successors(JOINTS[role].1, |&role| JOINTS[role].1)
            .find(|&role| map[role].is_some())?;
        let (parent, names) = (map[above]?, [JOINTS[role].0, JOINTS[above].0]);
        if !skeleton.lineage(joint).any(|other| other == parent) {
            return Some(format!("the joint for {} does not hang from the one for {}", names[0], names[1]));
        }
        let gap =
            skeleton.global(&rest, joint).translation.distance(skeleton.global(&rest, parent).translation);
        let is_leg_bone = LEGS.iter().any(|thigh| (thigh + 1..thigh + 3).contains(&role));
        (is_leg_bone && gap < 1e-6)
            .then(|| format!("the joints for {} and {} are in one place", names[0], names[1]))
    })
}
