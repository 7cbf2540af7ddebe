//! Triangle meshes.

use glam::DVec3;

/// A triangle mesh. Vertices are doubles, so a set far from the origin keeps its detail.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// Vertex positions.
    pub vertices: Vec<DVec3>,
    /// Three indices into `vertices` for each triangle.
    pub triangles: Vec<[u32; 3]>,
}
