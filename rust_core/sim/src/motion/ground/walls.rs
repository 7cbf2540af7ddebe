//! Keeping ground agents clear of walls and pillars.
//!
//! A wall lies wholly beyond the line through its nearest point, so a step that stays on this side of that line
//! cannot cross it, however thin the wall and however long the step.

use crowdsim_simd::*;
use glam::{IVec2, Vec2};

use super::orca::HalfPlane;
use crate::model::Model;
use crate::state::State;
use crate::world::walls::{Wall, Walls};

/// How many walls each agent steers by. All that are near can stop it.
pub const NEAREST_WALLS: usize = 3;
/// Seconds over which an agent closes the gap to a wall.
pub const WALL_LOOK_AHEAD: f32 = 0.2;

/// Lists, in order, the walls that any of these agents could reach before the next search.
pub fn find_near(walls: &Walls, places: &[Vec2; LANES], near: &mut Vec<u32>) {
    near.clear();
    let (low, high) =
        places.iter().fold((places[0], places[0]), |(low, high), &at| (low.min(at), high.max(at)));
    let (low, high) = (walls.cell_of(low), walls.cell_of(high));
    // A packet mostly lies along a strip, in fewer cells than it has lanes.
    if (high.as_vec2() - low.as_vec2() + 1.0).element_product() <= LANES as f32 {
        for z in low.y..high.y + 1 {
            (low.x..high.x + 1).for_each(|x| near.extend(walls.near(IVec2::new(x, z))));
        }
    } else {
        places.iter().for_each(|&place| near.extend(walls.near(walls.cell_of(place))));
    }
    near.sort_unstable();
    near.dedup();
    near.retain(|&index| {
        let wall = &walls.all[index as usize];
        let reach = walls.reach + wall.radius;
        places
            .iter()
            .fold(false, |any, &place| any | (wall.nearest(place).distance_squared(place) < reach * reach))
    });
}

/// Eight agents and the walls near them.
#[derive(Clone, Copy)]
pub struct NearWalls<'a, S: Simd> {
    all: &'a [Wall],
    near: &'a [u32],
    position: V2<S>,
    height: F<S>,
    radius: F<S>,
    dt: f32,
}

impl<'a, S: Simd> NearWalls<'a, S> {
    #[inline(always)]
    pub fn new(
        simd: S,
        model: &'a Model,
        state: &State,
        ids: &[u32; LANES],
        near: &'a [u32],
        radius: &Row,
    ) -> Self {
        let mut at = [[0.0; LANES]; 3];
        for (lane, &id) in ids.iter().enumerate() {
            [at[0][lane], at[1][lane], at[2][lane]] = state.agents.position[id as usize].to_array();
        }
        let (V3 { x, y: height, z }, radius) = (V3::load(simd, &at), load(simd, radius));
        let position = V2 { x, z };
        Self { all: &model.world.walls.all, near, position, height, radius, dt: model.dt }
    }

    /// How many walls each agent steers by.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.near.len().min(NEAREST_WALLS)
    }

    /// The normal away from a wall, and the gap between the wall and the body.
    #[inline(always)]
    fn gap(&self, index: u32) -> (V2<S>, F<S>) {
        let (wall, simd) = (&self.all[index as usize], self.radius.simd);
        let from_start = self.position - V2::splat(simd, wall.start);
        let along = from_start.dot(V2::splat(simd, wall.inverse)).max(0.0).min(1.0);
        let out = from_start - V2::splat(simd, wall.span) * along;
        let distance = out.length();
        let (mut normal, is_off) = (out * distance.recip(), distance.gt(1e-7));
        // An agent placed exactly on the line leaves by its right side.
        if (!is_off).any() {
            normal = normal.or(is_off, V2::splat(simd, wall.span.perp().normalize_or(Vec2::X)));
        }
        let applies = self.height.ge(wall.heights[0]) & self.height.le(wall.heights[1]);
        (normal, applies.select(distance - self.radius - wall.radius, 1e5))
    }

    /// Fills `planes` with the velocities that the nearest walls allow, nearest first.
    #[inline(always)]
    pub fn nearest(&self, planes: &mut [HalfPlane<S>]) {
        planes.fill(HalfPlane::open(self.radius.simd));
        for &index in self.near {
            let (normal, gap) = self.gap(index);
            let mut plane = HalfPlane { normal, least: -gap * (1.0 / WALL_LOOK_AHEAD.max(self.dt)) };
            for kept in planes.iter_mut() {
                let (nearer, old) = (plane.least.gt(kept.least), *kept);
                *kept = HalfPlane {
                    normal: plane.normal.or(nearer, old.normal),
                    least: nearer.select(plane.least, old.least),
                };
                plane = HalfPlane {
                    normal: old.normal.or(nearer, plane.normal),
                    least: nearer.select(old.least, plane.least),
                };
            }
        }
    }

    /// About what share of a disc round each agent lies between the walls to its left and right, if the disc's middle
    /// counts most.
    #[inline(always)]
    pub fn open_share(&self, ahead: V2<S>, per_radius: F<S>) -> F<S> {
        let [mut left, mut right] = [splat(self.radius.simd, 0.0); 2];
        for &index in self.near {
            let (normal, gap) = self.gap(index);
            let (depth, side) = ((-(gap + self.radius) * per_radius + 1.0).max(0.0), ahead.cross(normal));
            let cut = depth * depth * side * side.abs() * 0.5;
            (left, right) = (left.max(cut), right.max(-cut));
        }
        -(left + right) + 1.0
    }

    /// The most by which a velocity that points at the middle of a pillar is too fast. Any other slides round.
    #[inline(always)]
    pub fn blocked_by_pillars(&self, velocity: V2<S>) -> F<S> {
        let mut blocked = splat(self.radius.simd, 0.0);
        for &index in self.near.iter().filter(|&&index| self.all[index as usize].radius > 0.0) {
            let (normal, gap) = self.gap(index);
            let closing = -normal.dot(velocity);
            let head_on = normal.cross(velocity).abs().lt(closing * 0.2);
            blocked = blocked.max(head_on.keep(closing - gap * (1.0 / WALL_LOOK_AHEAD)));
        }
        blocked
    }

    /// The share of a velocity that takes no body into a wall, or further into one.
    #[inline(always)]
    pub fn allowed_share(&self, velocity: V2<S>) -> F<S> {
        let mut share = splat(self.radius.simd, 1.0);
        for &index in self.near {
            let (normal, gap) = self.gap(index);
            let plane = HalfPlane { normal, least: -(gap + self.radius * 0.01).max(0.0) * (1.0 / self.dt) };
            share = share.min(plane.allowed_share(velocity));
        }
        share
    }
}
