//! `--background`: a second thread that evaluates other frames through the same node objects, as Cached Playback does.
//! It has its own copy of the scene, and runs from a change of time until the next command that may edit.

use std::{
    cell::{Cell, RefCell},
    sync::{
        Arc, Barrier,
        atomic::{AtomicBool, Ordering},
    },
    thread::JoinHandle,
};

use crate::{
    api::ffi,
    graph::{
        Plug, Scene,
        evaluate::{refresh, set_clock},
        scene,
        types::Kind,
    },
    mel::value::Value,
    require, violation,
};

/// How many of its frames the thread evaluates again once it is alone.
const CHECKED: usize = 8;

thread_local! {
    pub static WANTED: Cell<bool> = const { Cell::new(false) };
    static RUNNING: RefCell<Option<(Arc<AtomicBool>, JoinHandle<()>)>> = RefCell::default();
}

pub fn before_command(name: &str, args: &[Value]) {
    let is_query = args.first().is_some_and(|flag| flag.text() == "-query");
    if name == "currentTime" && WANTED.get() && RUNNING.with_borrow(Option::is_none) {
        start();
    } else if !is_query && !["currentTime", "getAttr"].contains(&name) {
        stop();
    }
}

pub fn stop() {
    if let Some((stop, thread)) = RUNNING.take() {
        stop.store(true, Ordering::Relaxed);
        thread.join().unwrap_or_else(|_| violation("the second thread panicked"));
    }
}

fn start() {
    let copy = scene(|s| Scene {
        attributes: s.attributes.clone(),
        types: s.types.clone(),
        nodes: s.nodes.clone(),
        sources: s.sources.clone(),
        outgoing: s.outgoing.clone(),
        settings: s.settings.clone(),
        ..Scene::default()
    });
    let (stop, begun) = (Arc::new(AtomicBool::new(false)), Arc::new(Barrier::new(2)));
    let (stopped, begin) = (stop.clone(), begun.clone());
    let thread = std::thread::spawn(move || {
        ffi::adopt_thread();
        let ([first, last, ..], rate) = (copy.settings.range, copy.settings.rate.1);
        let halves = (2.0 * (last - first) * rate).round() as usize + 1;
        scene(|s| *s = copy);
        begin.wait();
        let mut seen = Vec::new();
        while seen.is_empty() || !stopped.load(Ordering::Relaxed) {
            let seconds = first + (seen.len() * 7919 % halves) as f64 / (2.0 * rate);
            seen.push((seconds, evaluate(seconds)));
        }
        for (seconds, outputs) in seen.iter().step_by(seen.len().div_ceil(CHECKED)) {
            require(evaluate(*seconds) == *outputs, || {
                format!("frame {} was not the same while another thread evaluated", seconds * rate)
            });
        }
    });
    begun.wait();
    RUNNING.set(Some((stop, thread)));
}

/// A hash of every output that depends on time.
fn evaluate(seconds: f64) -> u64 {
    set_clock(seconds);
    let mut hasher = std::hash::DefaultHasher::new();
    for node in scene(|s| s.living().filter(|&node| s.nodes[node].object.is_some()).collect::<Vec<_>>()) {
        let outputs: Vec<usize> = scene(|s| {
            let clocks = s.entering(node).filter(|(from, _)| s.about(*from).kind == Kind::Time);
            clocks.flat_map(|(_, input)| s.about(input).affects.clone()).collect()
        });
        outputs.iter().for_each(|&attribute| refresh(Plug { node, attribute, index: None }));
        scene(|s| {
            for value in s.nodes[node].values.iter().filter(|value| outputs.contains(&s.root(value.0.0))) {
                std::hash::Hash::hash(&format!("{value:?}"), &mut hasher);
            }
        });
    }
    std::hash::Hasher::finish(&hasher)
}
