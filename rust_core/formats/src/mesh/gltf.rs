//! glTF 2.0, as text or binary. The format is always in metres with Y up.

use std::cell::Cell;
use std::path::Path;

use base64::Engine;
use crowdsim_geometry::Mesh;
use glam::{DMat4, Mat4, Vec3};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::{Mode, Semantic};

use super::{MAX_BYTES, append, check_size};
use crate::error::{Fault, Parsed};
use crate::input::read_bytes;

/// Reads the file's default scene. Buffers kept in other files are looked for in `folder`.
pub(super) fn parse(bytes: &[u8], folder: &Path) -> Parsed<Mesh> {
    guarded(|| read(&open(bytes, folder)?))
}

/// The library trusts some of a file's types and sizes, and panics when they are wrong.
pub(crate) fn guarded<T>(read: impl FnOnce() -> Parsed<T> + std::panic::UnwindSafe) -> Parsed<T> {
    IS_GUARDED.set(true);
    let outcome = std::panic::catch_unwind(read);
    IS_GUARDED.set(false);
    outcome.unwrap_or_else(|_| Err(damaged("its parts do not agree")))
}

thread_local!(static IS_GUARDED: Cell<bool> = const { Cell::new(false) });

/// Keeps this process from printing those panics, each of which becomes an error.
pub fn hush_guarded_panics() {
    let print = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !IS_GUARDED.get() {
            print(panic);
        }
    }));
}

/// A document with its buffers.
pub(crate) struct Contents {
    pub document: gltf::Document,
    buffers: Vec<Vec<u8>>,
}

impl Contents {
    pub fn buffer(&self, buffer: &gltf::Buffer) -> Option<&[u8]> {
        self.buffers.get(buffer.index()).map(Vec::as_slice)
    }
}

pub(crate) fn damaged(cause: impl std::fmt::Display) -> Fault {
    format!("cannot be read as glTF ({cause}); export it again, without mesh compression").into()
}

pub(crate) fn open(bytes: &[u8], folder: &Path) -> Parsed<Contents> {
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    let gltf::Gltf { document, mut blob } =
        gltf::Gltf::from_slice_without_validation(bytes).map_err(damaged)?;
    let document = validated(document.into_json())?;
    let load = |buffer: gltf::Buffer| match buffer.source() {
        gltf::buffer::Source::Bin => blob.take().ok_or_else(|| damaged("its binary part is missing")),
        gltf::buffer::Source::Uri(uri) => read_buffer(uri, folder),
    };
    let buffers = document.buffers().map(load).collect::<Parsed<Vec<_>>>()?;
    Ok(Contents { document, buffers })
}

fn read(file: &Contents) -> Parsed<Mesh> {
    let document = &file.document;
    let scene = document.default_scene().or_else(|| document.scenes().next());
    let mut pending: Vec<_> =
        scene.iter().flat_map(|s| s.nodes()).map(|node| (node, DMat4::IDENTITY)).collect();
    let mut seen = vec![false; document.nodes().len()];
    let (mut parts, mut size) = (Vec::new(), [0_usize; 2]);
    while let Some((node, parent)) = pending.pop() {
        if std::mem::replace(&mut seen[node.index()], true) {
            return Err(damaged("a node has two parents, or is its own ancestor"));
        }
        let to_world = parent * Mat4::from_cols_array_2d(&node.transform().matrix()).as_dmat4();
        for primitive in node.mesh().iter().flat_map(|part| part.primitives()) {
            // A small file can show one mesh very often, so all are counted before any is read.
            let vertices = primitive.get(&Semantic::Positions).map_or(0, |positions| positions.count());
            let corners = primitive.indices().map_or(vertices, |indices| indices.count());
            if primitive.mode() == Mode::Triangles {
                size = [size[0].saturating_add(vertices), size[1].saturating_add(corners / 3)];
                check_size(size[0], size[1])?;
            }
            parts.push((primitive, to_world));
        }
        pending.extend(node.children().map(|child| (child, to_world)));
    }
    let mut mesh = Mesh::default();
    for (primitive, to_world) in parts {
        if let Some((vertices, corners)) = faces(&primitive, file, check_size)? {
            let vertices: Vec<_> = vertices.iter().map(|vertex| vertex.as_dvec3()).collect();
            append(&mut mesh, &vertices, &corners, to_world)?;
        }
    }
    Ok(mesh)
}

/// The library's own checks look up each mesh's accessors without checking that they exist.
fn validated(root: gltf::json::Root) -> Parsed<gltf::Document> {
    let mut used =
        root.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|part| part.attributes.values());
    if used.any(|accessor| accessor.value() >= root.accessors.len()) {
        return Err(damaged("a mesh uses an accessor that is not there"));
    }
    gltf::Document::from_json(root).map_err(damaged)
}

pub(crate) fn read_buffer(uri: &str, folder: &Path) -> Parsed<Vec<u8>> {
    if let Some((_, data)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,")) {
        return base64::engine::general_purpose::STANDARD.decode(data).map_err(damaged);
    }
    let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    read_bytes(&folder.join(&*name), MAX_BYTES).map_err(|error| format!("needs its buffer {error}").into())
}

/// A primitive's vertices and its triangles' corners, if it has any and `fits` passes their counts.
pub(crate) fn faces(
    primitive: &gltf::Primitive,
    file: &Contents,
    fits: impl Fn(usize, usize) -> Parsed<()>,
) -> Parsed<Option<(Vec<Vec3>, Vec<u32>)>> {
    let Some(positions) = primitive.get(&Semantic::Positions) else { return Ok(None) };
    if (positions.data_type(), positions.dimensions()) != (DataType::F32, Dimensions::Vec3) {
        return Err(damaged("its positions are not three floats each"));
    }
    let indices = primitive.indices();
    if indices
        .as_ref()
        .is_some_and(|i| !matches!(i.data_type(), DataType::U8 | DataType::U16 | DataType::U32))
    {
        return Err(damaged("its indices are not unsigned whole numbers"));
    }
    let corner_count = indices.as_ref().map_or(positions.count(), |indices| indices.count());
    if positions.count() == 0 || corner_count == 0 {
        return Ok(None);
    }
    fits(positions.count(), corner_count / 3)?;
    let reader = primitive.reader(|buffer| file.buffer(&buffer));
    let short = || damaged("a buffer is too short");
    let vertices: Vec<_> = reader.read_positions().ok_or_else(short)?.map(Vec3::from).collect();
    let order: Vec<u32> = match indices {
        Some(_) => reader.read_indices().ok_or_else(short)?.into_u32().collect(),
        None => (0..vertices.len() as u32).collect(),
    };
    let runs = order.windows(3);
    let corners = match primitive.mode() {
        Mode::Triangles => order,
        Mode::TriangleStrip => {
            runs.enumerate().flat_map(|(i, run)| [run[0], run[1 + i % 2], run[2 - i % 2]]).collect()
        }
        Mode::TriangleFan => runs.flat_map(|run| [order[0], run[1], run[2]]).collect(),
        Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => return Ok(None),
    };
    Ok(Some((vertices, corners)))
}
