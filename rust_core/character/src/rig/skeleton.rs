//! Joints, and forward kinematics.

use glam::{Affine3A, Quat, Vec3};

/// Where a joint is, in its parent's space: scaled, then rotated, then translated.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Transform {
    /// Metres.
    pub translation: Vec3,
    /// Of unit length.
    pub rotation: Quat,
    /// A factor for each axis.
    pub scale: Vec3,
}

impl Transform {
    /// The transform that changes nothing.
    pub const IDENTITY: Self = Self::at(Vec3::ZERO);

    /// This transform times a child's. It leaves out the shear that an uneven scale would give.
    #[inline(always)]
    pub fn then(&self, child: &Self) -> Self {
        Self {
            translation: self.translation + self.rotation * (self.scale * child.translation),
            rotation: self.rotation * child.rotation,
            scale: self.scale * child.scale,
        }
    }

    /// A point of the parent's space, in this one's own.
    pub fn local_point(&self, point: Vec3) -> Vec3 {
        let scale = Vec3::select(self.scale.abs().cmpgt(Vec3::splat(1e-6)), self.scale, Vec3::ONE);
        self.rotation.inverse() * (point - self.translation) / scale
    }

    /// A translation.
    pub const fn at(translation: Vec3) -> Self {
        Self { translation, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }

    /// The transform that is the fraction `part` of the way to another.
    #[inline]
    pub fn mix(&self, other: &Self, part: f32) -> Self {
        Self {
            translation: self.translation.lerp(other.translation, part),
            rotation: self.rotation.lerp(other.rotation, part),
            scale: self.scale.lerp(other.scale, part),
        }
    }

    /// The same as a matrix.
    pub fn matrix(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

/// One joint of a [`Skeleton`].
#[derive(Clone, Debug, PartialEq)]
pub struct Joint {
    /// No two in a skeleton have the same.
    pub name: String,
    /// An earlier joint, or none for a root.
    pub parent: Option<usize>,
    /// Its transform when no clip plays.
    pub rest: Transform,
}

/// Joints, parents first. A pose is a [`Transform`] for each.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Skeleton {
    /// The joints.
    pub joints: Vec<Joint>,
}

/// A row of a built-in skeleton's table: a name, the parent's index, and a position as a fraction of the body's size.
pub(crate) type JointSpec = (&'static str, Option<usize>, [f32; 3]);

impl Skeleton {
    /// A skeleton with no joint rotated, given each joint's position in model space.
    pub(crate) fn from_specs(specs: &[JointSpec], position: impl Fn(usize) -> Vec3) -> Self {
        let joint = |(index, &(name, parent, _)): (usize, &JointSpec)| Joint {
            name: name.to_owned(),
            parent,
            rest: Transform::at(position(index) - parent.map_or(Vec3::ZERO, &position)),
        };
        Self { joints: specs.iter().enumerate().map(joint).collect() }
    }

    /// The pose when no clip plays.
    pub fn rest(&self) -> Vec<Transform> {
        self.joints.iter().map(|joint| joint.rest).collect()
    }

    /// The index of the joint of that name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.joints.iter().position(|joint| joint.name == name)
    }

    /// A joint, its parent, and so on to its root.
    pub fn ancestors(&self, joint: usize) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(Some(joint), |&joint| self.joints[joint].parent)
    }

    /// One joint's transform in model space. It is inlined, so that a caller pays only for the parts that it reads.
    #[inline(always)]
    pub fn global(&self, pose: &[Transform], mut joint: usize) -> Transform {
        let mut global = pose[joint];
        while let Some(parent) = self.joints[joint].parent {
            (joint, global) = (parent, pose[parent].then(&global));
        }
        global
    }

    /// Every joint's transform in model space.
    pub fn globals(&self, pose: &[Transform]) -> Vec<Transform> {
        let mut globals: Vec<Transform> = Vec::with_capacity(pose.len());
        for (joint, local) in self.joints.iter().zip(pose) {
            globals.push(joint.parent.map_or(*local, |parent| globals[parent].then(local)));
        }
        globals
    }

    /// The transform of a joint's parent in model space.
    #[inline(always)]
    pub fn parent_global(&self, pose: &[Transform], joint: usize) -> Transform {
        let Some(parent) = self.joints[joint].parent else { return Transform::IDENTITY };
        self.global(pose, parent)
    }

    /// Rotates a joint about itself by a rotation in model space.
    pub fn turn(&self, pose: &mut [Transform], joint: usize, turn: Quat) {
        let above = self.parent_global(pose, joint).rotation;
        pose[joint].rotation = (above.inverse() * turn * above * pose[joint].rotation).normalize();
    }

    /// Moves a whole pose, by transforming its roots.
    pub fn transform_roots(&self, pose: &mut [Transform], by: &Transform) {
        for (at, _) in pose.iter_mut().zip(&self.joints).filter(|(_, joint)| joint.parent.is_none()) {
            *at = by.then(at);
        }
    }
}
