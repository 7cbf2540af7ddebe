//! What does not move: the ground, walls and pillars.

use std::f64::consts::TAU;

use crowdsim_geometry::{Mesh, Tree};
use crowdsim_sim::Scene;
use crowdsim_sim::scene::Obstacle;
use glam::{DVec2, DVec3, Vec3};

use super::canvas::{Canvas, Surface, Vertex};

const STONE: Surface = Surface::Solid([200, 194, 182]);
/// Faces of the ground that meet more sharply than this cosine keep their edge.
const CREASE: f32 = 0.9;
const PILLAR_SIDES: usize = 24;
/// Walls have no thickness, but are drawn with this many metres so that they show from above.
const WALL_THICKNESS: f64 = 0.1;

/// The scenery of a shot.
pub struct Set {
    /// The ground mesh, and the normal at each of its vertices.
    terrain: Option<(Mesh, Vec<Vec3>)>,
    /// The height of the endless floor, drawn when there is no mesh.
    floor: f64,
    /// The convex pieces of obstacles: the foot and the top of each corner.
    blocks: Vec<Vec<[DVec3; 2]>>,
}

impl Set {
    /// The scenery of `scene`. With no ground mesh, the floor is at the height `floor`.
    pub fn of(scene: &Scene, floor: f64) -> Self {
        let terrain = scene.ground_mesh().map(|mesh| {
            let normals = vertex_normals(&mesh);
            (mesh, normals)
        });
        let heights =
            terrain.as_ref().filter(|_| !scene.obstacles.is_empty()).map(|(mesh, _)| Heights::of(mesh));
        let mut blocks = Vec::new();
        for obstacle in &scene.obstacles {
            let post = |corner: DVec2| {
                let ground = heights.as_ref().and_then(|heights| heights.at(corner)).unwrap_or(0.0);
                // Sunk a little into uneven ground, so that no gap shows beneath.
                let foot = if heights.is_some() { ground - 0.3 } else { ground };
                [foot, ground + f64::from(obstacle.height())].map(|y| DVec3::new(corner.x, y, corner.y))
            };
            blocks.extend(
                outlines(obstacle).into_iter().map(|outline| outline.into_iter().map(post).collect()),
            );
        }
        Self { terrain, floor, blocks }
    }

    pub fn draw(&self, canvas: &mut Canvas) {
        match &self.terrain {
            Some((mesh, normals)) => draw_terrain(canvas, mesh, normals),
            None => draw_floor(canvas, self.floor),
        }
        for posts in &self.blocks {
            draw_block(canvas, posts);
        }
    }
}

/// Finds the height of the ground.
struct Heights {
    tree: Tree,
    /// A point above the whole mesh, from which the tree is measured.
    origin: DVec3,
}

impl Heights {
    fn of(mesh: &Mesh) -> Self {
        let highest = mesh.vertices.iter().copied().max_by(|a, b| a.y.total_cmp(&b.y));
        let origin = highest.unwrap_or_default() + DVec3::Y;
        let corner = |i: u32| (mesh.vertices[i as usize] - origin).as_vec3();
        Self { tree: Tree::new(mesh.triangles.iter().map(|triangle| triangle.map(corner)).collect()), origin }
    }

    fn at(&self, place: DVec2) -> Option<f64> {
        let above = (DVec3::new(place.x, self.origin.y, place.y) - self.origin).as_vec3();
        self.tree.cast(above, Vec3::NEG_Y, 1e8).map(|hit| self.origin.y - f64::from(hit.distance))
    }
}

fn vertex_normals(mesh: &Mesh) -> Vec<Vec3> {
    let mut normals = vec![Vec3::ZERO; mesh.vertices.len()];
    for triangle in &mesh.triangles {
        let [a, b, c] = triangle.map(|i| mesh.vertices[i as usize]);
        for &corner in triangle {
            normals[corner as usize] += (b - a).cross(c - a).as_vec3();
        }
    }
    normals.into_iter().map(|normal| normal.normalize_or(Vec3::Y)).collect()
}

/// An obstacle seen from above, as convex pieces.
fn outlines(obstacle: &Obstacle) -> Vec<Vec<DVec2>> {
    if let Some(centre) = obstacle.pillar_at() {
        let radius = f64::from(obstacle.pillar_radius());
        let corner = |i| centre + DVec2::from_angle(TAU * i as f64 / PILLAR_SIDES as f64) * radius;
        return vec![(0..PILLAR_SIDES).map(corner).collect()];
    }
    let mut pieces = Vec::new();
    for pair in obstacle.wall().windows(2) {
        let across = (pair[1] - pair[0]).normalize_or_zero().perp() * (WALL_THICKNESS / 2.0);
        // In short lengths, which follow the ground.
        let count = pair[0].distance(pair[1]).ceil().clamp(1.0, 256.0);
        for i in 0..count as u32 {
            let [from, to] = [i, i + 1].map(|i| pair[0].lerp(pair[1], f64::from(i) / count));
            pieces.push(vec![from - across, to - across, to + across, from + across]);
        }
    }
    pieces
}

fn draw_terrain(canvas: &mut Canvas, mesh: &Mesh, normals: &[Vec3]) {
    for triangle in &mesh.triangles {
        let corners = triangle.map(|i| canvas.camera.relative(mesh.vertices[i as usize]));
        let flat = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or(Vec3::Y);
        let vertex = |i: usize| {
            let smooth = normals[triangle[i] as usize];
            Vertex { position: corners[i], normal: if smooth.dot(flat) > CREASE { smooth } else { flat } }
        };
        canvas.triangle([0, 1, 2].map(vertex), Surface::Ground);
    }
}

fn draw_floor(canvas: &mut Canvas, height: f64) {
    // Far enough that the haze hides the edge.
    let (reach, y) = (100.0 * canvas.camera.distance, (height - canvas.camera.target.y) as f32);
    let corners = [(-2.0, -1.0), (2.0, -1.0), (0.0, 2.0)].map(|(x, z)| Vec3::new(x * reach, y, z * reach));
    canvas.facet(corners, Surface::Ground);
}

fn draw_block(canvas: &mut Canvas, posts: &[[DVec3; 2]]) {
    let camera = canvas.camera;
    let post = |i: usize| posts[i % posts.len()].map(|point| camera.relative(point));
    for i in 0..posts.len() {
        let ([foot, top], [next_foot, next_top]) = (post(i), post(i + 1));
        canvas.facet([foot, next_foot, next_top], STONE);
        canvas.facet([foot, next_top, top], STONE);
        canvas.facet([post(0)[1], top, next_top], STONE);
    }
}
