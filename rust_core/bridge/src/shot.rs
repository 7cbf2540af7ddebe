//! The running simulations, found by a hash of all that they depend on.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use crowdsim_formats::load_assets;
use crowdsim_sim::scene::{Section, Type, Value};
use crowdsim_sim::{Cast, Clock, Event, Frame, Scene, Timeline, Workers};

use crate::space::Space;
use crate::timing::Timing;
use crate::winding::Winding;
use crate::{Result, guarded};

struct Store {
    /// Nodes own their shots. Solvers with equal inputs share one.
    shots: Vec<Weak<Shot>>,
    workers: Option<Workers>,
}

static STORE: Mutex<Store> = Mutex::new(Store { shots: Vec::new(), workers: None });

/// No lock here guards anything that a panic could leave half changed, except a timeline, which is then dropped.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The plug-in's one pool of threads.
pub fn workers() -> Workers {
    lock(&STORE).workers.get_or_insert_with(|| Workers::new(0)).clone()
}

/// Joins the threads, even if Maya was forced to unload the plug-in while nodes remain.
pub fn shut_down() {
    let shots = std::mem::take(&mut lock(&STORE).shots);
    for shot in shots.iter().filter_map(Weak::upgrade) {
        if let Some(Ok(live)) = shot.live.get() {
            *lock(&live.timeline) = Err("the plug-in was unloaded".into());
        }
    }
    lock(&STORE).workers = None;
}

/// A scene and its simulation, or what is wrong with either.
pub struct Shot {
    pub key: String,
    pub space: Space,
    pub timing: Timing,
    /// With its files loaded, but perhaps failing the checks of settings against each other.
    pub scene: Result<Scene>,
    /// Set up when first needed: a command passes through scenes that nobody will see.
    live: OnceLock<Result<Live>>,
    /// The same shot since Maya's frame rate changed.
    retimed: Mutex<Option<Arc<Shot>>>,
}

pub struct Live {
    pub cast: Cast,
    pub clock: Clock,
    pub winding: Mutex<Winding>,
    timeline: Mutex<Result<Timeline>>,
    /// Each output asks for the same frame in turn.
    latest: Mutex<Option<Arc<Frame>>>,
    reached: AtomicU32,
}

fn key(scene: &Result<Scene>, space: Space, timing: Timing) -> String {
    let mut hasher = DefaultHasher::new();
    (space.z_up, space.metre.to_bits(), scene.as_ref().map(Scene::to_toml)).hash(&mut hasher);
    [timing.start, timing.end, timing.rate].map(f64::to_bits).hash(&mut hasher);
    for scene in scene.iter() {
        for file in scene.files() {
            Path::new(&file.name)
                .metadata()
                .map(|about| (about.len(), about.modified().ok()))
                .ok()
                .hash(&mut hasher);
        }
        for mesh in scene.assets.meshes.values() {
            mesh.vertices.iter().for_each(|vertex| vertex.to_array().map(f64::to_bits).hash(&mut hasher));
            mesh.triangles.hash(&mut hasher);
        }
    }
    format!("{:016x}", hasher.finish())
}

/// A scene of these sections, in which each file has another name or is left out. None is loaded.
pub fn with_files_renamed<'a>(
    sections: impl IntoIterator<Item = &'a Section>,
    rename: impl Fn(&str) -> Option<String>,
) -> Result<Scene> {
    let mut scene = Scene::default();
    for section in sections {
        let mut copy = section.clone();
        for setting in section.table().settings {
            if let (Type::File(_), Some(Value::Text(name))) =
                (setting.value_type, section.given(setting.name))
            {
                match rename(name) {
                    Some(name) => copy.set(setting.name, name.as_str()).map_err(|error| error.message)?,
                    None => copy.unset(setting.name),
                }
            }
        }
        scene.add(copy);
    }
    Ok(scene)
}

fn with_files(mut scene: Scene) -> Result<Scene> {
    // A connected mesh is among the assets already, and has no file.
    let unloaded = |name: &str| (!scene.assets.meshes.contains_key(name)).then(|| name.to_owned());
    let mut named = Scene { assets: scene.assets.clone(), ..with_files_renamed(scene.sections(), unloaded)? };
    let nowhere = Path::new("");
    load_assets(&mut named, nowhere)
        .map_err(|e| if e.path == nowhere { e.message } else { e.to_string() })?;
    scene.assets = named.assets;
    Ok(scene)
}

impl Shot {
    pub fn find(key: &str) -> Option<Arc<Shot>> {
        lock(&STORE).shots.iter().filter_map(Weak::upgrade).find(|shot| shot.key == key)
    }

    /// The shot of a scene whose files are not yet loaded.
    pub fn open(scene: Result<Scene>, space: Space, timing: Timing) -> Arc<Shot> {
        let scene = scene.and_then(|scene| timing.apply(scene));
        let key = key(&scene, space, timing);
        Shot::find(&key).unwrap_or_else(|| {
            let scene = scene.and_then(with_files);
            let shot = Arc::new(Shot {
                key,
                space,
                timing,
                scene,
                live: OnceLock::new(),
                retimed: Mutex::default(),
            });
            let mut store = lock(&STORE);
            store.shots.retain(|shot| shot.strong_count() > 0);
            store.shots.push(Arc::downgrade(&shot));
            shot
        })
    }

    /// The shot at Maya's present frame rate, a change of which dirties no plug.
    pub fn at_rate(self: &Arc<Shot>, rate: f64) -> Arc<Shot> {
        if rate == self.timing.rate {
            return self.clone();
        }
        let mut retimed = lock(&self.retimed);
        retimed.take_if(|shot| shot.timing.rate != rate);
        let open = || Shot::open(self.scene.clone(), self.space, Timing { rate, ..self.timing });
        retimed.get_or_insert_with(open).clone()
    }

    pub fn scene(&self) -> Result<&Scene> {
        self.scene.as_ref().map_err(String::clone)
    }

    pub fn live(&self) -> Result<&Live> {
        self.live.get_or_init(|| guarded(|| Live::new(self.scene()?))).as_ref().map_err(String::clone)
    }
}

impl Live {
    fn new(scene: &Scene) -> Result<Live> {
        let timeline = Timeline::new(scene, workers()).map_err(|error| error.message)?;
        Ok(Live {
            cast: timeline.cast().clone(),
            clock: timeline.clock(),
            winding: Mutex::default(),
            timeline: Mutex::new(Ok(timeline)),
            latest: Mutex::default(),
            reached: AtomicU32::new(0),
        })
    }

    /// The clock's frame at that many seconds after the start.
    pub fn frame_number(&self, seconds: f64) -> f64 {
        self.clock.first_frame + seconds * self.clock.fps
    }

    fn with_timeline<T>(&self, body: impl FnOnce(&mut Timeline) -> T) -> Result<T> {
        let mut held = lock(&self.timeline);
        let timeline = held.as_mut().map_err(|fault| fault.clone())?;
        guarded(|| Ok(body(timeline))).inspect_err(|fault| *held = Err(fault.clone()))
    }

    pub fn frame(&self, number: f64) -> Result<Arc<Frame>> {
        if let Some(frame) = lock(&self.latest).as_ref().filter(|frame| frame.number == number) {
            return Ok(frame.clone());
        }
        // Cached Playback asks for other frames meanwhile, so the lock is let go between runs of steps. The runs
        // lengthen, or two threads could undo each other's progress for ever.
        let mut steps = 1u64;
        loop {
            let run = |timeline: &mut Timeline| {
                (0..steps).any(|_| timeline.approach(number)).then(|| timeline.frame(number))
            };
            if let Some(frame) = self.with_timeline(run)? {
                self.reached.fetch_max(self.clock.steps_for(number), Ordering::Relaxed);
                return Ok(lock(&self.latest).insert(Arc::new(frame)).clone());
            }
            steps *= 2;
        }
    }

    /// The furthest step that has been run.
    pub fn reached(&self) -> u32 {
        self.reached.load(Ordering::Relaxed)
    }

    /// The wanted events among those that have been reached.
    pub fn events(&self, wanted: impl Fn(&Event) -> bool) -> Result<Vec<Event>> {
        self.with_timeline(|timeline| timeline.events().iter().copied().filter(wanted).collect())
    }

    /// The warnings given up to a frame that has been reached.
    pub fn warnings(&self, number: f64) -> Result<Vec<String>> {
        let step = self.clock.locate(number).0;
        self.with_timeline(|timeline| {
            timeline
                .warnings()
                .iter()
                .filter(|warning| warning.step <= step)
                .map(|w| w.message.clone())
                .collect()
        })
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub const FILM: Timing = Timing { start: 1.0 / 24.0, end: 10.0, rate: 24.0 };

    pub fn preset(mode: &str, agents: usize) -> Arc<Shot> {
        Shot::open(Ok(Scene::preset(mode, agents).unwrap()), crate::solver::space(false, 1.0), FILM)
    }

    #[test]
    fn equal_inputs_share_a_shot_for_as_long_as_a_node_holds_it() {
        let shot = preset("walk", 11);
        assert!(Arc::ptr_eq(&shot, &preset("walk", 11)));
        assert_ne!(shot.key, preset("walk", 12).key);
        let key = shot.key.clone();
        drop(shot);
        assert!(Shot::find(&key).is_none());
    }

    #[test]
    fn two_threads_that_ask_for_different_frames_each_get_theirs() {
        let shot = preset("flock", 13);
        let mut alone = Timeline::new(shot.scene().unwrap(), Workers::new(1)).unwrap();
        let expected: Vec<Frame> = (0..60).map(|n| alone.frame(f64::from(n) * 1.5)).collect();
        let check = |frame: &Frame| assert_eq!(*shot.live().unwrap().frame(frame.number).unwrap(), *frame);
        std::thread::scope(|scope| {
            scope.spawn(|| expected.iter().for_each(check));
            expected.iter().rev().for_each(check);
        });
    }

    #[test]
    fn a_panic_in_a_step_becomes_a_lasting_error() {
        let shot = preset("flock", 14);
        let live = shot.live().unwrap();
        assert!(live.with_timeline(|_| panic!("planted")).is_err());
        assert!(live.frame(2.0).unwrap_err().contains("planted"));
    }
}
