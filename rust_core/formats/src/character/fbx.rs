//! FBX rigs, through ufbx.

use std::collections::BTreeMap;

use crowdsim_character::{Character, Transform};
use glam::{Affine3A, DQuat, DVec3, Vec2, Vec3};

use super::draft::{Draft, Node, Take};
use super::limit_mesh;
use super::pieces::{GREY, Piece};
use crate::error::Parsed;
use crate::mesh::fbx::{matrix, options};

pub(super) fn parse(bytes: &[u8]) -> Parsed<Character> {
    let options = ufbx::LoadOpts {
        ignore_animation: false,
        // Maya's joints do not inherit scale, which a plain hierarchy must make up for.
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        generate_missing_normals: true,
        node_depth_limit: 1000,
        ..options(ufbx::FileFormat::Fbx)
    };
    let scene = ufbx::load_memory(bytes, options)
        .map_err(|e| format!("cannot be read as FBX ({}); export it again", &*e.description))?;
    let drag = Drag::of(&scene);
    let local = |node: &ufbx::Node, of: &dyn Fn(&ufbx::Node) -> ufbx::Transform| match &drag {
        Some(drag) if drag.top == node.element.typed_id => {
            transform(&of(drag.mesh)).then(&drag.unbind).then(&transform(&of(node)))
        }
        _ => transform(&of(node)),
    };
    // ufbx lists parents first, and a node's `typed_id` is its place in the list.
    let node = |node: &ufbx::Ref<ufbx::Node>| Node {
        name: node.element.name.to_string(),
        parent: node.parent.as_ref().map(|parent| parent.element.typed_id as usize),
        rest: local(node, &|node| node.local_transform),
        is_joint: node.bone.is_some(),
    };
    let (mut pieces, mut size) = (Vec::new(), (0, 0));
    for node in scene.nodes.iter().filter(|node| node.visible) {
        let Some(mesh) = node.mesh.as_ref().filter(|mesh| mesh.num_triangles > 0) else { continue };
        limit_mesh(size.0 + mesh.num_vertices, size.1 + mesh.num_triangles)?;
        let piece = piece(node, mesh);
        size = (size.0 + piece.positions.len(), size.1 + piece.triangles.len());
        limit_mesh(size.0, size.1)?;
        pieces.push(piece);
    }
    let fps =
        Some(scene.settings.frames_per_second).filter(|fps| (1.0..=240.0).contains(fps)).unwrap_or(30.0);
    // A take from frame 1 keeps the times of its timeline, as it would in glTF.
    let start = |stack: &ufbx::AnimStack| {
        if (0.0..1.5).contains(&(stack.time_begin * fps)) { 0.0 } else { stack.time_begin }
    };
    let take = |stack: &ufbx::Ref<ufbx::AnimStack>| {
        let duration = (stack.time_end - start(stack)).max(0.0);
        let intervals = (duration * fps).round() * (48.0 / fps).ceil();
        Take { name: stack.element.name.to_string(), duration, intervals: intervals as usize }
    };
    let sample = |take: usize, node: usize, time: f64| {
        let stack = &scene.anim_stacks[take];
        local(&scene.nodes[node], &|node| node.evaluate_transform(&stack.anim, start(stack) + time))
    };
    let (nodes, takes) =
        (scene.nodes.iter().map(node).collect(), scene.anim_stacks.iter().map(take).collect());
    Draft { nodes, pieces, takes, sample: &sample }.finish()
}

/// In Maya, a skinned mesh whose own transform is keyed moves by that as well as by its joints. Where it is the only
/// skin, moving its skeleton comes to the same.
struct Drag<'a> {
    mesh: &'a ufbx::Node,
    /// The inverse of the mesh's transform when it was bound.
    unbind: Transform,
    /// The id of the node beside the mesh from which the joints hang.
    top: u32,
}

impl<'a> Drag<'a> {
    fn of(scene: &'a ufbx::Scene) -> Option<Self> {
        let is_maya = scene.metadata.original_application.name.contains("Maya");
        let skin = scene.skin_deformers.first().filter(|_| scene.skin_deformers.len() == 1)?;
        let is_skinned =
            |node: &&ufbx::Node| node.mesh.as_ref().is_some_and(|mesh| !mesh.skin_deformers.is_empty());
        let mesh = scene.nodes.iter().map(|node| &**node).find(is_skinned)?;
        let mut keyed = scene.anim_layers.iter().flat_map(|layer| &layer.anim_props);
        let is_keyed = keyed.any(|keys| keys.element.element_id == mesh.element.element_id);
        let (cluster, parent) = (skin.clusters.first()?, mesh.parent.as_ref()?);
        let mut lineage = std::iter::successors(cluster.bone_node.as_deref(), |node| node.parent.as_deref());
        let id = |node: &ufbx::Node| node.element.typed_id;
        let top = id(lineage.find(|node| node.parent.as_deref().map(id) == Some(id(parent)))?);
        let bound = matrix(&cluster.bind_to_world) * matrix(&cluster.mesh_node_to_bone);
        let (scale, rotation, translation) =
            (bound.inverse() * matrix(&parent.node_to_world)).as_mat4().to_scale_rotation_translation();
        (is_maya && is_keyed && top != id(mesh)).then_some(Self {
            mesh,
            unbind: Transform { translation, rotation, scale },
            top,
        })
    }
}

fn vector(v: ufbx::Vec3) -> Vec3 {
    DVec3::new(v.x, v.y, v.z).as_vec3()
}

fn transform(ufbx::Transform { translation, rotation: q, scale }: &ufbx::Transform) -> Transform {
    let rotation = DQuat::from_xyzw(q.x, q.y, q.z, q.w).as_quat();
    Transform { translation: vector(*translation), rotation, scale: vector(*scale) }
}

fn piece(node: &ufbx::Node, mesh: &ufbx::Mesh) -> Piece {
    let bone = |node: &ufbx::Node, bind| {
        (node.element.typed_id as usize, Affine3A::from_mat4(matrix(bind).as_mat4()))
    };
    let skin = mesh.skin_deformers.iter().next();
    let clusters = skin.iter().flat_map(|skin| &skin.clusters);
    let mut piece = Piece { name: node.element.name.to_string(), ..Piece::default() };
    piece.bones =
        clusters.map(|c| bone(c.bone_node.as_deref().unwrap_or(node), &c.geometry_to_bone)).collect();
    piece.bones.push(bone(node, &node.geometry_to_node));

    // A vertex is split where its normal or its UV differs, and the vertices keep the file's order.
    let corner = |index: usize| {
        let uv = if mesh.vertex_uv.exists { mesh.vertex_uv[index] } else { ufbx::Vec2::default() };
        let normal = if mesh.vertex_normal.exists { vector(mesh.vertex_normal[index]) } else { Vec3::Y };
        (
            mesh.vertex_indices[index],
            [normal.x, normal.y, normal.z, uv.x as f32, 1.0 - uv.y as f32].map(f32::to_bits),
        )
    };
    let mut places: BTreeMap<_, u32> = (0..mesh.num_indices).map(|index| (corner(index), 0)).collect();
    for (&(vertex, bits), place) in &mut places {
        let [x, y, z, u, v] = bits.map(f32::from_bits);
        *place = piece.positions.len() as u32;
        piece.positions.push(vector(mesh.vertices[vertex as usize]));
        piece.normals.push(Vec3::new(x, y, z));
        piece.uvs.push(Vec2::new(u, v));
        let given = skin.and_then(|skin| {
            let range = skin.vertices.get(vertex as usize)?;
            skin.weights.get(range.weight_begin as usize..)?.get(..range.num_weights as usize)
        });
        let given = given.into_iter().flatten().map(|w| (w.cluster_index as usize, w.weight as f32));
        let weights: Vec<_> = given.filter(|&(_, weight)| weight > 0.0 && weight.is_finite()).collect();
        piece.weights.push(if weights.is_empty() { vec![(piece.bones.len() - 1, 1.0)] } else { weights });
    }
    let mut scratch = vec![0; mesh.max_face_triangles * 3];
    for (index, &face) in mesh.faces.iter().enumerate().filter(|(_, face)| face.num_indices >= 3) {
        let material = node.materials.get(mesh.face_material.get(index).map_or(0, |&at| at as usize));
        let colour = material.map(|material| &material.pbr.base_color).filter(|map| map.has_value);
        let colour = colour
            .map_or(GREY, |map| [map.value_vec4.x, map.value_vec4.y, map.value_vec4.z].map(|c| c as f32));
        let count = mesh.triangulate_face(&mut scratch, face) as usize;
        let triangles = scratch[..count * 3].as_chunks::<3>().0.iter();
        piece.triangles.extend(triangles.map(|at| (at.map(|index| places[&corner(index as usize)]), colour)));
    }
    piece
}
