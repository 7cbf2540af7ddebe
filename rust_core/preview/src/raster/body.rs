//! A posed mesh with its materials, ready to be drawn.

use crowdsim_character::Skin;
use glam::{Vec3, Vec4};

use super::shader::Shader;

pub struct Body<'a> {
    pub skin: &'a Skin,
    /// By vertex, relative to the camera's target. The fourth number is not used.
    pub points: &'a [[f32; 4]],
    /// By vertex.
    pub normals: &'a [[f32; 3]],
    /// By part.
    pub shaders: &'a [Shader],
    /// If so, its far side is never seen.
    pub is_closed: bool,
}

impl Body<'_> {
    /// Each vertex's position.
    pub fn positions(&self) -> impl Iterator<Item = Vec3> {
        self.points.iter().map(|point| Vec3::from_slice(point))
    }

    /// Each part's shader and triangles, which are anticlockwise from outside.
    pub fn parts(&self) -> impl Iterator<Item = (&Shader, &[[u32; 3]])> {
        self.shaders
            .iter()
            .zip(self.skin.parts.iter().map(|part| &self.skin.triangles[part.triangles.clone()]))
    }

    pub fn corners(&self, [a, b, c]: [u32; 3]) -> [Vec3; 3] {
        let at = |vertex: u32| Vec3::from_slice(&self.points[vertex as usize]);
        [at(a), at(b), at(c)]
    }

    /// The lowest and the highest corner of a box that holds it.
    pub fn bounds(&self) -> [Vec3; 2] {
        let (mut low, mut high) = (Vec4::MAX, Vec4::MIN);
        for &point in self.points {
            (low, high) = (low.min(point.into()), high.max(point.into()));
        }
        [low.truncate(), high.truncate()]
    }
}
