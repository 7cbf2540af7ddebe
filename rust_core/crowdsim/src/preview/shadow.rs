//! Shadows: the scene's depth as the sun sees it.

use glam::{Mat3, Vec3};

use super::camera::Camera;
use super::raster;

/// The height of whatever is nearest the sun, on a square grid round the camera's target.
pub struct ShadowMap {
    heights: Vec<f32>,
    side: usize,
    /// From a relative point to grid cells across, and metres towards the sun.
    to_grid: Mat3,
    /// Metres by which a surface may be below itself without being in its own shadow.
    slack: f32,
}

impl ShadowMap {
    /// An empty map of `side` by `side` cells that covers what `camera` frames.
    pub fn new(side: usize, camera: &Camera, sun: Vec3) -> Self {
        let cell = 2.2 * camera.distance / side as f32;
        let across = sun.cross(Vec3::Y).normalize();
        let to_grid = Mat3::from_cols(across / cell, across.cross(sun) / cell, sun).transpose();
        Self { heights: vec![f32::MIN; side * side], side, to_grid, slack: 0.02 + cell }
    }

    fn locate(&self, point: Vec3) -> Vec3 {
        self.to_grid * point + Vec3::new(0.5, 0.5, 0.0) * self.side as f32
    }

    /// Lets a triangle cast a shadow.
    pub fn cast(&mut self, corners: [Vec3; 3]) {
        let corners = corners.map(|corner| self.locate(corner));
        raster::fill(corners.map(Vec3::truncate), corners, [self.side; 2], |i, point| {
            self.heights[i] = self.heights[i].max(point.z);
        });
    }

    /// How much of the sun reaches a point, from 0 to 1.
    pub fn light(&self, point: Vec3) -> f32 {
        let at = self.locate(point) - Vec3::new(0.5, 0.5, -self.slack);
        let last = (self.side - 1) as f32;
        if !(at.x >= 0.0 && at.y >= 0.0 && at.x < last && at.y < last) {
            return 1.0;
        }
        let (x, y) = (at.x as u32, at.y as u32);
        let first = y as usize * self.side + x as usize;
        let lit = |offset: usize| f32::from(u8::from(self.heights[first + offset] <= at.z));
        let row = |offset: usize| lit(offset) + (lit(offset + 1) - lit(offset)) * (at.x - x as f32);
        row(0) + (row(self.side) - row(0)) * (at.y - y as f32)
    }
}
