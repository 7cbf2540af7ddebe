//! Keeps agents' feet on the ground mesh.

use std::sync::OnceLock;

use crowdsim_geometry::height::{nearest_height, plane_height};
use crowdsim_geometry::{Dop, Tree};
use crowdsim_scene::math::{flat, level};
use glam::{Vec2, Vec3};

/// In place of the triangle that an agent stands on, when that is not known.
pub const NO_TRIANGLE: u32 = u32::MAX;

/// How far aside the ground is probed over a crack, in metres: more than the widest that is walked over.
const CRACK_PROBE: f32 = 0.12;

pub struct Ground {
    pub tree: Tree,
    /// Whether the ground is all at one height, so that a stride need not look at it.
    pub is_level: bool,
    step_height: f32,
    headroom: f32,
    /// The rise of the steepest walkable ground in a metre.
    gradient: f32,
    /// Whether nothing lies on each triangle, worked out when it is first stood on.
    is_bare: Vec<OnceLock<bool>>,
}

impl Ground {
    pub fn new(faces: Vec<[Vec3; 3]>, rules: &crowdsim_nav::World) -> Self {
        Self {
            is_level: faces.as_flattened().iter().all(|corner| corner.y == faces[0][0].y),
            step_height: rules.step_height,
            headroom: rules.headroom,
            gradient: libm::tanf(rules.max_slope.to_radians()),
            is_bare: vec![OnceLock::new(); faces.len()],
            tree: Tree::new(faces),
        }
    }

    /// The least and the greatest corner of its bounds.
    pub fn bounds(&self) -> (Vec3, Vec3) {
        self.tree.bounds().extent()
    }

    /// The place above or below a point, on the floor nearest in height.
    pub fn stand(&self, point: Vec3) -> Option<Vec3> {
        nearest_height(&self.tree, point).map(|y| point.with_y(y))
    }

    /// Where a level stride ends. `triangle_hint` is the triangle last stood on, which usually spares a ray.
    #[inline]
    pub fn stride(&self, from: Vec3, to: Vec2, triangle_hint: &mut u32) -> Vec3 {
        match self.height_on(*triangle_hint, to) {
            Some(y) => level(to).with_y(y),
            None => self.stride_by_ray(from, to, triangle_hint),
        }
    }

    /// The height of a triangle at a point, if there is such a triangle and the point is over it.
    #[inline(always)]
    pub fn height_on(&self, triangle: u32, point: Vec2) -> Option<f32> {
        let (y, is_over) = plane_height(self.tree.triangles().get(triangle as usize)?, point.as_dvec2());
        is_over.then_some(y as f32)
    }

    fn stride_by_ray(&self, from: Vec3, to: Vec2, triangle_hint: &mut u32) -> Vec3 {
        *triangle_hint = NO_TRIANGLE;
        let rise = self.step_height + 0.02 + self.gradient * (to.distance(flat(from)) + CRACK_PROBE);
        let lift = rise.min(0.95 * self.headroom);
        let land = |at: Vec2, lift: f32| {
            let hit = self.tree.cast(level(at).with_y(from.y + lift), Vec3::NEG_Y, lift + rise)?;
            Some((level(to).with_y(from.y + lift - hit.distance), hit.triangle))
        };
        // A very long stride uphill can rise by more than the headroom.
        if let Some((place, face)) = land(to, lift).or_else(|| land(to, rise)) {
            if *self.is_bare[face as usize].get_or_init(|| self.nothing_on(face)) {
                *triangle_hint = face;
            }
            return place;
        }
        let beside = [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y]
            .into_iter()
            .find_map(|way| land(to + way * CRACK_PROBE, lift));
        beside.map_or(from, |landing| landing.0)
    }

    /// Whether no other face, such as a kerb or the foot of a ramp, is over a face and near it in height.
    fn nothing_on(&self, index: u32) -> bool {
        let face = self.tree.triangles()[index as usize];
        let above = face.map(|corner| corner + Vec3::Y * self.headroom);
        let mut is_bare = true;
        self.tree.within(&Dop::around(face.into_iter().chain(above)), |other| {
            let other_face = &self.tree.triangles()[other as usize];
            is_bare &=
                other == index || is_beyond_a_side(&face, other_face) || is_beyond_a_side(other_face, &face);
        });
        is_bare
    }
}

/// Whether, seen from above, a side of one face has the whole of another outside it.
fn is_beyond_a_side(face: &[Vec3; 3], other: &[Vec3; 3]) -> bool {
    let corners = face.map(|corner| flat(corner).as_dvec2());
    let winding = (corners[1] - corners[0]).perp_dot(corners[2] - corners[0]).signum();
    (0..3).any(|i| {
        let side = corners[(i + 1) % 3] - corners[i];
        other.iter().all(|&point| winding * side.perp_dot(flat(point).as_dvec2() - corners[i]) <= 1e-9)
    })
}
