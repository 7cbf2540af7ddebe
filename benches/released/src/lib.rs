//! The last release of crowdSim, on one thread, behind the functions of `benches/peers/cpp/peer.h`.

use std::cell::OnceCell;
use std::ffi::{CStr, c_char};
use std::slice::from_raw_parts;
use std::sync::Arc;

use crowdsim_geometry::Mesh;
use crowdsim_sim::{Scene, Simulation, Workers};
use glam::{DVec3, Vec3};

pub struct Peer {
    simulation: Simulation,
    /// Of the present step.
    positions: OnceCell<Vec<Vec3>>,
}

/// A simulation of a scene, in which `ground.obj` names the mesh. Null if the scene is refused.
///
/// # Safety
/// The text ends in a zero, and each other pointer is to as many items as its count says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn peer_from_scene(
    text: *const c_char,
    vertices: *const DVec3,
    vertex_count: usize,
    triangles: *const [u32; 3],
    triangle_count: usize,
) -> Option<Box<Peer>> {
    // SAFETY: the caller vouches for the pointers.
    let (text, vertices, triangles) = unsafe {
        (
            CStr::from_ptr(text),
            from_raw_parts(vertices, vertex_count),
            from_raw_parts(triangles, triangle_count),
        )
    };
    let mut scene = Scene::from_toml(text.to_str().ok()?).ok()?;
    let ground = Mesh { vertices: vertices.into(), triangles: triangles.into() };
    scene.assets.meshes.insert("ground.obj".into(), Arc::new(ground));
    let simulation = Simulation::new(&scene, Workers::new(1)).ok()?;
    Some(Box::new(Peer { simulation, positions: OnceCell::new() }))
}

#[unsafe(no_mangle)]
pub extern "C" fn peer_step(peer: &mut Peer) {
    peer.simulation.step();
    peer.positions.take();
}

#[unsafe(no_mangle)]
pub extern "C" fn peer_position(peer: &Peer, index: usize) -> Vec3 {
    let positions = peer.positions.get_or_init(|| {
        let frame = peer.simulation.frame();
        frame.agents.iter().map(|agent| frame.world_position(agent).as_vec3()).collect()
    });
    positions[index]
}

#[unsafe(no_mangle)]
pub extern "C" fn peer_free(_: Box<Peer>) {}
