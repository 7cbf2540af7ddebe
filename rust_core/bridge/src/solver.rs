//! The `crowdSolver` node: its attributes, and the scene that they describe.

use std::sync::{Arc, Mutex};

use crowdsim_geometry::Mesh;
use crowdsim_sim::Scene;
use crowdsim_sim::scene::{Group, Obstacle, Section, TABLES, Table};
use glam::DVec3;

use crate::attribute::Read;
use crate::ffi::{Attribute, Datum, Form, Output};
use crate::settings::{Slot, read_section, slots};
use crate::shot::{Shot, lock};
use crate::space::Space;
use crate::timing::Timing;
use crate::{Result, group, outputs, prototypes};

pub const TYPE: &str = "crowdSolver";
/// Names the [`Shot`] that the inputs describe. It depends on all of them but time, so Maya's own dirty flags
/// spare a new frame from reading the settings and the ground again.
pub const KEY: &str = "sceneKey";
pub const PROTOTYPES: &str = "outPrototypes";
pub const EXTRA: &str = "extraSections";
/// The name among a scene's assets of a ground that comes from Maya, not from a file.
pub const CONNECTED_GROUND: &str = "groundMesh";
/// Such obstacles have this name and a number.
pub const OBSTACLES: &str = "obstacleMeshes";

/// The sections that a scene has once, whose settings are the solver's attributes.
pub fn flat_tables() -> impl Iterator<Item = &'static Table> {
    TABLES.iter().copied().filter(|table| !table.repeats)
}

/// Whether a section travels as TOML in [`EXTRA`].
pub fn is_extra(section: &Section) -> bool {
    section.table().repeats && section.table().name != Group::TABLE.name
}

pub fn attributes() -> Vec<Attribute> {
    let mut inputs = vec![Attribute::new("startTime", Form::Time), Attribute::new("endTime", Form::Time)];
    inputs.extend(flat_tables().flat_map(slots).flat_map(Slot::attributes));
    inputs.extend([
        Attribute::new(CONNECTED_GROUND, Form::Mesh),
        Attribute::new(OBSTACLES, Form::Mesh).array(),
        Attribute::new(EXTRA, Form::Text),
        Attribute::new("inGroups", Form::Text).array(),
    ]);
    with_outputs(inputs)
}

/// The attributes of a node that plays the shot which these inputs describe.
pub fn with_outputs(inputs: impl IntoIterator<Item = Attribute>) -> Vec<Attribute> {
    let outputs = outputs::attributes();
    let frames = || outputs.iter().map(|output| output.name.as_str());
    let timed = |input: Attribute| input.affecting(frames());
    let of_space = |input: Attribute| input.affecting(frames().chain([KEY, PROTOTYPES]));
    let mut all = vec![
        timed(Attribute::new("time", Form::Time)),
        of_space(Attribute::new("upAxis", Form::Choice).choices(0.0, ["y", "z"])),
        of_space(Attribute::new("sceneScale", Form::Number).within(SCALES[0], SCALES[1]).initially(&[1.0])),
    ];
    all.extend(inputs.into_iter().map(|input| input.affecting(frames().chain([KEY]))));
    all.extend([
        timed(Attribute::output(KEY, Form::Text).hidden()),
        Attribute::output(PROTOTYPES, Form::Mesh).array(),
    ]);
    all.extend(outputs);
    all
}

const SCALES: [f64; 2] = [1e-4, 1e4];

pub fn space(z_up: bool, scale: f64) -> Space {
    // A connection can drive an attribute past its limits.
    let scale = if scale.is_nan() { 1.0 } else { scale.clamp(SCALES[0], SCALES[1]) };
    Space { z_up, metre: Space::LIFE_SIZE * scale }
}

fn read_space(read: &Read) -> Result<Space> {
    Ok(space(read("upAxis")?.number() != 0.0, read("sceneScale")?.number()))
}

fn read_timing(read: &Read) -> Result<Timing> {
    let start = read("startTime")?;
    Ok(Timing { start: start.number(), end: read("endTime")?.number(), rate: start.frame_rate() })
}

pub fn compute(output: &str, read: &Read, held: &Mutex<Option<Arc<Shot>>>) -> Result<Output> {
    play(output, read, held, |space| Ok(Shot::open(read_scene(read, space), space, read_timing(read)?)))
}

/// An output of a node whose inputs describe the shot that `open` gives.
pub fn play(
    output: &str,
    read: &Read,
    held: &Mutex<Option<Arc<Shot>>>,
    open: impl FnOnce(Space) -> Result<Arc<Shot>>,
) -> Result<Output> {
    if output == PROTOTYPES {
        return Ok(Output { meshes: prototypes::meshes(read_space(read)?), ..Output::default() });
    }
    let known = if output == KEY { None } else { Shot::find(read(KEY)?.text()) };
    let shot = known.map_or_else(|| open(read_space(read)?), Ok)?;
    *lock(held) = Some(shot.clone());
    if output == KEY {
        return Ok(Output { text: shot.key.clone(), ..Output::default() });
    }
    let now = read("time")?;
    Ok(outputs::compute(output, &shot.at_rate(now.frame_rate()), now.number() - shot.timing.start))
}

/// The sections in the text of [`EXTRA`].
pub fn read_extra(text: &str) -> Result<Scene> {
    let scene = Scene::from_toml(text).map_err(|error| format!("{EXTRA}, {error}"))?;
    if scene.sections().any(|section| !is_extra(section) && *section != Section::new(section.table())) {
        return Err(format!("{EXTRA} takes only sections such as [[order]]: set the rest as attributes"));
    }
    Ok(scene)
}

/// The scene, without its clock and the files that it names.
fn read_scene(read: &Read, space: Space) -> Result<Scene> {
    let mut scene = read_extra(read(EXTRA)?.text())?;
    for table in flat_tables() {
        scene.add(read_section(table, read, space)?);
    }
    for packed in read("inGroups")?.elements.iter().map(Datum::text).filter(|packed| !packed.is_empty()) {
        scene.add(group::unpack(packed, space)?);
    }
    if scene.groups.is_empty() {
        return Err(format!(
            "no {} is connected to inGroups: add some with crowdSim -edit -mode or -group",
            group::TYPE
        ));
    }
    let ground = read(CONNECTED_GROUND)?;
    if !ground.corners.is_empty() {
        scene.world.set("ground", CONNECTED_GROUND).map_err(|error| error.message)?;
        scene.world.unset("ground_scale");
        scene.world.unset("ground_up");
        scene.assets.meshes.insert(CONNECTED_GROUND.into(), Arc::new(mesh(&ground, space)));
    }
    for (index, datum) in
        read(OBSTACLES)?.elements.iter().filter(|datum| !datum.corners.is_empty()).enumerate()
    {
        let (name, mut obstacle) = (format!("{OBSTACLES}[{index}]"), Obstacle::default());
        obstacle.set("mesh", name.as_str()).map_err(|error| error.message)?;
        scene.obstacles.push(obstacle);
        scene.assets.meshes.insert(name, Arc::new(mesh(datum, space)));
    }
    Ok(scene)
}

fn mesh(datum: &Datum, space: Space) -> Mesh {
    Mesh {
        vertices: datum
            .numbers
            .chunks_exact(4)
            .map(|point| space.to_scene(DVec3::from_slice(point)))
            .collect(),
        triangles: datum
            .corners
            .as_chunks::<3>()
            .0
            .iter()
            .map(|corners| corners.map(|corner| corner as u32))
            .collect(),
    }
}
