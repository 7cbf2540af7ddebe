//! The `crowdGroup` node: one group's settings and place, packed into a string for the solver.

use std::collections::BTreeMap;

use crowdsim_sim::SceneError;
use crowdsim_sim::scene::{Group, Section, Value};
use glam::{DMat4, DVec3};

use crate::Result;
use crate::attribute::Read;
use crate::ffi::{Attribute, Datum, Form, Output};
use crate::settings::{Slot, read_section, slots};
use crate::space::Space;

pub const TYPE: &str = "crowdGroup";
pub const PLACEMENT: &str = "placement";
pub const CURVE: &str = "pathCurve";
pub const OUTPUT: &str = "outGroup";

/// A curve whose ends are within this many metres is closed.
const SAME_POINT: f64 = 1e-6;

/// ASCII's separators of records and of their fields, which no valid setting holds.
const RECORD: char = '\u{1e}';
const FIELD: char = '\u{1f}';

fn inputs() -> impl Iterator<Item = Attribute> {
    slots(Group::TABLE)
        .flat_map(Slot::attributes)
        .chain([Attribute::new(PLACEMENT, Form::Matrix), Attribute::new(CURVE, Form::Curve)])
}

pub fn attributes() -> Vec<Attribute> {
    inputs().map(|input| input.affecting([OUTPUT])).chain([Attribute::output(OUTPUT, Form::Text)]).collect()
}

/// Packs the values as they are: only the solver knows the up axis and scale that give them meaning.
pub fn compute(read: &Read) -> Result<Output> {
    let mut text = String::new();
    for input in inputs() {
        let datum = read(&input.name)?;
        let numbers: Vec<String> = datum.numbers.iter().map(f64::to_string).collect();
        let words = datum.text().replace([RECORD, FIELD], " ");
        text += &format!("{}{FIELD}{}{FIELD}{words}{RECORD}", input.name, numbers.join(" "));
    }
    Ok(Output { text, ..Output::default() })
}

/// The group that [`compute`] packed.
pub fn unpack(packed: &str, space: Space) -> Result<Section> {
    fn record(record: &str) -> Option<(&str, Datum)> {
        let mut fields = record.split(FIELD);
        let name = fields.next()?;
        let numbers =
            fields.next()?.split_whitespace().map(|word| word.parse().ok()).collect::<Option<_>>()?;
        Some((name, Datum { numbers, ..Datum::of_text(fields.next()?) }))
    }
    let values: BTreeMap<&str, Datum> = packed.split(RECORD).filter_map(record).collect();
    let read =
        |name: &str| values.get(name).cloned().ok_or(format!("inGroups takes only a {TYPE}'s {OUTPUT}"));
    let mut group = read_section(Group::TABLE, &read, space)?;
    let (at, turn) = space.placement(&DMat4::from_cols_slice(&read(PLACEMENT)?.numbers));
    if at != DVec3::ZERO {
        group.set("at", at.to_array()).map_err(|error| error.message)?;
    }
    if turn != 0.0 {
        let facing = if let Some(Value::Number(facing)) = group.given("facing") { *facing } else { 0.0 };
        group.set("facing", (facing + turn) % 360.0).map_err(|error| error.message)?;
    }
    follow_curve(&mut group, &read(CURVE)?.numbers, space).map_err(|error| error.message)?;
    Ok(group)
}

/// Points along a connected curve take the place of the group's `path`, and of a route planned on the fly.
fn follow_curve(group: &mut Section, numbers: &[f64], space: Space) -> std::result::Result<(), SceneError> {
    let mut points: Vec<DVec3> =
        numbers.chunks_exact(3).map(|point| space.to_scene(DVec3::from_slice(point))).collect();
    let [first, .., last] = points[..] else { return Ok(()) };
    if first.distance(last) < SAME_POINT {
        points.pop();
        group.set("path_loop", true)?;
    }
    group.unset("planner");
    group.set("path", Value::List(points.iter().map(|point| point.to_array().into()).collect()))
}
