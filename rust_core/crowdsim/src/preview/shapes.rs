//! The few solids that figures are built of.

use std::f32::consts::TAU;

use glam::{Affine3A, Vec3};

use super::canvas::{Canvas, Surface, Vertex};
use super::colours::Colour;

const MAX_SIDES: usize = 12;

/// The outline of a solid of revolution: how far along its axis, from 0 to 1, and how wide there.
pub type Profile = [(f32, f32)];

pub const BALL: &Profile = &[(0.0, 0.0), (0.1, 0.6), (0.33, 0.95), (0.67, 0.95), (0.9, 0.6), (1.0, 0.0)];
pub const LIMB: &Profile = &[(-0.1, 0.0), (0.0, 1.0), (1.0, 0.8), (1.1, 0.0)];
pub const SPIKE: &Profile = &[(0.0, 1.0), (0.8, 0.8), (1.0, 0.0)];

/// Draws solids given in a figure's own space: Y up, facing +Z.
pub struct Pen<'a> {
    canvas: &'a mut Canvas,
    placement: Affine3A,
    /// Points on a unit circle: more, the larger the figure is in the picture.
    circle: [(f32, f32); MAX_SIDES],
    sides: usize,
}

impl<'a> Pen<'a> {
    /// A pen for a figure that is `pixels` tall in the picture.
    pub fn new(canvas: &'a mut Canvas, placement: Affine3A, pixels: f32) -> Self {
        let sides = ((pixels / 20.0) as usize + if pixels < 16.0 { 3 } else { 4 }).min(MAX_SIDES);
        let mut circle = [(0.0, 0.0); MAX_SIDES];
        for (i, point) in circle[..sides].iter_mut().enumerate() {
            *point = libm::sincosf(TAU * (i as f32 + 0.5) / sides as f32);
        }
        Self { canvas, placement, circle, sides }
    }

    /// A solid of revolution from one point to another. `radii` are sideways, and the other way across.
    pub fn solid(&mut self, [from, to]: [Vec3; 2], radii: [f32; 2], profile: &Profile, colour: Colour) {
        let along = (to - from).normalize_or(Vec3::Y);
        let side = Vec3::X.reject_from_normalized(along).normalize_or(Vec3::Z);
        let other = along.cross(side);
        let mut last = [Vertex::default(); MAX_SIDES];
        for (i, &(t, width)) in profile.iter().enumerate() {
            let (before, after) = (profile[i.saturating_sub(1)], profile[(i + 1).min(profile.len() - 1)]);
            let slope = (before.1 - after.1) * radii[0] / ((after.0 - before.0) * from.distance(to));
            let mut ring = [Vertex::default(); MAX_SIDES];
            for (vertex, (sin, cos)) in ring.iter_mut().zip(&self.circle[..self.sides]) {
                let position =
                    from.lerp(to, t) + (side * (sin * radii[0]) + other * (cos * radii[1])) * width;
                let normal = self.placement.transform_vector3(side * *sin + other * *cos + along * slope);
                *vertex = Vertex {
                    position: self.placement.transform_point3(position),
                    normal: normal.normalize_or(Vec3::Y),
                };
            }
            for a in (0..self.sides).filter(|_| i > 0) {
                let b = (a + 1) % self.sides;
                if before.1 > 0.0 {
                    self.canvas.triangle([last[a], last[b], ring[b]], Surface::Solid(colour));
                }
                if width > 0.0 {
                    self.canvas.triangle([last[a], ring[b], ring[a]], Surface::Solid(colour));
                }
            }
            last = ring;
        }
    }

    /// A round limb through some joints.
    pub fn limb(&mut self, joints: &[Vec3], radius: f32, colour: Colour) {
        for (i, pair) in joints.windows(2).enumerate() {
            self.solid([pair[0], pair[1]], [radius * (1.0 - 0.18 * i as f32); 2], LIMB, colour);
        }
    }

    /// A convex sheet with no thickness.
    pub fn sheet(&mut self, corners: &[Vec3], colour: Colour) {
        for pair in corners[1..].windows(2) {
            let triangle =
                [corners[0], pair[0], pair[1]].map(|corner| self.placement.transform_point3(corner));
            self.canvas.facet(triangle, Surface::Solid(colour));
        }
    }
}
