//! `-scene`, `-saveScene` and `-writeCache`: a shot between Maya and the command line.

use std::io::Write;
use std::path::{Path, PathBuf};

use crowdsim_formats::{AtomicFile, CacheWriter, Error, asset_path, extension};
use crowdsim_geometry::Mesh;
use crowdsim_sim::scene::{Section, Type, Value};
use crowdsim_sim::{Scene, Timeline};

use super::mel::{Mel, plug};
use super::rig::set_section;
use crate::Result;
use crate::shot::{Shot, workers};
use crate::solver::{CONNECTED_GROUND, EXTRA, is_extra};
use crate::space::Space;

fn said(error: impl ToString) -> String {
    error.to_string()
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

/// A path as Maya and scene files spell it on every system.
fn spelled(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// The scene's settings with each file under another name, and none loaded.
fn with_files_renamed(scene: &Scene, rename: impl Fn(&str) -> String) -> Result<Scene> {
    let mut renamed = Scene::default();
    for section in scene.sections() {
        let mut copy: Section = section.clone();
        for setting in section.table().settings {
            if let (Type::File(_), Some(Value::Text(name))) =
                (setting.value_type, section.given(setting.name))
            {
                copy.set(setting.name, rename(name).as_str()).map_err(said)?;
            }
        }
        renamed.add(copy);
    }
    Ok(renamed)
}

/// Reads and checks a scene file. Its files get full paths, since Maya's scene will live elsewhere.
pub fn read_scene(path: &str) -> Result<Scene> {
    let path = Path::new(path);
    let scene = crowdsim_formats::read_scene(path).map_err(said)?;
    with_files_renamed(&scene, |name| spelled(&absolute(&asset_path(path, name))))
}

/// Gives a solver all of a scene but its groups.
pub fn set_shot(mel: &Mel, solver: &str, scene: &Scene, space: Space) -> Result<()> {
    let mut extra = Scene::default();
    for section in scene.sections() {
        if is_extra(section) {
            extra.add(section.clone());
        } else if !section.table().repeats {
            set_section(mel, solver, section, space, false)?;
        }
    }
    mel.set_text(solver, EXTRA, extra.to_toml().trim())?;
    for source in mel.texts(&format!("listConnections -plugs true {}", plug(solver, CONNECTED_GROUND)))? {
        mel.apply(&format!(
            "disconnectAttr {} {}",
            super::mel::quote(&source),
            plug(solver, CONNECTED_GROUND)
        ))?;
    }

    let ([first, last], fps) = (scene.shot.frames().map(|frame| frame as f64), scene.shot.fps());
    let rate = mel.number("currentTimeUnitToFPS")?;
    mel.set(solver, "startTime", &[first])?;
    mel.set(solver, "endTime", &[first + ((last - first) * rate / fps).round()])?;
    if (rate - fps).abs() > 1e-3 {
        mel.warn(&format!(
            "the scene file has {fps} frames a second and Maya {rate}: the motion keeps its speed"
        ))?;
    }
    if first > mel.number("playbackOptions -query -maxTime")? {
        mel.warn(&format!("the crowd starts at frame {first}, after the playback range"))?;
    }
    Ok(())
}

/// The solver's scene with Maya's frame rate and the solver's range.
fn timed_scene(mel: &Mel, solver: &str, shot: &Shot) -> Result<Scene> {
    let frame = |attribute| mel.number(&format!("getAttr {}", plug(solver, attribute)));
    let (start, end) = (frame("startTime")?, frame("endTime")?);
    if (start - start.round()).abs() > 1e-6 {
        return Err(format!("{solver}.startTime is {start}, and a file starts on a whole frame: round it"));
    }
    if end < start {
        return Err(format!("{solver}.endTime is before its startTime: raise it"));
    }
    let mut scene = shot.scene()?.clone();
    scene.shot.set("version", 1.0).map_err(said)?;
    scene.shot.set("fps", mel.number("currentTimeUnitToFPS")?).map_err(said)?;
    scene.shot.set("frames", [start.round(), (end - 1e-6).ceil() + 0.0]).map_err(said)?;
    scene.check().map_err(said)?;
    Ok(scene)
}

fn named<'a>(path: Option<&'a str>, flag: &str, wanted: &str) -> Result<Option<&'a Path>> {
    match path.map(Path::new) {
        Some(path) if extension(path) != wanted => {
            Err(format!("-{flag} writes a .{wanted} file: end {path:?} so"))
        }
        path => Ok(path),
    }
}

pub fn write(
    mel: &Mel,
    solver: &str,
    shot: &Shot,
    scene_path: Option<&str>,
    cache_path: Option<&str>,
) -> Result<()> {
    let (scene_path, cache_path) =
        (named(scene_path, "saveScene", "toml")?, named(cache_path, "writeCache", "crowd")?);
    if scene_path.is_none() && cache_path.is_none() {
        return Ok(());
    }
    let scene = timed_scene(mel, solver, shot)?;
    // The scene's files take their places only once the cache, which may be stopped, has.
    let drafts = scene_path.map(|path| draft_scene(&scene, path)).transpose()?;
    cache_path.map(|path| write_cache(mel, &scene, path)).transpose()?;
    drafts.into_iter().flatten().try_for_each(|draft| draft.commit().map(drop).map_err(said))
}

fn draft(path: &Path, text: &str) -> Result<AtomicFile> {
    let mut file = AtomicFile::create(path).map_err(said)?;
    file.write_all(text.as_bytes()).map_err(|cause| said(Error::writing(path, cause)))?;
    Ok(file)
}

/// The scene file, after an OBJ file of the ground if that comes from Maya.
fn draft_scene(scene: &Scene, path: &Path) -> Result<Vec<AtomicFile>> {
    let whole = absolute(path);
    let (folder, ground) = (whole.parent().unwrap_or(&whole), whole.with_extension("ground.obj"));
    let relative = |name: &str| {
        let file = if name == CONNECTED_GROUND { ground.clone() } else { absolute(Path::new(name)) };
        spelled(file.strip_prefix(folder).unwrap_or(&file))
    };
    let text = draft(path, &with_files_renamed(scene, relative)?.to_toml())?;
    let mesh =
        scene.assets.meshes.get(CONNECTED_GROUND).map(|mesh| draft(&ground, &obj(mesh))).transpose()?;
    Ok(mesh.into_iter().chain([text]).collect())
}

fn obj(mesh: &Mesh) -> String {
    let vertices = mesh.vertices.iter().map(|v| format!("v {} {} {}\n", v.x, v.y, v.z));
    vertices
        .chain(mesh.triangles.iter().map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1)))
        .collect()
}

fn write_cache(mel: &Mel, scene: &Scene, path: &Path) -> Result<()> {
    let [first, last] = scene.shot.frames();
    let mut writer = CacheWriter::create(path, scene, [first, last]).map_err(said)?;
    let mut timeline = Timeline::new(scene, workers()).map_err(said)?;
    timeline.set_budget(0);
    for number in first..=last {
        if !mel.maya.proceed((number - first) as i32, (last - first + 1) as i32).map_err(said)? {
            return Err(format!("stopped at frame {number}; nothing was written"));
        }
        let frame = timeline.frame(number as f64);
        writer.add_events(&timeline.take_events());
        writer.add_frame(&frame).map_err(said)?;
    }
    writer.finish(timeline.simulation().state_hash(), timeline.warnings()).map(drop).map_err(said)
}
