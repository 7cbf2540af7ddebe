//! A C++ engine, loaded from a library that `scripts/bench` has built around `cpp/peer.h`.

use std::ffi::c_void;
use std::path::Path;

use glam::Vec3;
use libloading::Library;

use crate::crush::{RULES, Rules, Walker};
use crate::race::{Engine, Failure};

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
    pub fn new(path: &Path, walkers: &[Walker]) -> Result<Self, Failure> {
        type New = unsafe extern "C" fn(*const Walker, usize, Rules) -> Peer;
        // SAFETY: the library is our own wrapper, these types are those of cpp/peer.h, and `peer_new` copies
        // the walkers.
        unsafe {
            let library = Library::new(path)?;
            let step = *library.get(b"peer_step")?;
            let position = *library.get(b"peer_position")?;
            let free = *library.get(b"peer_free")?;
            let peer = library.get::<New>(b"peer_new")?(walkers.as_ptr(), walkers.len(), RULES);
            if peer.is_null() {
                return Err(format!("{} refused the crowd", path.display()).into());
            }
            Ok(Self { peer, count: walkers.len(), step, position, free, _library: library })
        }
    }
}

impl Engine for Native {
    fn step(&mut self) {
        // SAFETY: the peer lives until `drop`.
        unsafe { (self.step)(self.peer) }
    }

    fn positions(&self) -> Vec<Vec3> {
        // SAFETY: the peer lives until `drop`, and holds `count` walkers.
        (0..self.count).map(|index| unsafe { (self.position)(self.peer, index) }).collect()
    }
}

impl Drop for Native {
    fn drop(&mut self) {
        // SAFETY: the peer came from this library, which is unloaded only after this.
        unsafe { (self.free)(self.peer) }
    }
}
