//! Shadows: the scene's depth as the sun sees it.

use crowdsim_review::camera::Camera;
use glam::{Mat3, Vec2, Vec3};

use super::body::Body;
use super::culling::{self, GridPoint, may_show};
use super::triangle;

/// Metres across the coarse map. A camera near its target has that map too, since it sees far beyond the fine one.
const COARSE: f32 = 120.0;

/// The height of whatever is nearest the sun, on a square grid round the camera's target.
pub struct ShadowMap {
    heights: Vec<f32>,
    side: usize,
    /// From a relative point to grid cells across, and metres towards the sun.
    to_grid: Mat3,
    /// The depth bias in metres, which keeps a surface from shadowing itself.
    bias: f32,
}

impl ShadowMap {
    /// Empty maps of up to `side` by `side` cells that cover what `camera` sees, the finest first.
    pub fn cascade(side: usize, camera: &Camera, sun: Vec3) -> Vec<Self> {
        let fine = 2.2 * camera.distance;
        let coarse = (fine < 0.5 * COARSE).then(|| Self::new(side.min(2048), COARSE, sun));
        std::iter::once(Self::new(side, fine, sun)).chain(coarse).collect()
    }

    fn new(side: usize, metres: f32, sun: Vec3) -> Self {
        let cell = metres / side as f32;
        let across = sun.cross(Vec3::Y).normalize();
        let to_grid = Mat3::from_cols(across / cell, across.cross(sun) / cell, sun).transpose();
        Self { heights: vec![f32::MIN; side * side], side, to_grid, bias: 0.02 + cell }
    }

    fn locate(&self, point: Vec3) -> Vec3 {
        self.to_grid * point + Vec3::new(0.5, 0.5, 0.0) * self.side as f32
    }

    /// Draws a triangle into the map. `mask` is given the corners on the grid, and returns an alpha test that takes
    /// barycentric weights.
    pub fn cast<M: Fn(Vec3) -> bool>(&mut self, corners: [Vec3; 3], mask: impl Fn([Vec2; 3]) -> M) {
        let corners = corners.map(|corner| self.locate(corner));
        let (cells, heights) = (corners.map(Vec3::truncate), Vec3::from(corners.map(|corner| corner.z)));
        let mut is_solid = None;
        triangle::fill(cells, Vec3::AXES, [self.side; 2], |i, weights| {
            let height = weights.dot(heights);
            if height > self.heights[i] && is_solid.get_or_insert_with(|| mask(cells))(weights) {
                self.heights[i] = height;
            }
        });
    }

    /// Metres across a cell.
    pub fn cell(&self) -> f32 {
        self.to_grid.row(0).length_recip()
    }

    /// Draws a body into the map. `bounds` hold it, and `grid` is a buffer.
    pub fn cast_body(&mut self, body: &Body, bounds: [Vec3; 2], grid: &mut Vec<GridPoint>) {
        let places = culling::corners(bounds).map(|it| self.locate(it).truncate());
        let (window, sun) = (culling::window_round(places, 1.0, [self.side; 2]), self.to_grid.row(2));
        if window[0].cmpge(window[1]).any() {
            return;
        }
        grid.clear();
        grid.extend(
            body.positions().map(|it| self.locate(it)).map(|it| GridPoint::new(it.truncate(), it.z, window)),
        );
        for (shader, triangles) in body.parts() {
            for &triangle @ [a, b, c] in triangles {
                let on_grid = [&grid[a as usize], &grid[b as usize], &grid[c as usize]];
                if !may_show(on_grid, |x, y| self.heights[y * self.side + x]) {
                    continue;
                }
                let [a, b, c] = body.corners(triangle);
                if !body.is_closed || (b - a).cross(c - a).dot(sun) > 0.0 {
                    self.cast([a, b, c], |cells| {
                        let face =
                            (!shader.is_opaque()).then(|| shader.on_triangle(body.skin, triangle, cells));
                        move |weights| face.as_ref().is_none_or(|face| face.covers(weights, 0.5))
                    });
                }
            }
        }
    }

    /// How much of the sun reaches a point, from 0 to 1, if the map covers it.
    pub fn light(&self, point: Vec3) -> Option<f32> {
        let at = self.locate(point) - Vec3::new(0.5, 0.5, -self.bias);
        let last = (self.side - 1) as f32;
        if !(at.x >= 0.0 && at.y >= 0.0 && at.x < last && at.y < last) {
            return None;
        }
        let (x, y) = (at.x as u32, at.y as u32);
        let first = y as usize * self.side + x as usize;
        let lit = |offset: usize| f32::from(u8::from(self.heights[first + offset] <= at.z));
        let row = |offset: usize| lit(offset) + (lit(offset + 1) - lit(offset)) * (at.x - x as f32);
        Some(row(0) + (row(self.side) - row(0)) * (at.y - y as f32))
    }
}
