//! Very large crowds, a second thread, and ten times the agents. Peak memory is read on Linux only.
//!
//! `cargo bench -p crowdsim-sim --bench scale [-- battle|million|threads|growth|start]`

use std::sync::Arc;
use std::time::Instant;

use crowdsim_geometry::Mesh;
use crowdsim_sim::scene::Point;
use crowdsim_sim::{Scene, Simulation, Timeline, Workers};
use glam::DVec3;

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

/// The seconds that each takes for some seconds of the shot. They take turns, so that a busy spell falls on both.
fn race(pair: &mut [Simulation; 2], shot_seconds: usize) -> [f64; 2] {
    let laps = (0..shot_seconds).map(|_| pair.each_mut().map(second_of));
    laps.fold([0.0; 2], |sum, lap| [sum[0] + lap[0], sum[1] + lap[1]])
}

fn threads() {
    println!("| 100,000 | Two threads, one = 1 | Serial share |\n|---|--:|--:|");
    let birds = || scene("[[group]]\nkind = 'bird'\ncount = 100000\nat = [0, 200, 0]");
    for (name, scene) in
        [("Walkers", blocks(100_000, 2.0)), ("Birds", birds()), ("Soldiers on hills", armies())]
    {
        let mut pair = [start(&scene, 1), start(&scene, 2)];
        let [one, two] = race(&mut pair, 20);
        println!("| {name} | {:.2} | {:.1}% |", one / two, 100.0 * pair[1].serial_time().as_secs_f64() / one);
    }
}

fn growth() {
    println!("| Walkers, one thread | 10,000: ms a step | 100,000 | Times |\n|---|--:|--:|--:|");
    let layouts: [(_, fn(usize) -> Scene); 4] = [
        ("Two blocks that meet", |count| blocks(count, 2.0)),
        ("Two blocks 10 km apart", |count| blocks(count, 10_000.0)),
        ("A thin ring", ring),
        ("Everyone on one point", heap),
    ];
    for (name, layout) in layouts {
        let [few, many] = race(&mut [10_000, 100_000].map(|count| start(&layout(count), 1)), 5);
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
