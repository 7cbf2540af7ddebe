//! `crowdsim bench`: the time that each phase of a scene's steps takes.

use std::convert::Infallible;
use std::time::{Duration, Instant};

use crowdsim_scene::{Event, Frame, FrameSource, Scene, SceneError};
use crowdsim_sim::{PHASES, Simulation, Timeline};
use crowdsim_simd::Workers;

use crate::cli::failure::Outcome;
use crate::cli::scene_args::{self, SceneArgs};
use crate::cli::terminal;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: SceneArgs,
    /// Also performs every frame: matches motion, and steps animals and falls
    #[arg(long)]
    performance: bool,
    /// Also performs and poses every body on every frame
    #[arg(long)]
    poses: bool,
}

pub fn run(Args { source, performance, poses }: &Args) -> Outcome {
    let (scene, [first, last]) = source.load()?;
    let workers = Workers::new(source.threads.into());
    let started = Instant::now();
    let mut simulation = Simulation::new(&scene, workers.clone()).map_err(|error| source.fault(error))?;
    let set_up = started.elapsed();

    let clock = simulation.clock();
    let steps = clock.steps_for(last as f64);
    let bar = terminal::progress("simulating", steps.into());
    loop {
        for warning in simulation.warnings() {
            bar.suspend(|| terminal::warn(scene_args::describe(warning, clock)));
        }
        if simulation.steps() == steps {
            break;
        }
        simulation.step();
        bar.inc(1);
    }
    drop(bar);

    let (agents, threads, simd) = (scene.agents(), workers.threads(), workers.instruction_set());
    terminal::say(format!("agents: {agents}\nsteps: {steps}\nthreads: {threads}\nsimd: {simd}"))?;
    terminal::say(format!("set-up: {:.1} ms", set_up.as_secs_f64() * 1e3))?;
    if steps > 0 {
        terminal::say(table(simulation.phase_times(), steps, agents))?;
        if threads > 1 {
            let (serial, all) = (simulation.serial_time(), simulation.phase_times().iter().sum::<Duration>());
            let share = 100.0 * serial.as_secs_f64() / all.as_secs_f64().max(1e-9);
            terminal::say(format!("time in which only one thread had work: {share:.0}%"))?;
        }
    }
    let state = simulation.state_hash();
    drop(simulation);
    if *performance || *poses {
        let times = time_bodies(&scene, [first, last], *poses, &workers);
        terminal::say(times.map_err(|error| source.fault(error))?)?;
    }
    scene_args::say_state(state)
}

/// A timeline, and the time that has gone into simulating its frames.
struct TimedTimeline(Timeline, Duration);

impl FrameSource for TimedTimeline {
    type Error = Infallible;

    fn nearest(&mut self, frame: i64) -> Result<Frame, Infallible> {
        let started = Instant::now();
        let frame = self.0.nearest(frame);
        self.1 += started.elapsed();
        frame
    }

    fn events_on(&mut self, frames: [i64; 2]) -> Result<Vec<Event>, Infallible> {
        self.0.events_on(frames)
    }
}

/// Plays the shot from its start, as Maya would, and times the frames that were asked for.
fn time_bodies(
    scene: &Scene,
    [first, last]: [i64; 2],
    with_poses: bool,
    workers: &Workers,
) -> Result<String, SceneError> {
    let started = Instant::now();
    let animator = crowdsim_shot::animator(scene)?;
    let set_up = started.elapsed().as_secs_f64() * 1e3;
    let (mut timeline, mut window) = (Timeline::new(scene, workers.clone())?, animator.window());
    let Ok(_) = window.at(&mut timeline, (first - 1) as f64, workers);
    let mut timeline = TimedTimeline(timeline, Duration::ZERO);
    let (mut times, mut poses) = ([Duration::ZERO; 2], Vec::new());
    let bar = terminal::progress(if with_poses { "posing" } else { "performing" }, (last - first + 1) as u64);
    for frame in first..=last {
        let started = Instant::now();
        let Ok(context) = window.at(&mut timeline, frame as f64, workers);
        let performed = Instant::now();
        if with_poses {
            animator.pose_all(&context, workers, &mut poses);
        }
        times = [times[0] + (performed - started), times[1] + performed.elapsed()];
        bar.inc(1);
    }
    let [simulating, performing, posing] = [timeline.1, times[0].saturating_sub(timeline.1), times[1]]
        .map(|time| time.as_secs_f64() * 1e3 / (last - first + 1) as f64);
    let mut text = format!("\nset-up of the bodies: {set_up:.1} ms\nperformance: {performing:.2} ms a frame");
    if with_poses {
        let rate = 1e3 / (simulating + performing + posing).max(1e-6);
        text += &format!("\nposing: {posing:.2} ms a frame\nposed frames a second: {rate:.1}");
    }
    Ok(text)
}

fn table(times: &[Duration], steps: u32, agents: usize) -> String {
    let total: Duration = times.iter().sum();
    let whole = total.as_secs_f64().max(1e-9);
    let mut text = format!("\n{:10} {:>10} {:>14} {:>6}\n", "phase", "ms/step", "ns/agent-step", "share");
    for (name, time) in PHASES.iter().zip(times).chain([(&"total", &total)]) {
        let seconds = time.as_secs_f64() / f64::from(steps);
        let (ms, ns, share) =
            (seconds * 1e3, seconds * 1e9 / agents as f64, 100.0 * time.as_secs_f64() / whole);
        text += &format!("{name:10} {ms:10.3} {ns:14.1} {share:5.0}%\n");
    }
    text + &format!("\nsteps a second: {:.1}", f64::from(steps) / whole)
}
