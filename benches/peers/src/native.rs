//! An engine in a library that `scripts/bench` has built around `cpp/peer.h`.

use std::ffi::{CString, c_char, c_void};
use std::path::Path;

use glam::{DVec3, Vec3};
use libloading::Library;

use crate::crush::{RULES, Rules, Walker};
use crate::race::{Engine, Failure};
use crate::scenes::Shot;

type Peer = *mut c_void;

pub struct Native {
    peer: Peer,
    count: usize,
    step: unsafe extern "C" fn(Peer),
    position: unsafe extern "C" fn(Peer, usize) -> Vec3,
    free: unsafe extern "C" fn(Peer),
    /// Keeps the functions above loaded.
    _library: Library,
}

impl Native {
    /// A C++ engine on the crush.
    pub fn crush(path: &Path, walkers: &[Walker]) -> Result<Self, Failure> {
        type New = unsafe extern "C" fn(*const Walker, usize, Rules) -> Peer;
        Self::load(path, walkers.len(), |library| {
            // SAFETY: these types are those of cpp/peer.h, and `peer_new` copies the walkers.
            Ok(unsafe { library.get::<New>(b"peer_new")?(walkers.as_ptr(), walkers.len(), RULES) })
        })
    }

    /// The last release of crowdSim on a shot.
    pub fn released(libraries: &Path, shot: &Shot) -> Result<Self, Failure> {
        type New = unsafe extern "C" fn(*const c_char, *const DVec3, usize, *const [u32; 3], usize) -> Peer;
        let text = CString::new(shot.text.as_str())?;
        let (vertices, triangles) = (&shot.ground.vertices, &shot.ground.triangles);
        Self::load(&libraries.join("libreleased.so"), shot.agents, |library| {
            // SAFETY: this type is that of benches/released, which copies what it is given.
            Ok(unsafe {
                let new = library.get::<New>(b"peer_from_scene")?;
                new(text.as_ptr(), vertices.as_ptr(), vertices.len(), triangles.as_ptr(), triangles.len())
            })
        })
    }

    fn load(
        path: &Path,
        count: usize,
        new: impl Fn(&Library) -> Result<Peer, Failure>,
    ) -> Result<Self, Failure> {
        // SAFETY: the library is our own wrapper, and these types are those of cpp/peer.h.
        unsafe {
            let library = Library::new(path)?;
            let step = *library.get(b"peer_step")?;
            let position = *library.get(b"peer_position")?;
            let free = *library.get(b"peer_free")?;
            let peer = new(&library)?;
            if peer.is_null() {
                return Err(format!("{} refused the crowd", path.display()).into());
            }
            Ok(Self { peer, count, step, position, free, _library: library })
        }
    }
}

impl Engine for Native {
    fn step(&mut self) {
        // SAFETY: the peer lives until `drop`.
        unsafe { (self.step)(self.peer) }
    }

    fn positions(&self) -> Vec<Vec3> {
        // SAFETY: the peer lives until `drop`, and holds `count` agents.
        (0..self.count).map(|index| unsafe { (self.position)(self.peer, index) }).collect()
    }
}

impl Drop for Native {
    fn drop(&mut self) {
        // SAFETY: the peer came from this library, which is unloaded only after this.
        unsafe { (self.free)(self.peer) }
    }
}
