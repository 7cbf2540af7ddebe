//! `crowdsim retake`: simulating some agents of a cache again.

use std::path::PathBuf;

use crowdsim_formats::{Cache, CacheWriter, Error, read_scene};
use crowdsim_sim::scene::suggest;
use crowdsim_sim::{Cast, Clock, Direction, Retake, Scene, Warning, Workers};
use glam::DVec3;

use super::values::{self, Frames};
use super::{Failure, Outcome, pick_frames, protect, terminal};

/// Frames whose events are copied at a time.
const BATCH: i64 = 1024;

#[derive(clap::Args)]
pub struct Args {
    /// The .crowd file of the approved shot
    cache: PathBuf,
    /// The new cache
    #[arg(short, long, value_name = "X.crowd", value_parser = values::output(&["crowd"]))]
    output: PathBuf,
    /// Who is simulated again: a whole group, or some of it, like red:3,17. It can be repeated
    #[arg(long, value_name = "GROUP[:I,J]", required = true)]
    pick: Vec<String>,
    /// The frames between which their motion changes [default: all]
    #[arg(long, value_name = "A:B", allow_hyphen_values = true)]
    frames: Option<Frames>,
    /// Sends them through this place. It can be repeated
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::place)]
    via: Vec<DVec3>,
    /// Gives them the choices of another seed
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// Gives them the settings of a changed scene, which has the same agents
    #[arg(long, value_name = "FILE")]
    scene: Option<PathBuf>,
}

pub fn run(args: &Args) -> Outcome {
    args.scene.iter().chain([&args.cache]).try_for_each(|input| protect(input, &args.output))?;
    let mut cache = Cache::open(&args.cache)?;
    cache.verify()?;
    cache.require_sound()?;
    let (approved, cast, held @ [first, last]) = (cache.scene()?, cache.cast().clone(), cache.range());
    let mut ids = args.pick.iter().map(|pick| picked(pick, &cast)).collect::<Outcome<Vec<_>>>()?.concat();
    ids.sort_unstable();
    ids.dedup();
    let direction = Direction { ids, frames: pick_frames(&cache, args.frames)?, via: args.via.clone() };

    let source = args.scene.as_ref().unwrap_or(&args.cache);
    let mut scene = args.scene.as_deref().map_or_else(|| Ok(approved.clone()), read_scene)?;
    if !is_alike(&scene, &cache) {
        let message = "must have the cache's groups, counts, modes, first frame, `fps` and `step_rate`; \
                       start from the scene that `crowdsim info --json` shows";
        return Err(Error::new(source, message).into());
    }
    let in_scene = |error| Error::in_scene(source, error);
    args.seed.map(|seed| scene.shot.set("seed", f64::from(seed))).transpose().map_err(in_scene)?;
    let mut recording = Cache::open(&args.cache)?;
    let read = |number| recording.frame(number);
    let mut retake =
        Retake::new(&scene, &cast, held, read, &direction, Workers::new(0))?.map_err(in_scene)?;

    let mut writer = CacheWriter::create(&args.output, &approved, held)?;
    let bar = terminal::progress("retaking", (last - first + 1) as u64);
    for number in first..=last {
        if (number - first) % BATCH == 0 {
            cache.each_event([number, number + BATCH - 1], |_, event| {
                writer.add_events(&[*event]);
                Ok(())
            })?;
        }
        writer.add_frame(&retake.frame(number)?)?;
        bar.inc(1);
    }
    drop(bar);
    if let Some((id, reason)) = retake.failures().next() {
        let group = &cast.groups[cast.group_of(id)];
        return Err(Failure::Failed(format!(
            "{}:{} {reason}; nothing was written",
            group.name,
            id - group.ids.start
        )));
    }

    // Whoever is handed the cache should know that its scene no longer gives it.
    let (state, mut warnings) = cache.outcome()?.unwrap_or_default();
    let [from, to] = direction.frames;
    let message = format!("{} had a retake from here to frame {to}", args.pick.join(" and "));
    warnings.push(Warning { step: cache.clock().locate(from as f64).0, message });
    let size = terminal::size(writer.finish(state.rotate_left(1) ^ retake.state_hash(), &warnings)?);
    let (output, count) = (args.output.display(), direction.ids.len());
    terminal::say(format!(
        "wrote {output}: {count} of {} agents retaken, frames {from} to {to}, {size}",
        cast.agents()
    ))
}

/// Whether a scene's agents and frames mean what a cache's do.
fn is_alike(scene: &Scene, cache: &Cache) -> bool {
    let (ours, theirs) = (Cast::new(scene), cache.cast());
    (&ours.groups, &ours.modes, Clock::new(scene)) == (&theirs.groups, &theirs.modes, cache.clock())
}

/// The ids of `GROUP` or `GROUP:I,J`.
fn picked(text: &str, cast: &Cast) -> Outcome<Vec<usize>> {
    let wrong = |cure: String| Failure::Usage(format!("--pick {text:?}: {cure}"));
    let split = text.rsplit_once(':').filter(|_| cast.group_named(text).is_none());
    let (name, indices) = split.map_or((text, None), |(name, indices)| (name, Some(indices)));
    let unknown =
        || wrong(format!("no such group; {}", suggest(name, cast.groups.iter().map(|it| it.name.as_str()))));
    let ids = cast.groups[cast.group_named(name).ok_or_else(unknown)?].ids.clone();
    let Some(indices) = indices else { return Ok(ids.collect()) };
    let id = |index: &str| ids.clone().nth(index.trim().parse().ok()?);
    let beyond =
        || wrong(format!("the group has {} agents; give numbers from 0, like {name}:0,2", ids.len()));
    indices.split(',').map(id).collect::<Option<_>>().ok_or_else(beyond)
}
