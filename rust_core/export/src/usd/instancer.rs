//! Agents as one PointInstancer, whose prototypes are looks in shared poses.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use crowdsim_animate::{Pose, PoseBank};
use glam::{Quat, Vec3};

use super::classes::Classes;
use super::layer::{Layer, Prim, Value};
use super::{materials, meshes, motion, primvars};
use crate::forms::Form;
use crate::looks::{ColourSource, Looks};
use crate::rig::bounds;
use crate::source::ExportSource;

/// The poses of each clip for an agent that is never in the picture.
const UNSEEN_POSES: f32 = 10.0;
/// What changes on each frame.
const CHANGING: [&str; 7] = [
    "point3f[] positions",
    "vector3f[] velocities",
    "quath[] orientations",
    "int[] protoIndices",
    "int64[] invisibleIds",
    "float3[] extent",
    "vector3f[] angularVelocities",
];

/// The looks and poses that the whole cache uses, numbered as they first appear, so that all its chunks agree.
struct Prototypes<'a> {
    looks: &'a Looks,
    forms: &'a [Form],
    bank: PoseBank,
    /// By look and pose.
    numbers: BTreeMap<(usize, usize), usize>,
}

impl Prototypes<'_> {
    fn number(&mut self, id: usize, pose: &Pose) -> usize {
        let (look, next) = (self.looks.of_agent[id], self.numbers.len());
        let (clip, mut phase) = pose.leading;
        if self.forms[id] == Form::Unseen {
            phase = (phase * UNSEEN_POSES).round() / UNSEEN_POSES;
        }
        let pose = self.bank.nearest(self.looks.distinct[look].rig.variant, (clip, phase));
        *self.numbers.entry((look, pose)).or_insert(next)
    }
}

/// Writes the agents `ids` as the prim `name`, and their poses.
pub fn write(
    layer: &mut dyn Layer,
    source: &mut ExportSource,
    classes: &Classes,
    (ids, forms): (&[usize], &[Form]),
    name: &str,
) -> io::Result<()> {
    let bank = PoseBank::new(source.animator.library().clone());
    let mut prototypes = Prototypes { looks: classes.looks, forms, bank, numbers: BTreeMap::new() };
    source.play(&source.all_frames(), source.window_of(ids), false, |_, poses| {
        ids.iter().for_each(|&id| _ = prototypes.number(id, &poses[id]));
        Ok(())
    })?;
    write_poses(layer, &prototypes, classes.scale)?;

    let mut ordered = Vec::from_iter(prototypes.numbers.clone());
    ordered.sort_unstable_by_key(|prototype| prototype.1);
    let names = Vec::from_iter(ordered.iter().map(|((look, pose), _)| format!("look{look}_pose{pose}")));
    let mut instancer = constants(name, source, classes, ids);
    instancer
        .relate("prototypes", names.iter().map(|prototype| format!("/Shot/{name}/Prototypes/{prototype}")));
    layer.open(&instancer)?;
    write_frames(layer, source, &mut prototypes, ids, classes.scale)?;
    // Plain prims: Maya freezes prototypes that are instances themselves.
    layer.open(&Prim::def("Scope", "Prototypes"))?;
    for (((look, pose), _), name) in ordered.into_iter().zip(names) {
        let mut prototype = Prim::def("Mesh", name);
        prototype.inherits = classes.of_look(look);
        prototype.inherits.push(format!("/Shot/Poses/pose{pose}"));
        layer.add(&prototype)?;
    }
    layer.close()?;
    layer.close()
}

/// Writes the samples of each of [`CHANGING`]. `scale` is units to a metre.
fn write_frames(
    layer: &mut dyn Layer,
    source: &mut ExportSource,
    prototypes: &mut Prototypes,
    ids: &[usize],
    scale: f32,
) -> io::Result<()> {
    let streams =
        CHANGING.into_iter().map(|name| layer.start_stream(name)).collect::<io::Result<Vec<_>>>()?;
    let (fps, frames) = (source.fps as f32, source.frames.clone());
    // Room for a spear, or for a body that lies flat.
    let margin = 2.0 * source.animator.variants().iter().map(|variant| variant.size()).fold(0.0, f32::max);
    // A frame's turn is the one that leads to the next frame, so it is written a frame late.
    let (mut last, mut turns) = (None::<(f64, Vec<Option<Quat>>)>, vec![Vec3::ZERO; ids.len()]);
    source.play(&frames, source.window_of(ids), false, |frame, poses| {
        let own = || ids.iter().map(|&id| &poses[id]);
        let [low, high] = bounds(own().map(|pose| pose.position));
        let values = [
            Value::vectors(own().map(|pose| pose.position * scale)),
            Value::vectors(ids.iter().map(|&id| frame.agents[id].velocity * scale)),
            Value::numbers(own().flat_map(|pose| pose.rotation.to_array())),
            Value::indices(ids.iter().map(|&id| prototypes.number(id, &poses[id]))),
            Value::indices(ids.iter().copied().filter(|&id| !poses[id].present)),
            Value::vectors([(low - margin) * scale, (high + margin) * scale]),
        ];
        streams
            .iter()
            .zip(&values)
            .try_for_each(|(&stream, value)| layer.stream(stream, frame.number, value))?;
        let now: Vec<_> = own().map(|pose| pose.present.then_some(pose.rotation)).collect();
        if let Some((then, before)) = last.take() {
            let rate = fps / (frame.number - then) as f32;
            for ((turn, from), to) in turns.iter_mut().zip(before).zip(&now) {
                *turn = from.zip(*to).map_or(Vec3::ZERO, |(from, to)| degrees_between(from, to) * rate);
            }
            layer.stream(streams[6], then, &Value::vectors(turns.iter().copied()))?;
        }
        last = Some((frame.number, now));
        Ok(())
    })?;
    layer.stream(streams[6], frames[frames.len() - 1] as f64, &Value::vectors(turns))
}

/// The axis of the shortest turn from one rotation to another, times its angle.
fn degrees_between(from: Quat, to: Quat) -> Vec3 {
    let turn = to * from.inverse();
    (if turn.w < 0.0 { -turn } else { turn }).to_scaled_axis().map(f32::to_degrees)
}

/// The points and normals of each pose, which the looks of one variant share.
fn write_poses(layer: &mut dyn Layer, prototypes: &Prototypes, scale: f32) -> io::Result<()> {
    let looks = prototypes.looks;
    let used =
        BTreeSet::from_iter(prototypes.numbers.keys().map(|&(look, pose)| (pose, looks.distinct[look].rig)));
    let mut points = BTreeMap::new();
    layer.open(&Prim::class("Poses"))?;
    for (number, key) in used {
        let (rig, mut prim) = (&looks.rigs[&key], Prim::def("", format!("pose{number}")));
        let vertices = Vec::from_iter(rig.skin.deform(&rig.place(&prototypes.bank.pose(number).joints)));
        let points: &Vec<usize> = points.entry(key).or_insert_with(|| rig.skin.welded().0);
        meshes::points(&mut prim, points.iter().map(|&vertex| vertices[vertex].0), scale);
        meshes::indexed_normals(&mut prim, vertices.iter().map(|vertex| vertex.1));
        layer.add(&prim)?;
    }
    layer.close()
}

/// What the instancer holds for the whole shot.
fn constants(name: &str, source: &ExportSource, classes: &Classes, ids: &[usize]) -> Prim {
    let (mut prim, looks) = (Prim::def("PointInstancer", name), classes.looks);
    prim.set(
        "double3 xformOp:translate",
        Value::numbers((source.origin * f64::from(classes.scale)).to_array()),
    );
    motion::order(&mut prim, &["translate"]);
    prim.set("int64[] ids", Value::indices(ids.iter().copied()));
    prim.set("float3[] scales", Value::vectors(ids.iter().map(|_| Vec3::ONE)));
    primvars::add_names(&mut prim, source);
    primvars::add_to_instancer(&mut prim, source, ids);
    for (index, shader) in
        looks.shaders.iter().enumerate().filter(|it| it.1.colour_source == ColourSource::Instance)
    {
        let colour = |&id: &usize| match looks.of(id).0.materials.iter().any(|it| it.0 == index) {
            true => source.animator.look(id).colour(&shader.material),
            false => [0.0; 3],
        };
        let name = format!("color3f[] primvars:{}", materials::instance_primvar(shader));
        prim.set(name, Value::numbers(ids.iter().flat_map(colour))).interpolation("vertex");
    }
    prim
}
