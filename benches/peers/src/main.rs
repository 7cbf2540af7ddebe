//! Times crowdSim beside other engines, on one thread, and prints Markdown tables. Run `scripts/bench`.

mod battle;
mod boids;
mod crowdsim;
mod crush;
mod dodgy;
mod flock;
mod grid;
mod large;
mod native;
mod race;
mod scaling;
mod scenes;

use std::path::PathBuf;
use std::process::{Command, ExitCode};

use clap::{Parser, ValueEnum};

use crate::crowdsim::{CrowdSim, crush_scene};
use crate::crush::Crush;
use crate::dodgy::Dodgy;
use crate::native::Native;
use crate::race::{Engine, Failure, race};

/// Times crowdSim beside other engines, on one thread, and prints Markdown tables.
#[derive(Parser)]
#[command(bin_name = "scripts/bench")]
struct Options {
    /// What to run, with commas between.
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "detour,rvo2,dodgy,crowdsim,mixed,flock,battle,posing,threads,growth"
    )]
    engines: Vec<Entry>,
    /// Each time is the best of this many runs.
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    repeats: u32,
    /// The folder where the script has built the other engines.
    #[arg(long, hide = true)]
    libraries: PathBuf,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Entry {
    /// DetourCrowd on the crush.
    Detour,
    /// RVO2 on the crush.
    Rvo2,
    /// dodgy_2d on the crush.
    Dodgy,
    /// crowdSim on the crush.
    Crowdsim,
    /// crowdSim on a crush with mixed radii and speeds, walls and the default time gap.
    Mixed,
    /// crowdSim's flock beside scalar boids and its last release.
    Flock,
    /// A battle of 100,000 beside the last release.
    Battle,
    /// Sampling, blending and model matrices beside ozz-animation-rs.
    Posing,
    /// The gain from a second thread, and the serial share.
    Threads,
    /// The time for ten times the agents.
    Growth,
    /// The speed and memory of very large shots on two threads, and how soon a small one starts.
    Large,
}

impl Entry {
    /// Its name in the crush's table, and the crush that it runs.
    fn in_crush(self) -> Option<(&'static str, Crush)> {
        match self {
            Self::Detour => Some(("DetourCrowd", Crush::plain())),
            Self::Rvo2 => Some(("RVO2", Crush::plain())),
            Self::Dodgy => Some(("dodgy_2d on a cell grid", Crush::plain())),
            Self::Crowdsim => Some(("crowdSim", Crush::plain())),
            Self::Mixed => Some(("crowdSim, mixed crush", Crush::mixed())),
            _ => None,
        }
    }

    fn start(self, crush: &Crush, options: &Options) -> Result<Box<dyn Engine>, Failure> {
        let native = |file| Native::crush(&options.libraries.join(file), &crush.walkers);
        Ok(match self {
            Self::Detour => Box::new(native("libdetour.so")?),
            Self::Rvo2 => Box::new(native("librvo2.so")?),
            Self::Dodgy => Box::new(Dodgy::new(&crush.walkers)),
            _ => Box::new(CrowdSim::start(&crush_scene(crush)?)?),
        })
    }
}

fn main() -> ExitCode {
    let options = Options::parse();
    let run = |entry: &Entry| match entry {
        Entry::Flock => flock::compare(&options.libraries, options.repeats),
        Entry::Battle => battle::compare(&options.libraries, options.repeats),
        Entry::Posing => compare_posing(),
        Entry::Threads => scaling::threads(options.repeats),
        Entry::Growth => scaling::growth(options.repeats),
        Entry::Large => large::play_all(),
        _ => Ok(()),
    };
    match compare_crush(&options).and_then(|()| options.engines.iter().try_for_each(run)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("bench: {error}");
            ExitCode::FAILURE
        }
    }
}

fn compare_crush(options: &Options) -> Result<(), Failure> {
    let rows: Vec<_> = options.engines.iter().filter_map(|&entry| Some((entry, entry.in_crush()?))).collect();
    if rows.is_empty() {
        return Ok(());
    }
    let start = || rows.iter().map(|(entry, (_, crush))| entry.start(crush, options)).collect();
    let runs = race(crush::STEPS, options.repeats, start)?;
    let results = || rows.iter().zip(&runs);
    let rvo2 = results().find(|((entry, _), _)| *entry == Entry::Rvo2);
    let rvo2 = rvo2.map(|((_, (_, crush)), run)| (run.time, crush.progress(&run.frames)));

    println!("| The crush | ns per agent-step | Speed, RVO2 = 1 | Deepest overlap | Progress | Of RVO2's |");
    println!("|---|--:|--:|--:|--:|--:|");
    for ((entry, (name, crush)), run) in results() {
        let (overlap, progress) = (crush.deepest_overlap(&run.frames), crush.progress(&run.frames));
        // RVO2 does not run the mixed crush, so there is nothing to compare that with.
        let peer = rvo2.filter(|_| *entry != Entry::Mixed);
        let speed = peer.map_or("-".into(), |(time, _)| format!("{:.2}", time / run.time));
        let share = peer.map_or("-".into(), |(_, theirs)| percent(progress / theirs));
        println!(
            "| {name} | {:.0} | {speed} | {} | {} | {share} |",
            run.time,
            percent(overlap),
            percent(progress)
        );
    }
    println!();
    let time = |wanted| results().find(|((entry, _), _)| *entry == wanted).map(|(_, run)| run.time);
    if let (Some(plain), Some(mixed)) = (time(Entry::Crowdsim), time(Entry::Mixed)) {
        println!("The mixed crush costs crowdSim {:.2} times the plain one.\n", mixed / plain);
    }
    Ok(())
}

/// It is a program of its own, since ozz needs unstable features of Rust.
fn compare_posing() -> Result<(), Failure> {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../posing/with-ozz");
    let status = Command::new(script).args(["run", "--quiet", "--release"]).status()?;
    println!();
    if status.success() { Ok(()) } else { Err("the posing benchmark failed".into()) }
}

fn percent(share: f32) -> String {
    format!("{:.1}%", 100.0 * share)
}
