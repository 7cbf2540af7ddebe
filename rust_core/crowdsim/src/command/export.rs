//! `crowdsim export`: a cache in another program's format.

use std::path::{Path, PathBuf};

use crowdsim_formats::{AtomicFile, Cache, CsvWriter, Error, read_points};

use super::input::Input;
use super::values::{self, Frames};
use super::{Outcome, pick_frames, terminal};

/// The formats of an export.
pub const EXTENSIONS: &[&str] = &["csv"];

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The file to write: .csv
    #[arg(short, long, value_name = "FILE", value_parser = values::output(EXTENSIONS))]
    output: PathBuf,
    /// Exports these frames only
    #[arg(long, value_name = "A:B", allow_hyphen_values = true)]
    frames: Option<Frames>,
    /// Exports the events, such as blows and deaths, in place of the agents
    #[arg(long)]
    events: bool,
}

pub fn run(args: &Args) -> Outcome {
    args.input.protect(&args.output)?;
    let mut cache = args.input.open()?;
    protect_points(&mut cache, &args.output)?;
    let [first, last] = pick_frames(&cache, args.frames)?;
    let file = AtomicFile::create(&args.output)?;
    // A farm exports a long shot in pieces, and each need not read the whole.
    if args.frames.is_none() {
        cache.verify()?;
    }
    let writer = if args.events {
        events(&mut cache, [first, last], file)
    } else {
        agents(&mut cache, [first, last], file)
    }?;
    let rows = writer.rows();
    if rows == 0 {
        // An earlier export is worth more than a header alone.
        cache.require_sound()?;
    }
    let bytes = writer.finish()?;
    terminal::say(format!("wrote {}: {rows} rows, {}", args.output.display(), terminal::size(bytes)))?;
    Ok(cache.require_sound()?)
}

fn agents(cache: &mut Cache, [first, last]: [i64; 2], file: AtomicFile) -> Outcome<CsvWriter> {
    let mut writer = CsvWriter::for_agents(file, cache.cast())?;
    let bar = terminal::progress("exporting", (last - first + 1) as u64);
    for number in first..=last {
        if let Some(frame) = cache.sound_frame(number)? {
            writer.agents(&frame)?;
        }
        bar.inc(1);
    }
    Ok(writer)
}

fn events(cache: &mut Cache, frames: [i64; 2], file: AtomicFile) -> Outcome<CsvWriter> {
    let mut writer = CsvWriter::for_events(file, cache.cast())?;
    let clock = cache.clock();
    cache.each_event(frames, |frame, event| writer.event(frame, event, clock))?;
    Ok(writer)
}

/// Points files are CSV too, and the cache does not say where they were: know them by name and contents.
fn protect_points(cache: &mut Cache, output: &Path) -> Outcome {
    let Ok(scene) = cache.scene() else { return Ok(()) };
    for (name, points) in &scene.assets.points {
        let same_name =
            output.file_name().is_some_and(|file| name.rsplit(['/', '\\']).next() == file.to_str());
        if same_name && read_points(output).is_ok_and(|found| found == **points) {
            return Err(Error::new(
                output,
                "is the scene's points file, and was left alone; choose another name",
            )
            .into());
        }
    }
    Ok(())
}
