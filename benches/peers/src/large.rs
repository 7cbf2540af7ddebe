//! Very large shots as Maya plays them, and how soon a small one starts. Peak memory is read on Linux only.

use std::time::Instant;

use crowdsim_scene::Scene;
use crowdsim_sim::Timeline;
use crowdsim_simd::Workers;

use crate::race::{Failure, seconds};
use crate::scenes;

pub fn play_all() -> Result<(), Failure> {
    for kind in ["bird", "fish", "walker", "soldier"] {
        let started = Instant::now();
        let scene = Scene::from_toml(&format!("[[group]]\nkind = '{kind}'\ncount = 500"))?;
        let mut timeline = Timeline::new(&scene, Workers::new(0))?;
        std::hint::black_box([timeline.frame(1.0), timeline.frame(2.0)]);
        let time = 1e3 * started.elapsed().as_secs_f64();
        println!("500 of kind {kind}: from the scene's text to its second frame in {time:.1} ms");
    }
    play("100,000 soldiers on hills", || scenes::battle(100_000).scene(), 60)?;
    play("1,000,000 walkers", || scenes::blocks(1_000_000, 2.0), 10)
}

/// Plays a scene as Maya does, keeping checkpoints, on two threads.
fn play(
    name: &str,
    scene: impl FnOnce() -> Result<Scene, Failure>,
    shot_seconds: u32,
) -> Result<(), Failure> {
    // This starts the count of peak memory afresh.
    let _ = std::fs::write("/proc/self/clear_refs", "5");
    let (scene, started) = (scene()?, Instant::now());
    let mut timeline = Timeline::new(&scene, Workers::new(2))?;
    let set_up = started.elapsed().as_secs_f64();
    let times: Vec<f64> = (1..=shot_seconds)
        .map(|second| seconds(|| while !timeline.approach(f64::from(1 + 24 * second)) {}))
        .collect();
    let fallen = timeline.simulation().frame().agents.iter().filter(|agent| agent.mode.fallen()).count();
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
    println!(
        "{name}: {:.1} steps a second over {shot_seconds} s of the shot, and {:.1} in its slowest second; \
         set-up {set_up:.1} s; {fallen} fell; peak memory {:.0} MB, of which {:.0} MB are checkpoints",
        24.0 * f64::from(shot_seconds) / times.iter().sum::<f64>(),
        24.0 / times.iter().copied().fold(0.0, f64::max),
        peak.and_then(|it| it.parse().ok()).unwrap_or(f64::NAN) * 1024e-6,
        timeline.checkpoint_bytes() as f64 * 1e-6,
    );
    Ok(())
}
