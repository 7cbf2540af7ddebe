//! Very large crowds, a second thread, and ten times the agents. Peak memory is read on Linux only.
//!
//! `cargo bench -p crowdsim-sim --bench scale [-- battle|million|threads|growth|start]`

use std::sync::Arc;
use std::time::Instant;

use crowdsim_geometry::Mesh;
use crowdsim_scene::{Point, Scene};
use crowdsim_sim::{Simulation, Timeline};
use crowdsim_simd::Workers;
use glam::DVec3;

const RUNS: usize = 3;

/// So many walkers.
type Layout = fn(usize) -> Scene;

fn scene(text: &str) -> Scene {
    Scene::from_toml(text).expect("the scene is sound")
}

fn start(scene: &Scene, threads: usize) -> Simulation {
    Simulation::new(scene, Workers::new(threads)).expect("the scene is sound")
}

fn seconds(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64()
}

/// Seconds for one second of the shot.
fn second_of(simulation: &mut Simulation) -> f64 {
    seconds(|| (0..24).for_each(|_| simulation.step()))
}

/// A square kilometre of hills, in 80,000 triangles.
fn hills() -> Mesh {
    const SIDE: u32 = 201;
    let vertex = |index: u32| {
        let [x, z] = [index % SIDE, index / SIDE].map(|it| 5.0 * f64::from(it) - 500.0);
        let height = 6.0 * libm::sin(x / 40.0) * libm::cos(z / 55.0) + 1.5 * libm::sin(x / 13.0 + z / 17.0);
        DVec3::new(x, height, z)
    };
    let corners = (0..SIDE * (SIDE - 1)).filter(|index| index % SIDE < SIDE - 1);
    Mesh {
        vertices: (0..SIDE * SIDE).map(vertex).collect(),
        triangles: corners.flat_map(|a| [[a, a + SIDE, a + 1], [a + 1, a + SIDE, a + SIDE + 1]]).collect(),
    }
}

/// Two armies of 50,000 on the hills, whose fronts are 16 m apart.
fn armies() -> Scene {
    let army = |name: &str, x: i32| {
        format!(
            "[[group]]\nname = '{name}'\nkind = 'soldier'\ncount = 50000\nat = [{x}, 0, 0]\nanchor = 'front'\n"
        )
    };
    let mut scene = scene(&format!("[world]\nground = 'hills.obj'\n{}{}", army("red", -8), army("blue", 8)));
    scene.assets.meshes.insert("hills.obj".into(), Arc::new(hills()));
    scene
}

/// Walkers with every default, from the start to the goal that `walker` gives each.
fn walkers(count: usize, walker: impl Fn(usize) -> [DVec3; 2]) -> Scene {
    let mut scene = scene("[[group]]\nkind = 'walker'\npoints = 'p.csv'");
    let row = |[position, goal]: [DVec3; 2]| Point { position, goal: Some(goal), ..Point::default() };
    scene.assets.points.insert("p.csv".into(), Arc::new((0..count).map(walker).map(row).collect()));
    scene
}

/// Two square blocks, `gap` metres apart, that walk at each other.
fn blocks(count: usize, gap: f64) -> Scene {
    let side = (count / 2).isqrt();
    walkers(count, |id| {
        let (way, index) = if id < count / 2 { (-1.0, id) } else { (1.0, id - count / 2) };
        let start = DVec3::new(way * (gap / 2.0 + (index / side) as f64), 0.0, (index % side) as f64);
        [start, start - DVec3::X * way * 1000.0]
    })
}

/// Three deep, walking to the far side.
fn ring(count: usize) -> Scene {
    let round = count.div_ceil(3) as f64;
    walkers(count, |id| {
        let (sin, cos) = libm::sincos((id / 3) as f64 / round * std::f64::consts::TAU);
        let start = DVec3::new(cos, 0.0, sin) * (round / std::f64::consts::TAU + (id % 3) as f64);
        [start, -start]
    })
}

fn heap(count: usize) -> Scene {
    walkers(count, |_| [DVec3::ZERO, DVec3::X * 1000.0])
}

/// Plays a scene as Maya does, keeping checkpoints, on two threads.
fn play(name: &str, scene: impl FnOnce() -> Scene, shot_seconds: u32) {
    // This starts the count of peak memory afresh.
    let _ = std::fs::write("/proc/self/clear_refs", "5");
    let (scene, started) = (scene(), Instant::now());
    let mut timeline = Timeline::new(&scene, Workers::new(2)).expect("the scene is sound");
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
}

fn battle() {
    play("100,000 soldiers on hills", armies, 60);
}

fn million() {
    play("1,000,000 walkers", || blocks(1_000_000, 2.0), 10);
}

/// The least time of each second of a shot over some runs, summed. `lap` plays one second of each rival in turn, so
/// that a busy spell falls on them all.
fn race<R, const N: usize>(
    shot_seconds: usize,
    rivals: impl Fn() -> R,
    lap: impl Fn(&mut R) -> [f64; N],
) -> [f64; N] {
    let mut best = vec![[f64::MAX; N]; shot_seconds];
    for _ in 0..RUNS {
        let mut rivals = rivals();
        for best in &mut best {
            best.iter_mut().zip(lap(&mut rivals)).for_each(|(best, time)| *best = best.min(time));
        }
    }
    std::array::from_fn(|rival| best.iter().map(|lap| lap[rival]).sum())
}

/// The last column is what this machine allows: two cores may share a cache, or be halves of one.
fn threads() {
    println!(
        "| 100,000 | Two threads, one = 1 | Serial share | Two separate crowds at once |\n|---|--:|--:|--:|"
    );
    let birds = scene("[[group]]\nkind = 'bird'\ncount = 100000\nat = [0, 200, 0]");
    for (name, scene) in
        [("Walkers", blocks(100_000, 2.0)), ("Birds", birds), ("Soldiers on hills", armies())]
    {
        let lap = |[alone, shared, left, right]: &mut [Simulation; 4]| {
            let serial_before = shared.serial_time();
            let (one, two) = (second_of(alone), second_of(shared));
            let both = seconds(|| {
                std::thread::scope(|scope| {
                    scope.spawn(|| second_of(left));
                    second_of(right);
                })
            });
            [one, two, (shared.serial_time() - serial_before).as_secs_f64(), both]
        };
        let [one, two, serial, both] = race(8, || [1, 2, 1, 1].map(|threads| start(&scene, threads)), lap);
        println!("| {name} | {:.2} | {:.1}% | {:.2} |", one / two, 100.0 * serial / one, 2.0 * one / both);
    }
}

fn growth() {
    println!("| Walkers, one thread | 10,000: ms a step | 100,000 | Times |\n|---|--:|--:|--:|");
    let layouts: [(_, Layout); 4] = [
        ("Two blocks that meet", |count| blocks(count, 2.0)),
        ("Two blocks 10 km apart", |count| blocks(count, 10_000.0)),
        ("A thin ring", ring),
        ("Everyone on one point", heap),
    ];
    for (name, layout) in layouts {
        let pair = || [10_000, 100_000].map(|count| start(&layout(count), 1));
        let [few, many] = race(5, pair, |pair| pair.each_mut().map(second_of));
        println!("| {name} | {:.2} | {:.1} | {:.1} |", few / 0.12, many / 0.12, many / few);
    }
}

fn first_frames() {
    for kind in ["bird", "fish", "walker", "soldier"] {
        let first_frame = || {
            let scene = scene(&format!("[[group]]\nkind = '{kind}'\ncount = 500"));
            let mut timeline = Timeline::new(&scene, Workers::new(0)).expect("the scene is sound");
            std::hint::black_box([timeline.frame(1.0), timeline.frame(2.0)]);
        };
        println!(
            "500 of kind {kind}: from the scene's text to its second frame in {:.1} ms",
            1e3 * seconds(first_frame)
        );
    }
}

fn main() {
    let asked: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let parts: [(_, fn()); 5] = [
        ("start", first_frames),
        ("growth", growth),
        ("threads", threads),
        ("battle", battle),
        ("million", million),
    ];
    for (_, run) in parts.iter().filter(|(name, _)| asked.is_empty() || asked.iter().any(|it| it == name)) {
        run();
        println!();
    }
}
