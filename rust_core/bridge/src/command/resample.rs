//! `-resample`: reading a solver's animated inputs at every frame.

use std::collections::BTreeMap;

use super::cached;
use super::mel::{Mel, literal, plug};
use super::upstream::{Upstream, sources};
use crate::samples::{ATTRIBUTE, Sampled, Samples};
use crate::solver::{self, CONNECTED_GROUND, GROUPS, MATRICES, THINGS};
use crate::timing::settled_frame;
use crate::{Result, group};

/// Over an hour of film.
const MOST_SAMPLES: f64 = 100_000.0;

/// An element of one of the solver's arrays that time may reach, and its last sample.
struct Animated {
    array: &'static str,
    index: u32,
    last: u32,
}

pub fn all(mel: &Mel) -> Result<()> {
    let solvers = mel.texts(&format!("ls -type {}", solver::TYPE))?;
    solvers.iter().try_for_each(|solver| resample(mel, solver))?;
    solvers.iter().for_each(|solver| mel.reread(solver));
    cached::reload(mel)
}

/// Samples from `startTime` to `endTime`, or to an input's last key if that is later. Writes only what is new.
pub fn resample(mel: &Mel, solver: &str) -> Result<()> {
    let get = |attribute| mel.number(&format!("getAttr {}", plug(solver, attribute)));
    let (start, end, rate) = (get("startTime")?, get("endTime")?, mel.maya.frame_rate());
    let (mut upstream, mut animated) = (Upstream::default(), Vec::new());
    for array in [GROUPS, MATRICES, THINGS] {
        for (index, node) in mel.connected(solver, array)? {
            // What else is connected to a mesh does not move it.
            let mover = if array == MATRICES { mel.parent(&node)?.unwrap_or(node) } else { node };
            if let Some(key) = upstream.last_key(mel, vec![mover])? {
                let last = settled_frame(key.max(end) - start).ceil().clamp(0.0, MOST_SAMPLES) as u32;
                animated.push(Animated { array, index: index as u32, last });
            }
        }
    }
    let (inputs, notes) = (sample(mel, solver, start, &animated)?, notes(mel, solver, &mut upstream)?);
    let samples = Samples { start: start / rate, rate, inputs, notes };
    let stored = Samples::from_text(&mel.get_text(solver, ATTRIBUTE));
    match stored {
        Ok(stored) if stored.agree(&samples) => Ok(()),
        // With other changes they are part of the undo step. Alone they are no edit of the user's.
        _ if mel.has_changed() => mel.set_text(solver, ATTRIBUTE, &samples.to_text()),
        _ => mel.store(solver, ATTRIBUTE, &samples.to_text()),
    }
}

/// The inputs that do change.
fn sample(mel: &Mel, solver: &str, start: f64, animated: &[Animated]) -> Result<Vec<Sampled>> {
    let mut inputs: BTreeMap<(u32, String), Sampled> = BTreeMap::new();
    let count = animated.iter().map(|input| input.last + 1).max().unwrap_or(0);
    for sample in 0..count {
        mel.proceed(sample as usize, count as usize)?;
        for &Animated { array, index, .. } in animated.iter().filter(|input| sample <= input.last) {
            let time = literal(settled_frame(start + f64::from(sample)));
            let ask = format!("getAttr -time {time} {}", plug(solver, &format!("{array}[{index}]")));
            let values: Vec<(String, Vec<f64>)> = match array {
                MATRICES | THINGS => vec![(array.into(), mel.numbers(&ask)?)],
                _ => group::records(&mel.text(&ask)?)
                    .into_iter()
                    .map(|(name, it)| (name, it.numbers))
                    .collect(),
            };
            for (name, numbers) in values {
                let input = inputs.entry((index, name)).or_insert_with_key(|key| Sampled::new(index, &key.1));
                input.add(sample, numbers);
            }
        }
    }
    Ok(inputs.into_values().filter(|input| input.changes.len() > 1).collect())
}

/// The solver's own settings and its ground hold for a whole shot.
fn notes(mel: &Mel, solver: &str, upstream: &mut Upstream) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    for name in solver::settings().map(|input| input.name).chain([CONNECTED_GROUND.into()]) {
        if upstream.last_key(mel, sources(mel, &format!("{solver}.{name}"))?)?.is_some() {
            notes.push(format!(
                "{name} is animated, and each new value simulates the shot again: remove its keys"
            ));
        }
    }
    Ok(notes)
}
