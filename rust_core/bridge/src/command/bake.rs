//! `-bake`: animation curves in place of a crowd's connections.

use std::collections::BTreeSet;

use crowdsim_sim::limits::MAX_FRAMES;
use glam::{DMat4, DVec3};

use super::keys::{Keys, Measure};
use super::mel::{Mel, plug, quote};
use super::query::run_to;
use crate::ffi::Request;
use crate::shot::Shot;
use crate::timing::settled_frame;
use crate::{Result, outputs};

const TRANSLATE: &str = "outTranslate";
const ROTATE: &str = "outRotate";
const AXES: [char; 3] = ['X', 'Y', 'Z'];

/// One number of an output, and the plug that it drives.
struct Channel {
    output: &'static str,
    id: usize,
    axis: Option<usize>,
    destination: String,
}

/// The tolerance in the scene's metres.
pub fn tolerance(request: &Request) -> Result<f64> {
    match request.all("tolerance").next().map_or(1.0, |flag| flag.number) {
        millimetres if millimetres >= 0.0 && millimetres.is_finite() => Ok(millimetres / 1000.0),
        other => Err(format!("-tolerance cannot be {other}: give millimetres, from 0 up")),
    }
}

/// The whole frames that cover the playback range.
pub fn playback_frames(mel: &Mel) -> Result<Vec<f64>> {
    let end = |flag| mel.number(&format!("playbackOptions -query -{flag}")).map(settled_frame);
    let (first, last) = (end("minTime")?.floor(), end("maxTime")?.ceil());
    if last - first >= MAX_FRAMES as f64 {
        return Err(format!("the playback range has over {MAX_FRAMES} frames: shorten it"));
    }
    Ok((first as i64..=last as i64).map(|frame| frame as f64).collect())
}

pub fn bake(mel: &Mel, node: &str, shot: &Shot, tolerance: f64) -> Result<()> {
    let mut channels = Vec::new();
    for output in [TRANSLATE, ROTATE, "outVisibility", "outMode", "outMatrix"] {
        let flags = "-source false -connections true -plugs true";
        for pair in mel.texts(&format!("listConnections {flags} {}", plug(node, output)))?.chunks_exact(2) {
            channels.extend(take_over(mel, output, &pair[0], &pair[1])?);
        }
    }
    if channels.is_empty() {
        return Err(format!("nothing is attached to {node}: give -attach NODE first"));
    }
    let mut curves: Vec<Keys> = channels.iter().map(|channel| channel.curve(shot, tolerance)).collect();
    let frames = playback_frames(mel)?;
    run_to(mel, shot, frames[0])?;
    let wanted: BTreeSet<&str> = channels.iter().map(|channel| channel.output).collect();
    for (done, &frame) in frames.iter().enumerate() {
        mel.proceed(done, frames.len())?;
        for &name in &wanted {
            let output = outputs::checked(name, shot, shot.timing.seconds_to(frame))?;
            for (channel, curve) in channels.iter().zip(&mut curves).filter(|pair| pair.0.output == name) {
                let (width, axis) = channel.axis.map_or((1, 0), |axis| (3, axis));
                curve.add(
                    frame,
                    *output.numbers.get(channel.id * width + axis).unwrap_or(&output.filler[axis]),
                );
            }
        }
    }
    for (done, (channel, curve)) in channels.iter().zip(curves).enumerate() {
        mel.proceed(done, channels.len())?;
        curve.write(mel, &channel.destination)?;
    }
    Ok(())
}

impl Channel {
    /// The axes share the tolerance. That of angles holds for a point a metre from the pivot.
    fn curve(&self, shot: &Shot, tolerance: f64) -> Keys {
        let wrap = shot.scene.as_ref().ok().and_then(|scene| scene.world.wrap());
        let size = wrap.map_or(DVec3::INFINITY, |size| DVec3::new(size.x, f64::INFINITY, size.y));
        match (self.output, self.axis) {
            (TRANSLATE, Some(axis)) => {
                let jump = shot.space.to_maya(size)[axis].abs() / 2.0;
                Keys::new(Measure::Distance, tolerance * shot.space.metre / 3f64.sqrt(), jump)
            }
            (ROTATE, _) => Keys::new(Measure::Angle, tolerance / 3.0, f64::INFINITY),
            _ => Keys::new(Measure::Stepped, 0.0, 0.0),
        }
    }
}

/// Breaks a connection, and gives the channels that stand for it. One that curves cannot stand for is left.
fn take_over(mel: &Mel, output: &'static str, source: &str, destination: &str) -> Result<Vec<Channel>> {
    let id = source.split(['[', ']']).nth(1).and_then(|id| id.parse().ok());
    let (Some(id), Some((node, path))) = (id, destination.split_once('.')) else {
        return Err(format!("{source} is connected as a whole: connect its elements"));
    };
    let attribute = path.rsplit('.').next().and_then(|last| last.split('[').next()).unwrap_or(path);
    let channel = |output, axis, destination| Channel { output, id, axis, destination };
    let three = |output, plugs: Vec<String>| {
        plugs.into_iter().enumerate().map(move |(axis, plug)| channel(output, Some(axis), plug))
    };
    let channels: Vec<Channel> = match (output, AXES.iter().position(|&axis| source.ends_with(axis))) {
        (TRANSLATE | ROTATE, None) => {
            let ask = format!("attributeQuery -listChildren -node {} {}", quote(node), quote(attribute));
            three(output, mel.texts(&ask)?.iter().map(|child| format!("{destination}.{child}")).collect())
                .collect()
        }
        ("outMatrix", _) if attribute == "offsetParentMatrix" && is_at_rest(mel, node)? => {
            let own = |name| AXES.map(|axis| format!("{node}.{name}{axis}")).into();
            three(TRANSLATE, own("translate")).chain(three(ROTATE, own("rotate"))).collect()
        }
        ("outMatrix", _) => Vec::new(),
        (_, axis) => vec![channel(output, axis, destination.into())],
    };
    if channels.is_empty() {
        mel.warn(&format!(
            "curves cannot drive {destination}, so it stays connected: use Maya's Bake Simulation"
        ))?;
        return Ok(channels);
    }
    mel.apply(&format!("disconnectAttr {} {}", quote(source), quote(destination)))?;
    if output == "outMatrix" {
        let identity: String = DMat4::IDENTITY.to_cols_array().map(|number| format!(" {number}")).concat();
        mel.apply(&format!("setAttr {} -type \"matrix\"{identity}", quote(destination)))?;
        mel.set(node, "rotateOrder", &[0.0])?;
    }
    Ok(channels)
}

/// Whether a transform's own translate and rotate are zero and free, and so can take over from a matrix.
fn is_at_rest(mel: &Mel, node: &str) -> Result<bool> {
    for name in ["translate", "rotate"].into_iter().flat_map(|name| AXES.map(|axis| format!("{name}{axis}")))
    {
        let own = plug(node, &name);
        if mel.holds(&format!("connectionInfo -isDestination {own}"))?
            || mel.number(&format!("getAttr {own}"))? != 0.0
        {
            return Ok(false);
        }
    }
    Ok(true)
}
