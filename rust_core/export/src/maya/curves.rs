//! Motion as animation curves.

use std::io;

use crowdsim_shot::Lens;
use glam::DVec3;

use super::euler::EulerFilter;
use super::keys::without_flat_keys;
use super::script::{CENTIMETRES, Node, Script};
use crate::source::ExportSource;
use crate::tracks::{Track, joints_from_root};

/// Maya's numbers for a rotate order and for tangents.
const ZXY: f64 = 2.0;
const LINEAR: f64 = 2.0;
const STEP: f64 = 5.0;
/// Decimal places of centimetres, degrees and scales.
const PLACES: [usize; 3] = [3, 3, 6];
/// Millimetres. Maya gives a film back in inches.
const INCH: f64 = 25.4;

/// An attribute such as `tx`, and its frames and values.
type Channel = (String, Vec<[f64; 2]>);

/// By agent: the filters of its root and its joints, after the frames of the cache that come before the export's. A
/// chunk then counts the same whole turns as an export of the whole cache.
pub fn filters(source: &mut ExportSource, skinned: bool) -> io::Result<Vec<(EulerFilter, Vec<EulerFilter>)>> {
    let (animator, [before, _], mut joints) = (source.animator.clone(), source.other_frames(), Vec::new());
    let mut filters = vec![(EulerFilter::ROOT, Vec::new()); source.population.agents()];
    source.play(&before, source.animator.window(), skinned, |frame, poses| {
        for (id, (root, others)) in filters.iter_mut().enumerate() {
            root.degrees(frame.agents[id].rotation());
            if skinned && poses[id].present {
                joints_from_root(&frame.agents[id], &poses[id], animator.variant(id).skeleton(), &mut joints);
                others.resize(joints.len(), EulerFilter::JOINT);
                for (filter, joint) in others.iter_mut().zip(&joints) {
                    filter.degrees(joint.rotation);
                }
            }
        }
        Ok(())
    })?;
    Ok(filters)
}

/// Keys the transform that was last created.
pub fn root(script: &mut Script, node: &Node, track: &Track, origin: DVec3, mut filter: EulerFilter) {
    script.set("ro", &[ZXY]);
    let frames = || track.root.iter().map(|key| key.0);
    let positions = track.root.iter().map(|key| (origin + key.1.as_dvec3()) * CENTIMETRES);
    let angles = track.root.iter().map(|key| filter.degrees(key.2)).map(|[z, x, y]| DVec3::new(x, y, z));
    let shown = track.shown.iter().map(|&(frame, shown)| [frame, f64::from(shown)]).collect();
    let channels = [axes('t', frames().zip(positions)), axes('r', frames().zip(angles))];
    key(script, node, channels.into_iter().flatten().chain([("v".into(), shown)]));
}

/// Keys the joint that was last created.
pub fn joint(
    script: &mut Script,
    node: &Node,
    track: &Track,
    index: usize,
    frames: &[i64],
    mut filter: EulerFilter,
) {
    let (frames, poses) = (|| frames.iter().map(|&frame| frame as f64), || track.joint(index));
    let channels = [
        axes('t', frames().zip(poses().map(|it| it.translation.as_dvec3() * CENTIMETRES))),
        axes('r', frames().zip(poses().map(|it| filter.degrees(it.rotation).into()))),
        axes('s', frames().zip(poses().map(|it| it.scale.as_dvec3()))),
    ];
    key(script, node, channels.into_iter().flatten());
}

/// Keys the camera shape that was last created.
pub fn lens(script: &mut Script, node: &Node, lenses: &[Lens], frames: &[i64]) {
    let channel = |name: &str, value: fn(&Lens) -> f32, unit: f64| {
        let keys =
            frames.iter().zip(lenses).map(|(&frame, lens)| [frame as f64, f64::from(value(lens)) / unit]);
        (name.to_owned(), keys.collect())
    };
    let channels = [
        channel("fl", |lens| lens.focal_length, 1.0),
        channel("hfa", |lens| lens.film.x, INCH),
        channel("vfa", |lens| lens.film.y, INCH),
    ];
    key(script, node, channels.into_iter());
}

fn axes(letter: char, keys: impl Iterator<Item = (f64, DVec3)>) -> [Channel; 3] {
    let keys: Vec<_> = keys.collect();
    [0, 1, 2].map(|axis| {
        (
            format!("{letter}{}", ['x', 'y', 'z'][axis]),
            keys.iter().map(|(frame, value)| [*frame, value[axis]]).collect(),
        )
    })
}

/// Sets the channels that never change, and gives the others curves.
fn key(script: &mut Script, node: &Node, channels: impl Iterator<Item = Channel>) {
    let mut curves = Vec::new();
    for (attribute, mut keys) in channels {
        let (kind, places, default) = match attribute.as_bytes() {
            [b't', _] => ("animCurveTL", PLACES[0], Some(0.0)),
            [b'r', _] => ("animCurveTA", PLACES[1], Some(0.0)),
            [b's', _] | [b'v'] => ("animCurveTU", PLACES[2], Some(1.0)),
            _ => ("animCurveTU", PLACES[2], None),
        };
        let scale = f64::from(10_u32.pow(places as u32));
        keys.iter_mut()
            .for_each(|key| *key = [key[0] * script.frame_scale, (key[1] * scale).round() / scale]);
        let kept = without_flat_keys(&keys);
        if !kept.is_empty() {
            curves.push((attribute, kind, kept));
        } else if Some(keys[0][1]) != default {
            script.set(&attribute, &[keys[0][1]]);
        }
    }
    for (attribute, kind, keys) in curves {
        let curve = script.create(kind, &format!("{attribute}_{}", node.name), None);
        script.set("tan", &[LINEAR]);
        script.set("wgt", &[0.0]);
        script.set_all("ktv", "", &keys, 6);
        if attribute == "v" {
            script.set_all("kot", "", &vec![[STEP]; keys.len()], 0);
        }
        script.connect((&curve, "o"), (node, &attribute));
    }
}
