//! The outputs that change with time.

use crowdsim_sim::{Agent, Frame};
use glam::{DMat4, DVec3};

use crate::ffi::{Attribute, Channel, Form, Output};
use crate::shot::{Live, Shot};
use crate::space::Space;
use crate::{Result, bodies, guides, winding};

const NO_MODE: f64 = -1.0;

pub fn attributes() -> Vec<Attribute> {
    vec![
        Attribute::output("outTranslate", Form::Distance).children("XYZ").array(),
        Attribute::output("outRotate", Form::Angle).children("XYZ").array(),
        Attribute::output("outMatrix", Form::Matrix).array(),
        Attribute::output("outMode", Form::Integer).initially(&[NO_MODE]).array(),
        Attribute::output("outVisibility", Form::Bool).array(),
        Attribute::output("outPoints", Form::Points),
        Attribute::output(bodies::MESH, Form::Mesh),
        Attribute::output(guides::MODES, Form::Points),
        Attribute::output(guides::ROUTES, Form::Mesh),
        Attribute::output(guides::THINGS, Form::Mesh),
        Attribute::output("outStatus", Form::Text),
    ]
}

/// An output at that many seconds after the start. A faulty scene has no agents, and its status says why.
pub fn compute(name: &str, shot: &Shot, seconds: f64) -> Output {
    let output = shot.live().and_then(|live| of_crowd(name, shot, live, live.frame_number(seconds)));
    let filler = match name {
        "outTranslate" | "outRotate" => vec![0.0; 3],
        "outMatrix" => DMat4::IDENTITY.to_cols_array().into(),
        "outMode" => vec![NO_MODE],
        _ => vec![0.0],
    };
    let failed = |fault| Output {
        text: format!("error: {fault}"),
        channels: vec![vectors("position", std::iter::empty())],
        ..Output::default()
    };
    Output { filler, ..output.unwrap_or_else(failed) }
}

/// The same, but a faulty scene is an error.
pub fn checked(name: &str, shot: &Shot, seconds: f64) -> Result<Output> {
    let output = compute(name, shot, seconds);
    output.text.strip_prefix("error: ").map(String::from).map_or(Ok(output), Err)
}

fn of_crowd(name: &str, shot: &Shot, live: &Live, number: f64) -> Result<Output> {
    let (mut output, space) = (Output::default(), shot.space);
    if name == "outRotate" {
        output.numbers = winding::angles(live, space, number)?.iter().flat_map(DVec3::to_array).collect();
        return Ok(output);
    }
    let frame = live.frame(number)?;
    let agents = frame.agents.iter();
    let position = |agent: &Agent| space.to_maya(frame.world_position(agent));
    match name {
        "outTranslate" => output.numbers = agents.flat_map(|agent| position(agent).to_array()).collect(),
        // glam's columns are the rows of Maya's row-vector matrix.
        "outMatrix" => {
            let matrix = |agent| DMat4::from_rotation_translation(space.rotation(agent), position(agent));
            output.numbers = agents.flat_map(|agent| matrix(agent).to_cols_array()).collect();
        }
        "outMode" => output.numbers = agents.map(|agent| agent.mode.0.into()).collect(),
        "outVisibility" => output.numbers = agents.map(|agent| agent.present.into()).collect(),
        guides::MODES => output.channels = guides::modes(live, space, &frame),
        guides::ROUTES => output = guides::routes(live, space, number)?,
        guides::THINGS => output = guides::things(shot, live, &frame)?,
        "outPoints" => output.channels = points(live, space, &frame),
        _ => {
            output.text = [vec![census(live, &frame)], shot.notes(), live.warnings(number)?]
                .concat()
                .join("\nwarning: ")
        }
    }
    Ok(output)
}

pub fn vectors(name: &str, values: impl Iterator<Item = DVec3>) -> Channel {
    let values: Vec<[f64; 3]> = values.map(DVec3::into).collect();
    Channel { name: name.into(), vectors: true, values: values.into_flattened() }
}

pub fn doubles(name: &str, values: impl Iterator<Item = f64>) -> Channel {
    Channel { name: name.into(), vectors: false, values: values.collect() }
}

fn points(live: &Live, space: Space, frame: &Frame) -> Vec<Channel> {
    let agents = || frame.agents.iter();
    let mut turns = Vec::with_capacity(frame.agents.len());
    for group in &live.cast.groups {
        // One on foot leans and falls by its pose.
        let lean = f32::from(!group.kind.walks());
        let shown = |agent: &Agent| Agent { pitch: agent.pitch * lean, roll: agent.roll * lean, ..*agent };
        turns.extend(frame.agents[group.ids.clone()].iter().map(|agent| space.angles(&shown(agent))));
    }
    vec![
        vectors("position", agents().map(|agent| space.to_maya(frame.world_position(agent)))),
        vectors("rotation", turns.into_iter().map(|turn| turn.map(f64::to_degrees))),
        vectors("velocity", agents().map(|agent| space.to_maya(agent.velocity.as_dvec3()))),
        doubles("id", (0..frame.agents.len()).map(|id| id as f64)),
        doubles("visibility", agents().map(|agent| agent.present.into())),
    ]
}

/// Such as `500 agents: 480 march, 20 dead`.
fn census(live: &Live, frame: &Frame) -> String {
    let (mut counts, mut gone) = ([0; 256], 0);
    for agent in &frame.agents {
        *(if agent.present { &mut counts[usize::from(agent.mode.0)] } else { &mut gone }) += 1;
    }
    let named = counts.into_iter().zip(live.cast.modes.iter().map(String::as_str)).chain([(gone, "gone")]);
    let parts: Vec<String> =
        named.filter(|part| part.0 > 0).map(|(count, name)| format!("{count} {name}")).collect();
    let total = frame.agents.len();
    format!("{total} agent{}: {}", if total == 1 { "" } else { "s" }, parts.join(", "))
}

#[cfg(test)]
mod tests {
    use glam::EulerRot;

    use super::*;
    use crate::shot::tests::{FILM, preset};

    #[test]
    fn the_instancer_shows_what_the_matrices_say() {
        let shot = preset("flock", 9);
        let (points, matrices) = (compute("outPoints", &shot, 3.3), compute("outMatrix", &shot, 3.3));
        let channel =
            |name: &str| &points.channels.iter().find(|channel| channel.name == name).unwrap().values;
        assert_eq!(matrices.numbers.len(), 9 * 16);
        for (id, matrix) in matrices.numbers.chunks(16).enumerate() {
            let turn = DVec3::from_slice(&channel("rotation")[3 * id..]).map(f64::to_radians);
            let shown = DMat4::from_translation(DVec3::from_slice(&channel("position")[3 * id..]))
                * DMat4::from_euler(EulerRot::XYZEx, turn.x, turn.y, turn.z);
            assert!(shown.abs_diff_eq(DMat4::from_cols_slice(matrix), 1e-9));
        }
    }

    #[test]
    fn a_faulty_scene_has_no_agents_and_says_why() {
        let shot = Shot::open(Err("planted".into()), crate::solver::space(false, 1.0), FILM);
        assert_eq!(compute("outStatus", &shot, 0.0).text, "error: planted");
        let visibility = compute("outVisibility", &shot, 0.0);
        assert_eq!((visibility.numbers, visibility.filler), (vec![], vec![0.0]));
    }
}
