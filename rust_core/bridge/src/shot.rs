//! The running simulations, found by a hash of all that they depend on.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use crowdsim_formats::load_assets;
use crowdsim_sim::{Cast, Clock, Frame, Scene, Timeline, Workers};

use crate::solver::CONNECTED_GROUND;
use crate::space::Space;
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
        if let Ok(live) = &shot.live {
            *lock(&live.timeline) = Err("the plug-in was unloaded".into());
        }
    }
    lock(&STORE).workers = None;
}

/// A scene and its simulation, or what is wrong with either.
pub struct Shot {
    pub key: String,
    pub space: Space,
    /// With its files loaded, but perhaps failing the checks of settings against each other.
    pub scene: Result<Scene>,
    pub live: Result<Live>,
}

pub struct Live {
    pub cast: Cast,
    pub clock: Clock,
    pub winding: Mutex<Winding>,
    timeline: Mutex<Result<Timeline>>,
    /// Each output asks for the same frame in turn.
    latest: Mutex<Option<Arc<Frame>>>,
}

fn key(scene: &Result<Scene>, space: Space) -> String {
    let mut hasher = DefaultHasher::new();
    (space.z_up, space.metre.to_bits(), scene.as_ref().map(Scene::to_toml)).hash(&mut hasher);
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

fn with_files(mut scene: Scene) -> Result<Scene> {
    let mut named = scene.clone();
    if scene.assets.meshes.contains_key(CONNECTED_GROUND) {
        named.world.unset("ground");
    }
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
    pub fn open(scene: Result<Scene>, space: Space) -> Arc<Shot> {
        let key = key(&scene, space);
        Shot::find(&key).unwrap_or_else(|| {
            let scene = scene.and_then(with_files);
            let live = scene.as_ref().map_err(String::clone).and_then(|scene| guarded(|| Live::new(scene)));
            let shot = Arc::new(Shot { key, space, scene, live });
            let mut store = lock(&STORE);
            store.shots.retain(|shot| shot.strong_count() > 0);
            store.shots.push(Arc::downgrade(&shot));
            shot
        })
    }

    pub fn scene(&self) -> Result<&Scene> {
        self.scene.as_ref().map_err(String::clone)
    }

    pub fn live(&self) -> Result<&Live> {
        self.live.as_ref().map_err(String::clone)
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
                return Ok(lock(&self.latest).insert(Arc::new(frame)).clone());
            }
            steps *= 2;
        }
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

    pub fn preset(mode: &str, agents: usize) -> Arc<Shot> {
        Shot::open(Ok(Scene::preset(mode, agents).unwrap()), crate::solver::space(false, 1.0))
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
