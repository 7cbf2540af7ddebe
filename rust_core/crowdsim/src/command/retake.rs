//! `crowdsim retake`: simulating some agents of a cache again.

use std::path::PathBuf;

use crowdsim_formats::{Cache, CacheWriter, Error, read_scene};
use crowdsim_sim::scene::suggest;
use crowdsim_sim::{Cast, Clock, Direction, Frame, Retake, Scene, Warning, Workers};
use glam::DVec3;

use super::values::{self, Frames};
use super::{Failure, Outcome, pick_frames, protect, terminal};

/// Frames whose events are copied at a time.
const BATCH: i64 = 1024;
/// How often a retake is tried. Whoever came back late turns back sooner the next time.
const TRIES: usize = 16;
const MOST_CAUTION: f32 = 27.0;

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
    let (approved, cast, held) = (cache.scene()?, cache.cast().clone(), cache.range());
    let mut ids = args.pick.iter().map(|pick| picked(pick, &cast)).collect::<Outcome<Vec<_>>>()?.concat();
    ids.sort_unstable();
    ids.dedup();
    let mut direction = Direction {
        ids,
        frames: pick_frames(&cache, args.frames)?,
        via: args.via.clone(),
        caution: Default::default(),
    };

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
    let mut tries = 0;
    let (writer, hash) = loop {
        let read = |number| recording.frame(number);
        let mut retake =
            Retake::new(&scene, &cast, held, read, &direction, Workers::new(0))?.map_err(in_scene)?;
        let mut writer = CacheWriter::create(&args.output, &approved, held)?;
        copy(&mut cache, &mut writer, |number| retake.frame(number))?;
        let Some((id, reason)) = retake.failures().next() else { break (writer, retake.state_hash()) };
        let late: Vec<_> = retake.late().collect();
        late.iter().for_each(|&id| *direction.caution.entry(id).or_insert(1.0) *= 3.0);
        // One who is always held up does not cost the others their retake.
        direction.ids.retain(|id| direction.caution.get(id).is_none_or(|&caution| caution <= MOST_CAUTION));
        tries += 1;
        if tries == TRIES || late.is_empty() || direction.ids.is_empty() {
            return Err(Failure::Failed(format!("{} {reason}; nothing was written", name(&cast, id))));
        }
    };

    for &id in direction.caution.keys().filter(|id| !direction.ids.contains(id)) {
        terminal::warn(format!("{} cannot get back in time, and keeps its approved motion", name(&cast, id)));
    }
    // Whoever is handed the cache should know that its scene no longer gives it.
    let (state, mut warnings) = cache.outcome()?.unwrap_or_default();
    let [from, to] = direction.frames;
    let message = format!("{} had a retake from here to frame {to}", args.pick.join(" and "));
    warnings.push(Warning { step: cache.clock().locate(from as f64).0, message });
    let size = terminal::size(writer.finish(state.rotate_left(1) ^ hash, &warnings)?);
    let (output, count) = (args.output.display(), direction.ids.len());
    terminal::say(format!(
        "wrote {output}: {count} of {} agents retaken, frames {from} to {to}, {size}",
        cast.agents()
    ))
}

/// An agent as `--pick` names it.
fn name(cast: &Cast, id: usize) -> String {
    let group = &cast.groups[cast.group_of(id)];
    format!("{}:{}", group.name, id - group.ids.start)
}

/// Writes a cache's events, with other frames.
fn copy(
    cache: &mut Cache,
    writer: &mut CacheWriter,
    mut frame: impl FnMut(i64) -> Result<Frame, Error>,
) -> Outcome {
    let [first, last] = cache.range();
    let bar = terminal::progress("retaking", (last - first + 1) as u64);
    for number in first..=last {
        if (number - first) % BATCH == 0 {
            cache.each_event([number, number + BATCH - 1], |_, event| {
                writer.add_events(&[*event]);
                Ok(())
            })?;
        }
        writer.add_frame(&frame(number)?)?;
        bar.inc(1);
    }
    Ok(())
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
