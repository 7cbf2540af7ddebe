//! The user's own nodes as a crowd's inputs: places, the ground and obstacles.

use crowdsim_sim::limits::MAX_COORDINATE;
use crowdsim_sim::scene::{Type, Value};
use glam::DVec3;

use super::mel::{Mel, plug, quote};
use super::words::Word;
use crate::Result;
use crate::solver::{CONNECTED_GROUND, MATRICES, OBSTACLES};

/// A place in the scene's metres: `[x, y, z]`, or where the transform of that name now stands.
pub fn place(mel: &Mel, solver: &str, setting: &str, word: &Word) -> Result<Value> {
    let Word::Text(name) = word else { return Ok(word.value(Type::Vector)) };
    let transform = &one_transform(mel, &format!("`{setting}` takes [x, y, z] in metres or"), name)?;
    let matrix = mel.numbers(&format!("getAttr {}", plug(transform, "worldMatrix[0]")))?;
    let at = matrix.get(12..15).ok_or(format!("{transform} has no world matrix"))?;
    Ok(mel.space(solver)?.to_scene(DVec3::from_slice(at)).to_array().into())
}

/// The same, where no setting will check it.
pub fn point(mel: &Mel, solver: &str, setting: &str, word: &Word) -> Result<DVec3> {
    match place(mel, solver, setting, word)? {
        Value::List(parts)
            if let [Value::Number(x), Value::Number(y), Value::Number(z)] = parts[..]
                && [x, y, z].iter().all(|part| part.abs() <= MAX_COORDINATE) =>
        {
            Ok(DVec3::new(x, y, z))
        }
        other => Err(format!("`{setting}` cannot be {other}: give [x, y, z] in metres, or a transform")),
    }
}

/// `asker` starts the sentence that refuses any other name, such as "-attach needs".
pub fn one_transform(mel: &Mel, asker: &str, name: &str) -> Result<String> {
    match &mel.matching("transform", name)?[..] {
        [transform] => Ok(transform.clone()),
        found => Err(format!("{asker} the name of one transform, and {name:?} matches {}", found.len())),
    }
}

/// The shapes of a type at or under the nodes that a name matches.
fn shapes(mel: &Mel, node_type: &str, name: &str) -> Result<Vec<String>> {
    let mut shapes = Vec::new();
    for node in mel.matching("dagNode", name)? {
        shapes.extend(mel.texts(&format!("ls -dag -noIntermediate -type {node_type} {}", quote(&node)))?);
    }
    shapes.sort();
    shapes.dedup();
    Ok(shapes)
}

pub fn one_shape(mel: &Mel, node_type: &str, name: &str) -> Result<String> {
    match &shapes(mel, node_type, name)?[..] {
        [shape] => Ok(shape.clone()),
        found => Err(format!("give the name of one {node_type}: {name:?} holds {}", found.len())),
    }
}

pub fn connect_ground(mel: &Mel, solver: &str, name: &str) -> Result<()> {
    let mesh = one_shape(mel, "mesh", name)?;
    mel.disconnect(solver, CONNECTED_GROUND)?;
    mel.connect((&mesh, "worldMesh[0]"), (solver, CONNECTED_GROUND))
}

/// Connects every mesh at or under a node, but for those that the solver has already, its ground among them.
pub fn connect_obstacles(mel: &Mel, solver: &str, name: &str) -> Result<()> {
    let meshes = shapes(mel, "mesh", name)?;
    if meshes.is_empty() {
        return Err(format!("{name:?} holds no mesh: give a polygon mesh, or a group of them"));
    }
    let known = mel.texts(&format!("listConnections -shapes true -destination false {}", quote(solver)))?;
    let used = [mel.connected(solver, OBSTACLES)?, mel.connected(solver, MATRICES)?].concat();
    let first = used.iter().map(|(index, _)| index + 1).max().unwrap_or(0);
    (first..).zip(meshes.iter().filter(|mesh| !known.contains(mesh))).try_for_each(|(index, mesh)| {
        mel.connect((mesh, "outMesh"), (solver, &format!("{OBSTACLES}[{index}]")))?;
        mel.connect((mesh, "worldMatrix[0]"), (solver, &format!("{MATRICES}[{index}]")))
    })
}
