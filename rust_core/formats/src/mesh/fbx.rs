//! FBX and OBJ geometry, through ufbx.

use crowdsim_geometry::Mesh;
use glam::{DMat4, DVec3};

use super::{MAX_BYTES, append, check_size};
use crate::error::Parsed;

pub(super) fn parse(bytes: &[u8], format: ufbx::FileFormat) -> Parsed<Mesh> {
    let scene = ufbx::load_memory(bytes, options(format))
        .map_err(|e| format!("cannot be read as a mesh ({}); export it again", &*e.description))?;
    let parts = || scene.nodes.iter().filter_map(|node| node.mesh.as_ref());
    check_size(parts().map(|it| it.num_vertices).sum(), parts().map(|it| it.num_triangles).sum())?;
    let mut mesh = Mesh::default();
    for node in &scene.nodes {
        let Some(part) = &node.mesh else { continue };
        let vertices: Vec<_> = part.vertices.iter().map(|v| DVec3::new(v.x, v.y, v.z)).collect();
        append(&mut mesh, &vertices, &triangulate(part), matrix(&node.geometry_to_world))?;
    }
    Ok(mesh)
}

pub(crate) fn options(file_format: ufbx::FileFormat) -> ufbx::LoadOpts<'static> {
    // A small damaged file can claim a huge array.
    let bounded = || ufbx::AllocatorOpts { memory_limit: 8 * MAX_BYTES as usize, ..Default::default() };
    let mut options = ufbx::LoadOpts {
        file_format,
        temp_allocator: bounded(),
        result_allocator: bounded(),
        ignore_animation: true,
        ignore_embedded: true,
        index_error_handling: ufbx::IndexErrorHandling::AbortLoading,
        obj_merge_objects: true,
        obj_merge_groups: true,
        ..Default::default()
    };
    if file_format == ufbx::FileFormat::Fbx {
        options.target_axes = ufbx::CoordinateAxes::right_handed_y_up();
        options.target_unit_meters = 1.0;
    }
    options
}

/// Three vertex indices for each triangle of each face, concave faces included.
fn triangulate(part: &ufbx::Mesh) -> Vec<u32> {
    let mut corners = Vec::with_capacity(part.num_triangles * 3);
    let mut scratch = vec![0; part.max_face_triangles * 3];
    for &face in part.faces.iter().filter(|face| face.num_indices >= 3) {
        let count = part.triangulate_face(&mut scratch, face) as usize;
        corners.extend(scratch[..count * 3].iter().map(|&corner| part.vertex_indices[corner as usize]));
    }
    corners
}

pub(crate) fn matrix(m: &ufbx::Matrix) -> DMat4 {
    DMat4::from_cols_array_2d(&[
        [m.m00, m.m10, m.m20, 0.0],
        [m.m01, m.m11, m.m21, 0.0],
        [m.m02, m.m12, m.m22, 0.0],
        [m.m03, m.m13, m.m23, 1.0],
    ])
}
