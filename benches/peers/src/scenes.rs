//! The scenes that are timed, apart from the crush.

use std::sync::Arc;

use crowdsim_geometry::Mesh;
use crowdsim_scene::{Point, Scene};
use glam::DVec3;

use crate::race::Failure;

/// A scene in a form that the last release reads too.
pub struct Shot {
    pub text: String,
    /// What `ground.obj` names in the text.
    pub ground: Mesh,
    pub agents: usize,
}

impl Shot {
    pub fn scene(&self) -> Result<Scene, Failure> {
        let mut scene = Scene::from_toml(&self.text)?;
        scene.assets.meshes.insert("ground.obj".into(), Arc::new(self.ground.clone()));
        Ok(scene)
    }
}

/// Birds with every default.
pub fn flock(agents: usize) -> Shot {
    let text = format!("[[group]]\nkind = 'bird'\ncount = {agents}\nat = [0, 200, 0]\n");
    Shot { text, ground: Mesh::default(), agents }
}

/// Two armies on hills, whose fronts are 16 m apart.
pub fn battle(agents: usize) -> Shot {
    let army = |name: &str, x: i32| {
        let count = agents / 2;
        format!(
            "[[group]]\nname = '{name}'\nkind = 'soldier'\ncount = {count}\nat = [{x}, 0, 0]\nanchor = 'front'\n"
        )
    };
    let text = format!("[world]\nground = 'ground.obj'\n{}{}", army("red", -8), army("blue", 8));
    Shot { text, ground: hills(), agents }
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

/// Walkers with every default, from the start to the goal that `walker` gives each.
fn walkers(count: usize, walker: impl Fn(usize) -> [DVec3; 2]) -> Result<Scene, Failure> {
    let mut scene = Scene::from_toml("[[group]]\nkind = 'walker'\npoints = 'p.csv'")?;
    let row = |[position, goal]: [DVec3; 2]| Point { position, goal: Some(goal), ..Point::default() };
    scene.assets.points.insert("p.csv".into(), Arc::new((0..count).map(walker).map(row).collect()));
    Ok(scene)
}

/// Two square blocks, `gap` metres apart, that walk at each other.
pub fn blocks(count: usize, gap: f64) -> Result<Scene, Failure> {
    let side = (count / 2).isqrt();
    walkers(count, |id| {
        let (way, index) = if id < count / 2 { (-1.0, id) } else { (1.0, id - count / 2) };
        let start = DVec3::new(way * (gap / 2.0 + (index / side) as f64), 0.0, (index % side) as f64);
        [start, start - DVec3::X * way * 1000.0]
    })
}

/// Three deep, walking to the far side.
pub fn ring(count: usize) -> Result<Scene, Failure> {
    let round = count.div_ceil(3) as f64;
    walkers(count, |id| {
        let (sin, cos) = libm::sincos((id / 3) as f64 / round * std::f64::consts::TAU);
        let start = DVec3::new(cos, 0.0, sin) * (round / std::f64::consts::TAU + (id % 3) as f64);
        [start, -start]
    })
}

pub fn heap(count: usize) -> Result<Scene, Failure> {
    walkers(count, |_| [DVec3::ZERO, DVec3::X * 1000.0])
}
