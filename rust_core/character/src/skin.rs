//! Meshes that follow joints.

use std::ops::Range;

use glam::{Affine3A, Vec2, Vec3};

/// A triangle mesh bound to a skeleton.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Skin {
    /// By vertex, as bound.
    pub positions: Vec<Vec3>,
    /// By vertex.
    pub normals: Vec<Vec3>,
    /// By vertex.
    pub uvs: Vec<Vec2>,
    /// How many of [`Skin::weights`] each vertex has.
    pub influences: usize,
    /// For each vertex in turn: indices into [`Skin::bones`], with weights that sum to 1.
    pub weights: Vec<(u16, f32)>,
    /// A joint, and the matrix from where vertices were bound into its space. A joint may be here more than once.
    pub bones: Vec<(usize, Affine3A)>,
    /// Anticlockwise from outside.
    pub triangles: Vec<[u32; 3]>,
    /// Every triangle is in one.
    pub parts: Vec<Part>,
}

/// Triangles of one material.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Part {
    /// What it is called, such as `shirt`.
    pub name: String,
    /// Its triangles.
    pub triangles: Range<usize>,
    /// Linear red, green and blue, from 0 to 1.
    pub colour: [f32; 3],
}

impl Skin {
    /// Each vertex's position and normal, for joints that [`crate::Skeleton::place`] has placed.
    pub fn deform(&self, placed: &[Affine3A]) -> impl Iterator<Item = (Vec3, Vec3)> {
        let bones: Vec<Affine3A> = self.bones.iter().map(|&(joint, bind)| placed[joint] * bind).collect();
        let vertices = self.positions.iter().zip(&self.normals);
        vertices.zip(self.weights.chunks(self.influences.max(1))).map(
            move |((&position, &normal), weights)| {
                let (mut moved, mut turned) = (Vec3::ZERO, Vec3::ZERO);
                for &(bone, weight) in weights.iter().filter(|(_, weight)| *weight > 0.0) {
                    moved += bones[usize::from(bone)].transform_point3(position) * weight;
                    turned += bones[usize::from(bone)].transform_vector3(normal) * weight;
                }
                (moved, turned.normalize_or(normal))
            },
        )
    }
}
