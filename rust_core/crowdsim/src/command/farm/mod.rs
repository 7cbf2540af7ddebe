//! `crowdsim farm`: a sweep of takes, as a job for a render farm.

mod job;
mod sweep;

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Component, Path, PathBuf};

use crowdsim_formats::{AtomicFile, Error, asset_path, read_scene, with_files_renamed};
use crowdsim_sim::Scene;
use crowdsim_sim::scene::FileUse;

use super::source::read_named;
use super::{Failure, Outcome, export, terminal};
use job::{Job, MAX_CHUNKS};
pub use sweep::{MAX_TAKES, owners};
use sweep::{Seeds, Sweep};

#[derive(clap::Args)]
pub struct Args {
    /// A scene file, or the name of a built-in example
    scene: PathBuf,
    /// The job's folder, which must be new or empty
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// A take for each of these seeds, like 1:8 or 3,7,20:22 [default: the scene's seed]
    #[arg(long, value_name = "LIST")]
    seeds: Option<Seeds>,
    /// A take for each of these values, like red.speed=1.2,1.5. Repeat it to try every combination
    #[arg(long = "set", value_name = "GROUP.SETTING=A,B")]
    sweeps: Vec<String>,
    /// The format that each take is exported in
    #[arg(long, value_name = "FORMAT", default_value = "csv", value_parser = export::EXTENSIONS.to_vec())]
    export: String,
    /// The frames in each exported file
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    chunk: u32,
    /// Fails the job if a take has more findings than this [default: they are only shown on the contact sheet]
    #[arg(long, value_name = "N")]
    allow: Option<u32>,
}

pub fn run(args: &Args) -> Outcome {
    let scene = read_named(&args.scene, read_scene)?;
    let mut sweeps =
        args.sweeps.iter().map(|text| Sweep::parse(text, &scene)).collect::<Outcome<Vec<_>>>()?;
    sweeps.extend(args.seeds.as_ref().map(Seeds::sweep));
    let takes = sweep::takes(&scene, &args.scene, &sweeps)?;
    let [first, last] = scene.shot.frames();
    let chunk = |from: i64| [from, last.min(from + i64::from(args.chunk) - 1)];
    let chunks: Vec<_> = (first..=last).step_by(args.chunk as usize).map(chunk).collect();
    if chunks.len() > MAX_CHUNKS {
        let least = ((last - first + 1) as usize).div_ceil(MAX_CHUNKS);
        return Err(Failure::Usage(format!(
            "a job has at most {MAX_CHUNKS} chunks; give --chunk {least} or more"
        )));
    }

    let folder = &args.output;
    if fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(Error::new(folder, "is not empty, and was left alone; name a new folder").into());
    }
    fs::create_dir_all(folder).map_err(|cause| Error::writing(folder, cause))?;
    let names: Vec<_> = (1..=takes.len()).map(|number| format!("take{number:03}")).collect();
    for (name, (take, changes)) in names.iter().zip(&takes) {
        write(&folder.join(name).with_extension("toml"), &seen_from(folder, take, &args.scene)?.to_toml())?;
        terminal::say(format!("{name}: {changes}"))?;
    }
    // Last, so that a folder that holds it is whole.
    let (template, shot) =
        (folder.join("template.json"), args.scene.file_stem().unwrap_or_default().to_string_lossy());
    let job = Job { shot: &shot, takes: &names, chunks: &chunks, format: &args.export, allow: args.allow };
    write(&template, &format!("{:#}\n", job.template()))?;
    terminal::say(format!(
        "wrote {}: {} takes, each in {} chunks",
        template.display(),
        names.len(),
        chunks.len()
    ))
}

fn write(path: &Path, text: &str) -> Outcome {
    let mut file = AtomicFile::create(path)?;
    file.write_all(text.as_bytes()).map_err(|cause| Error::writing(path, cause))?;
    Ok(file.commit_new().map(drop)?)
}

/// The scene of the file `path`, with the paths that it has when it is saved in `folder`.
fn seen_from(folder: &Path, scene: &Scene, path: &Path) -> Outcome<Scene> {
    let real = |path: &Path| fs::canonicalize(path).map_err(|cause| Error::reading(path, cause));
    let folder = real(folder)?;
    let mut names = BTreeMap::new();
    for FileUse { name, .. } in scene.files() {
        // The file itself may be a link, whose own name selects its format.
        let file = asset_path(&Path::new(".").join(path), &name);
        // A built-in character is in no folder, and keeps its name.
        let Some(above) = file.parent().filter(|above| above != &Path::new("")) else { continue };
        let file = real(above)?.join(file.file_name().unwrap_or_default());
        let moved = if Path::new(&name).is_relative() { way_to(&file, &folder) } else { name.clone() };
        names.insert(name, moved);
    }
    Ok(with_files_renamed(scene.sections(), |name| names.get(name).cloned())
        .map_err(|error| Error::in_scene(path, error))?)
}

/// A relative path, so that a farm may mount both elsewhere. Between two drives there is none.
fn way_to(file: &Path, folder: &Path) -> String {
    let shared = file.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return file.to_string_lossy().into_owned();
    }
    let parts =
        folder.components().skip(shared).map(|_| Component::ParentDir).chain(file.components().skip(shared));
    parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}
