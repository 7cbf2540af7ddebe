//! One agent's body: as fine a mesh as its size in the picture calls for, or else a plain marker.

use std::sync::OnceLock;

use crowdsim_animate::{Look, PackedSkin, Pose, Variant};
use crowdsim_character::body::Detail;
use crowdsim_character::lane_level;
use glam::{Affine3A, Vec3};

use crate::raster::body::Body;
use crate::raster::canvas::{Canvas, Surface};
use crate::raster::shader::{Shader, Tint};
use crate::raster::texture::TextureCache;

/// The pixels that a body must span for the medium level of detail and for the fine one. An imported character's fine
/// mesh is as it was modelled, and is used as soon as a face would show.
pub fn lod_thresholds(look: &Look) -> [f32; 2] {
    if look.is_generated() { [60.0, 200.0] } else { [30.0, 80.0] }
}

/// A variant's skin at each level of detail, packed on first use.
pub type PackedSkins = [OnceLock<PackedSkin>; 3];

/// Draws bodies, and keeps its buffers from one to the next.
pub struct FigureRenderer<'a> {
    pub pose: Pose,
    textures: &'a TextureCache,
    /// By variant.
    skins: &'a [PackedSkins],
    joint_matrices: Vec<Affine3A>,
    points: Vec<[f32; 4]>,
    normals: Vec<[f32; 3]>,
}

impl<'a> FigureRenderer<'a> {
    pub fn new(textures: &'a TextureCache, skins: &'a [PackedSkins]) -> Self {
        let (pose, joint_matrices, points, normals) = Default::default();
        Self { pose, textures, skins, joint_matrices, points, normals }
    }

    /// Draws the pose, which `placement` brings into the picture, where it spans so many pixels.
    pub fn draw(
        &mut self,
        canvas: &mut Canvas,
        (variant, look): (&Variant, &Look),
        placement: Affine3A,
        pixels: f32,
        tint: Tint,
    ) {
        let detail = lod_thresholds(look).iter().filter(|&&least| pixels >= least).count();
        let skin = variant.skin(Detail::ALL[detail]);
        let count = skin.positions.len();
        let packed =
            self.skins[look.variant][detail].get_or_init(|| PackedSkin::new(skin, &Vec::from_iter(0..count)));
        variant.skeleton().local_to_model(&self.pose.joints, &mut self.joint_matrices);
        let bones = Vec::from_iter(
            skin.bones.iter().map(|&(joint, bind)| placement * self.joint_matrices[joint] * bind),
        );
        self.points.resize(count, [0.0; 4]);
        self.normals.resize(count, [0.0; 3]);
        packed.deform(lane_level(), &bones, &mut self.points, &mut self.normals);
        let shaders = Vec::from_iter(
            skin.parts.iter().map(|part| Shader::new(skin.material(part), look, tint, self.textures)),
        );
        let (points, normals) = (&self.points, &self.normals);
        canvas.body(&Body { skin, points, normals, shaders: &shaders, is_closed: look.is_generated() });
    }
}

/// Draws a spindle of a linear colour from one point to another, for an agent too small to make out.
pub fn marker(canvas: &mut Canvas, [from, to]: [Vec3; 2], radius: f32, colour: Vec3) {
    let (across, other) = (to - from).normalize_or(Vec3::Y).any_orthonormal_pair();
    let waist = [across, other * 0.87 - across * 0.5, other * -0.87 - across * 0.5]
        .map(|way| from.lerp(to, 0.65) + way * radius);
    for (side, end) in (0..3).flat_map(|side| [(side, from), (side, to)]) {
        canvas.flat_triangle([waist[side], waist[(side + 1) % 3], end], Surface::Solid(colour));
    }
}
