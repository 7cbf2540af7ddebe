//! The running simulations, found by a hash of all that they depend on.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use crowdsim_formats::load_assets;
use crowdsim_sim::scene::{Section, Type, Value};
use crowdsim_sim::{Scene, Workers};

pub use crate::live::Live;
use crate::playback::Playback;
use crate::space::Space;
use crate::timing::Timing;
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
            live.stop("the plug-in was unloaded");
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
    /// The file that it is played from, and how many seconds late.
    cache: Option<(String, f64)>,
}

/// What tells one version of a file from the next.
fn stamp(file: &str) -> impl Hash {
    Path::new(file).metadata().map(|about| (about.len(), about.modified().ok())).ok()
}

fn key(scene: &Result<Scene>, space: Space, timing: Timing) -> String {
    let mut hasher = DefaultHasher::new();
    (space.z_up, space.metre.to_bits(), scene.as_ref().map(Scene::to_toml)).hash(&mut hasher);
    [timing.start, timing.end, timing.rate].map(f64::to_bits).hash(&mut hasher);
    for scene in scene.iter() {
        for file in scene.files() {
            stamp(&file.name).hash(&mut hasher);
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
            Shot { key, space, timing, scene, live: OnceLock::new(), retimed: Mutex::default(), cache: None }
                .stored()
        })
    }

    /// The shot in a cache file, played `offset` seconds late.
    pub fn open_cache(file: &str, space: Space, offset: f64, rate: f64) -> Arc<Shot> {
        let mut hasher = DefaultHasher::new();
        (file, stamp(file), space.z_up, [space.metre, offset, rate].map(f64::to_bits)).hash(&mut hasher);
        let key = format!("cache {:016x}", hasher.finish());
        Shot::find(&key).unwrap_or_else(|| {
            let mut timing = Timing { start: offset, end: offset, rate };
            let (live, scene) = match Playback::open(file) {
                Ok((playback, scene)) => {
                    let clock = playback.cache.clock();
                    timing.start += clock.first_frame / clock.fps;
                    timing.end += playback.cache.range()[1] as f64 / clock.fps;
                    (Live::of_cache(playback), scene)
                }
                Err(fault) => (Err(fault.clone()), Err(fault)),
            };
            let cache = Some((file.into(), offset));
            Shot { key, space, timing, scene, live: live.into(), retimed: Mutex::default(), cache }.stored()
        })
    }

    fn stored(self) -> Arc<Shot> {
        let (shot, mut store) = (Arc::new(self), lock(&STORE));
        store.shots.retain(|shot| shot.strong_count() > 0);
        store.shots.push(Arc::downgrade(&shot));
        shot
    }

    /// The shot at Maya's present frame rate, a change of which dirties no plug.
    pub fn at_rate(self: &Arc<Shot>, rate: f64) -> Arc<Shot> {
        if rate == self.timing.rate {
            return self.clone();
        }
        let mut retimed = lock(&self.retimed);
        retimed.take_if(|shot| shot.timing.rate != rate);
        let open = || match &self.cache {
            Some((file, offset)) => Shot::open_cache(file, self.space, *offset, rate),
            None => Shot::open(self.scene.clone(), self.space, Timing { rate, ..self.timing }),
        };
        retimed.get_or_insert_with(open).clone()
    }

    pub fn scene(&self) -> Result<&Scene> {
        self.scene.as_ref().map_err(String::clone)
    }

    pub fn live(&self) -> Result<&Live> {
        self.live.get_or_init(|| guarded(|| Live::new(self.scene()?))).as_ref().map_err(String::clone)
    }
}

#[cfg(test)]
pub mod tests {
    use crowdsim_sim::{Frame, Timeline};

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
        assert!(live.with_source::<()>(|_| panic!("planted")).is_err());
        assert!(live.frame(2.0).unwrap_err().contains("planted"));
    }
}
