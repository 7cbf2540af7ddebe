//! `crowdsim run`: simulating a scene into a cache.

use std::path::PathBuf;

use crowdsim_formats::{AtomicFile, Cache, CacheWriter};
use crowdsim_sim::{Timeline, Warning, Workers};

use super::source::{self, Source};
use super::{Outcome, preview, terminal, values};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// The cache to write [default: the scene's name with .crowd, in the current folder]
    #[arg(short, long, value_name = "X.crowd", value_parser = values::output(&["crowd"]))]
    output: Option<PathBuf>,
    /// Also draws the shot: .png or .gif
    #[arg(long, value_name = "FILE", value_parser = values::output(preview::EXTENSIONS))]
    preview: Option<PathBuf>,
}

pub fn run(args: &Args) -> Outcome {
    let source = &args.source;
    let (scene, [first, last]) = source.load()?;
    let usual = PathBuf::from(source.scene.file_name().unwrap_or_default()).with_extension("crowd");
    let output = args.output.as_ref().unwrap_or(&usual);
    // A name that will not do is refused now, not after the simulation.
    source.protect(&scene, output)?;
    if let Some(picture) = &args.preview {
        source.protect(&scene, picture)?;
        AtomicFile::create(picture)?;
    }
    let mut timeline =
        Timeline::new(&scene, Workers::new(source.threads.into())).map_err(|e| source.fault(e))?;
    let remarks = crowdsim_animate::review(&scene).map_err(|e| source.fault(e))?;
    remarks.iter().for_each(terminal::warn);
    let mut writer = CacheWriter::create(output, &scene, [first, last])?;
    simulate(&mut timeline, [first, last], &mut writer)?;

    let state = timeline.simulation().state_hash();
    let remarks = remarks.into_iter().map(|message| Warning { step: 0, message });
    let warnings: Vec<Warning> = remarks.chain(timeline.warnings().iter().cloned()).collect();
    let size = terminal::size(writer.finish(state, &warnings)?);
    terminal::say(format!(
        "wrote {}: {} agents, frames {first} to {last}, {size}",
        output.display(),
        scene.agents()
    ))?;
    source::say_state(state)?;
    drop(timeline);
    match &args.preview {
        Some(picture) => {
            preview::draw(Cache::open(output)?, AtomicFile::create(picture)?, &preview::Options::default())
        }
        None => Ok(()),
    }
}

fn simulate(timeline: &mut Timeline, [first, last]: [i64; 2], writer: &mut CacheWriter) -> Outcome {
    // The run only goes forward, so it needs no checkpoints.
    timeline.set_budget(0);
    let clock = timeline.clock();
    let start = clock.first_frame as i64;
    let bar = terminal::progress("simulating", (last - start + 1) as u64);
    let mut told = 0;
    for number in start..=last {
        while !timeline.approach(number as f64) {}
        writer.add_events(&timeline.take_events());
        if number >= first {
            writer.add_frame(&timeline.frame(number as f64))?;
        }
        for warning in &timeline.warnings()[told..] {
            bar.suspend(|| terminal::warn(source::describe(warning, clock)));
        }
        told = timeline.warnings().len();
        bar.inc(1);
    }
    Ok(())
}
