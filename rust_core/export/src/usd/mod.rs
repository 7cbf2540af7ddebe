//! A shot as a USD stage. `docs/guides/exports.md` lists its prims.

mod keys;
mod layer;
mod palettes;

mod meshes;
mod motion;
mod primvars;

mod materials;

mod animation;
mod classes;

mod arrows;
mod instancer;
mod set;
mod skeletons;

use std::collections::BTreeSet;
use std::io;

use crowdsim_formats::{AtomicFile, TextureFolder};
use layer::{BinaryLayer, Header, Layer, Prim, TextLayer};

use crate::forms::{self, Form, Tolerance};
use crate::looks::Looks;
use crate::options::{Options, Report, TEXTURES};
use crate::source::ExportSource;
use crate::tracks::Tracks;

/// With more looks than this, as when each agent has its own, flat colours are primvars. There would otherwise be a
/// material for each colour, and an instancer could share no prototype.
const MAX_BOUND_LOOKS: usize = 512;

pub fn write(
    source: &mut ExportSource,
    options: &Options,
    is_binary: bool,
    file: &mut AtomicFile,
) -> io::Result<Report> {
    let needs_camera = options.cull || options.tolerance.is_some() || options.width.is_some();
    if needs_camera && source.camera.is_none() {
        return Err(io::Error::other(
            "tolerance, width and cull need a camera, and the shot has none; give one",
        ));
    }
    // The skeletons play the frames once, and the camera's survey and the instancer each play them twice.
    let style = options.style();
    source.passes = if source.camera.is_some() { 5 } else { 1 + usize::from(!style.skinned) };
    source.passes += usize::from(!source.arrows.is_empty());

    let mut forms = forms::choose(source, options)?;
    source.left_out.range(..forms.len()).for_each(|&id| forms[id] = Form::Culled);
    if forms.iter().any(|form| matches!(form, Form::Reduced(..))) {
        source.widen(keys::STRETCH).map_err(io::Error::other)?;
    }
    let ids = |wanted: fn(Form) -> bool| Vec::from_iter((0..forms.len()).filter(|&id| wanted(forms[id])));
    let (skinned, shared) =
        (ids(Form::is_skinned), ids(|form| matches!(form, Form::Shared(_) | Form::Unseen)));
    let tracks = style.skinned.then(|| Tracks::record_some(source, &skinned, true, file)).transpose()?;

    let distinct = BTreeSet::from_iter((0..forms.len()).map(|id| source.animator.look_index(id)));
    let mut looks = Looks::new(source, |id| forms[id], distinct.len() > MAX_BOUND_LOOKS);
    if distinct.len() > MAX_BOUND_LOOKS {
        palettes::share_nearest(&mut looks, &source.population);
    }

    let (scale, mut folder) = (
        options.units.unwrap_or_default().per_metre(),
        TextureFolder::new(file.path().with_file_name(TEXTURES)),
    );
    let header = Header {
        default_prim: "Shot",
        metres_per_unit: 1.0 / f64::from(scale),
        frames: source.range(),
        fps: source.fps,
    };
    let layer: &mut dyn Layer =
        if is_binary { &mut BinaryLayer::new(file, header)? } else { &mut TextLayer::new(file, header) };
    let mut shot = Prim::def("Xform", "Shot");
    shot.kind = Some("component");
    shot.children.push(set::set(source, &mut looks, scale));
    shot.children.extend(set::camera(source, scale));
    let arrow = (!source.arrows.is_empty()).then(|| arrows::prototype(&mut looks, scale));
    layer.open(&shot)?;
    layer.open(&Prim::def("Scope", "Materials"))?;
    for shader in &looks.shaders {
        layer.add(&materials::material(shader, source.start(), &mut folder)?)?;
    }
    layer.close()?;

    let classes = classes::Classes::new(source, &looks, options, scale);
    classes.write(layer)?;
    if let Some(tracks) = tracks {
        skeletons::write(layer, source, &classes, tracks, &forms, Tolerance::new(options))?;
    }
    if !shared.is_empty() {
        instancer::write(
            layer,
            source,
            &classes,
            (&shared, &forms),
            if style.skinned { "Instances" } else { "Crowd" },
        )?;
    }
    arrow.map_or(Ok(()), |arrow| arrows::write(layer, source, &arrow, scale))?;
    layer.close()?;
    layer.finish()?;
    Ok(Report { agents: forms::describe(&forms), warnings: folder.warnings() })
}
