//! A skeleton and its clips in ozz's archive format, since the crate reads archives but cannot build them.
//!
//! Keys are thinned as ozz's tools thin them by default, so that ozz decodes no more keys than it would in production.

use std::f32::consts::{FRAC_1_SQRT_2, SQRT_2};

use crowdsim_character::{Clip, Skeleton, Transform};
use glam::{Quat, Vec3};
use ozz_animation_rs::{Animation, Archive};

use crate::race::Failure;

/// Metres: the error that thinning one track may cause, and how far beyond the furthest joint that is measured.
const TOLERANCE: f32 = 0.001;
const SKIN: f32 = 0.1;
/// ozz packs this many joints together.
const PACKED: usize = 4;

/// The index of a pose, and the packed value in it.
type Key = (usize, [u16; 3]);

pub fn skeleton(skeleton: &Skeleton) -> Result<ozz_animation_rs::Skeleton, Failure> {
    let (joints, mut bytes) = (&skeleton.joints, header("ozz-skeleton", 2));
    let names = Vec::from_iter(joints.iter().flat_map(|joint| joint.name.bytes().chain([0])));
    bytes.extend([joints.len(), names.len()].into_iter().flat_map(count));
    bytes.extend(names);
    bytes.extend(joints.iter().flat_map(|joint| joint.parent.map_or(-1, |it| it as i16).to_le_bytes()));
    for four in padded(&skeleton.rest()).chunks(PACKED) {
        let numbers = |it: &Transform| {
            [&it.translation.to_array()[..], &it.rotation.to_array(), &it.scale.to_array()].concat()
        };
        bytes.extend((0..10).flat_map(|at| four.iter().flat_map(move |it| numbers(it)[at].to_le_bytes())));
    }
    Ok(ozz_animation_rs::Skeleton::from_archive(&mut Archive::from_vec(bytes)?)?)
}

pub fn animation(skeleton: &Skeleton, clip: &Clip) -> Result<Animation, Failure> {
    let poses = Vec::from_iter(clip.poses.iter().map(|pose| padded(pose)));
    assert!((2..=255).contains(&poses.len()), "a key's time is written as one byte");
    let (rest, mut channels) = (skeleton.globals(&skeleton.rest()), [const { Vec::new() }; 3]);
    for joint in 0..poses[0].len() {
        let below = (0..rest.len()).filter(|&it| skeleton.ancestors(it).any(|above| above == joint));
        let lever =
            SKIN + below.map(|it| rest[it].translation.distance(rest[joint].translation)).fold(0.0, f32::max);
        let mut track = Vec::from_iter(poses.iter().map(|pose| pose[joint]));
        // ozz interpolates rotations without looking at their signs.
        for key in 1..track.len() {
            let sign = track[key].rotation.dot(track[key - 1].rotation).signum();
            track[key].rotation *= sign;
        }
        let turn = |a: Quat, b: Quat| 2.0 * lever * (a - b).length();
        channels[0].push(thinned(
            &track,
            |a, b| a.translation.distance(b.translation),
            |it| halves(it.translation),
        ));
        channels[1].push(thinned(
            &track,
            |a, b| turn(a.rotation, b.rotation),
            |it| smallest_three(it.rotation),
        ));
        channels[2].push(thinned(&track, |a, b| lever * a.scale.distance(b.scale), |it| halves(it.scale)));
    }

    let mut bytes = header("ozz-animation", 7);
    bytes.extend(clip.duration.to_le_bytes());
    // The tracks, the name's length and the times.
    bytes.extend([skeleton.joints.len(), 0, poses.len()].into_iter().flat_map(count));
    bytes.extend(channels.iter().flat_map(|tracks| count(tracks.iter().map(Vec::len).sum())));
    // Playing forward needs no table for seeking.
    bytes.extend([0; 6].into_iter().flat_map(count));
    bytes.extend((0..poses.len()).flat_map(|it| (it as f32 / (poses.len() - 1) as f32).to_le_bytes()));
    channels.iter().for_each(|tracks| write_channel(tracks, &mut bytes));
    Ok(Animation::from_archive(&mut Archive::from_vec(bytes)?)?)
}

/// Keys are in the order in which playing forward needs them, and each says how far back its track's previous key is.
fn write_channel(tracks: &[Vec<Key>], bytes: &mut Vec<u8>) {
    let mut keys = Vec::new();
    for (track, own) in tracks.iter().enumerate() {
        keys.extend((0..own.len()).map(|at| (at.checked_sub(1).map(|it| own[it].0), track, own[at])));
    }
    keys.sort_unstable();
    bytes.extend(keys.iter().map(|&(_, _, (time, _))| time as u8));
    let mut latest = vec![None; tracks.len()];
    for (at, &(_, track, _)) in keys.iter().enumerate() {
        bytes.extend((latest[track].replace(at).map_or(0, |before| at - before) as u16).to_le_bytes());
    }
    // The interval between entries for seeking: the whole clip.
    bytes.extend(1_f32.to_le_bytes());
    bytes.extend(keys.iter().flat_map(|&(_, _, (_, value))| value).flat_map(u16::to_le_bytes));
}

/// The ends of a track, and the keys without which `error` would pass the tolerance.
fn thinned(
    track: &[Transform],
    error: impl Fn(&Transform, &Transform) -> f32,
    pack: impl Fn(&Transform) -> [u16; 3],
) -> Vec<Key> {
    let (mut kept, mut ahead) = (vec![0], vec![track.len() - 1]);
    while let (Some(&from), Some(&to)) = (kept.last(), ahead.last()) {
        let between = |at: usize| track[from].mix(&track[to], (at - from) as f32 / (to - from) as f32);
        let errors = (from + 1..to).map(|at| (error(&between(at), &track[at]), at));
        match errors.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((error, at)) if error > TOLERANCE => ahead.push(at),
            _ => kept.extend(ahead.pop()),
        }
    }
    kept.into_iter().map(|at| (at, pack(&track[at]))).collect()
}

/// The nearest 16-bit floats. Scaling by 2^-112 gives a number the exponent that it has as one of those.
fn halves(vector: Vec3) -> [u16; 3] {
    let size = |number: f32| ((libm::ldexpf(number.abs(), -112).to_bits() + (1 << 12)) >> 13) as u16;
    vector.to_array().map(|number| size(number) | u16::from(number < 0.0) << 15)
}

/// From the lowest bit: which component is the largest, its sign, and the other three in 15 bits each.
fn smallest_three(rotation: Quat) -> [u16; 3] {
    let (components, largest) = (rotation.to_array(), glam::Vec4::from(rotation).abs().max_position());
    let mut bits = largest as u64 | u64::from(components[largest] < 0.0) << 2;
    for (place, at) in (0..4).filter(|&at| at != largest).enumerate() {
        let steps = ((components[at] + FRAC_1_SQRT_2) / SQRT_2 * 32767.0).round().clamp(0.0, 32767.0);
        bits |= (steps as u64) << (3 + 15 * place);
    }
    [0, 16, 32].map(|shift| (bits >> shift) as u16)
}

/// It starts with the mark of a little-endian archive.
fn header(tag: &str, version: usize) -> Vec<u8> {
    [1].into_iter().chain(tag.bytes()).chain([0]).chain(count(version)).collect()
}

fn count(number: usize) -> [u8; 4] {
    (number as u32).to_le_bytes()
}

fn padded(pose: &[Transform]) -> Vec<Transform> {
    let mut pose = pose.to_vec();
    pose.resize(pose.len().next_multiple_of(PACKED), Transform::IDENTITY);
    pose
}
