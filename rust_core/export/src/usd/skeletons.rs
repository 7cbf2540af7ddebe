//! A SkelRoot for each agent, which refers to a shared character and adds its own motion and colours.

use std::io;

use crowdsim_character::Transform;
use crowdsim_formats::AtomicFile;
use glam::Vec3;

use crate::rig::bounds;
use crate::text::{Names, Text};
use crate::tracks::{Track, Tracks};
use crate::{Rig, Shoot};

pub fn write(shoot: &mut Shoot, file: &mut AtomicFile) -> io::Result<()> {
    let (mut tracks, mut text) = (Tracks::record(shoot, file)?, Text::default());
    let rigs: Vec<Rig> = shoot.animator.variants().iter().map(|it| Rig::of(it, shoot.style.detail)).collect();
    let margins: Vec<f32> = rigs.iter().map(margin).collect();
    text.add("class Scope \"Characters\" {\n");
    for (index, rig) in rigs.iter().enumerate() {
        character(&mut text, index, rig);
        text.pour(file)?;
    }
    text.add("}\ndef Xform \"Crowd\" {\n");
    let mut names = Names::default();
    for group in &shoot.cast.groups {
        writeln!(text, "def Xform \"{}\" {{", names.like(&group.name));
        super::labels(&mut text, shoot, group);
        for id in group.ids.clone() {
            let index = shoot.animator.variant_index(id);
            let (rig, track) = (&rigs[index], tracks.read(id, &rigs[index].skeleton)?);
            writeln!(
                text,
                "def SkelRoot \"agent{id}\" (prepend references = </Shot/Characters/character{index}>) {{"
            );
            text.motion(&track, shoot.origin);
            let [low, high] = reach(rig, &track);
            let extent = [low - margins[index], high + margins[index]];
            text.array("float3[] extent", extent, |text, corner| text.tuple(corner.to_array(), 3), "");
            text.add("over \"Body\" {\n");
            text.colours(&shoot.colours(id, &rig.skin));
            text.add("}\nover \"Skeleton\" {\nover \"Motion\" {\n");
            animation(&mut text, &track, &shoot.frames);
            text.add("}\n}\n}\n");
            text.pour(file)?;
        }
        text.add("}\n");
    }
    text.add("}\n");
    text.pour(file)
}

fn character(text: &mut Text, index: usize, Rig { skeleton, skin }: &Rig) {
    let (mut names, mut paths) = (Names::default(), Vec::<String>::new());
    for joint in &skeleton.joints {
        let name = names.like(&joint.name);
        paths.push(joint.parent.map_or(name.clone(), |parent| format!("{}/{name}", paths[parent])));
    }
    let joints = |text: &mut Text| {
        text.array("uniform token[] joints", &paths, |text, path| write!(text, "\"{path}\""), "")
    };
    let home = format!("/Shot/Characters/character{index}");
    writeln!(text, "def SkelRoot \"character{index}\" {{");
    writeln!(text, "def Skeleton \"Skeleton\" (prepend apiSchemas = [\"SkelBindingAPI\"]) {{");
    writeln!(text, "uniform token purpose = \"guide\"\nrel skel:animationSource = <{home}/Skeleton/Motion>");
    joints(text);
    text.array(
        "uniform matrix4d[] bindTransforms",
        &skin.bones,
        |text, bone| text.matrix(bone.1.inverse()),
        "",
    );
    text.array(
        "uniform matrix4d[] restTransforms",
        &skeleton.joints,
        |text, it| text.matrix(it.rest.matrix()),
        "",
    );
    text.add("def SkelAnimation \"Motion\" {\n");
    joints(text);
    text.add(
        "}\n}\ndef Mesh \"Body\" (prepend apiSchemas = [\"SkelBindingAPI\", \"MaterialBindingAPI\"]) {\n",
    );
    write!(text, "rel skel:skeleton = <{home}/Skeleton>\nmatrix4d primvars:skel:geomBindTransform = ");
    text.matrix(glam::Affine3A::IDENTITY);
    text.add("\n");
    let more = format!(" (\nelementSize = {}\ninterpolation = \"vertex\"\n)", skin.influences);
    text.array("int[] primvars:skel:jointIndices", &skin.weights, |text, it| text.number(it.0, 0), &more);
    text.array("float[] primvars:skel:jointWeights", &skin.weights, |text, it| text.number(it.1, 6), &more);
    text.faces(skin);
    text.points(skin, 6);
    text.subsets(skin);
    text.add("}\n}\n");
}

fn animation(text: &mut Text, track: &Track, frames: &[i64]) {
    type Each = fn(&mut Text, &Transform);
    type Same = fn(&Transform, &Transform) -> bool;
    let channels: [(&str, Each, Same); 3] = [
        (
            "float3[] translations",
            |text, it| text.tuple(it.translation.to_array(), 5),
            |a, b| a.translation == b.translation,
        ),
        ("quatf[] rotations", |text, it| text.quaternion(it.rotation, 5), |a, b| a.rotation == b.rotation),
        (
            "half3[] scales",
            |text, it| text.tuple(it.scale.to_array(), 6),
            |a, b| a.scale.abs_diff_eq(b.scale, 1e-6),
        ),
    ];
    for (name, each, same) in channels {
        // A pose that is held, as by the dead, needs only its first frame and its last.
        let differs = |index: usize, other: usize| {
            track
                .poses
                .get(other)
                .is_some_and(|other| !other.iter().zip(&track.poses[index]).all(|(a, b)| same(a, b)))
        };
        let kept = (0..frames.len())
            .filter(|&index| index == 0 || differs(index, index - 1) || differs(index, index + 1));
        let keys = kept.map(|index| (frames[index] as f64, &track.poses[index]));
        text.samples(name, keys, |text, pose| text.list(pose, each));
    }
}

/// The box that an agent's joints stay in.
fn reach(rig: &Rig, track: &Track) -> [Vec3; 2] {
    let mut placed = Vec::new();
    bounds(track.poses.iter().flat_map(|pose| {
        rig.skeleton.place(pose, &mut placed);
        bounds(placed.iter().map(|joint| joint.translation.into()))
    }))
}

/// The furthest that a vertex is from a joint that moves it.
fn margin(rig: &Rig) -> f32 {
    let (placed, skin) = (rig.place(&[]), &rig.skin);
    let weights = skin.positions.iter().zip(skin.weights.chunks(skin.influences));
    let arms = weights.flat_map(|(position, weights)| {
        weights.iter().filter(|it| it.1 > 0.0).map(move |it| (position, it.0))
    });
    let length = |(&position, joint): (&Vec3, u16)| {
        let joint = usize::from(joint);
        placed[joint].transform_vector3(skin.bones[joint].1.transform_point3(position)).length()
    };
    arms.map(length).fold(0.0, f32::max)
}
