//! The ground and what stands on it, in coordinates about an origin near the crowd.

mod walls;

use crowdsim_geometry::Tree;
use crowdsim_nav::NavMesh;
use glam::{DVec3, Vec2, Vec3};

pub use walls::{Wall, Walls};

use crate::Scene;
use crate::math::{flat, level};

/// How far an agent may rise or drop in a step, beyond what its speed explains, in metres.
const STEP_HEIGHT: f32 = 0.5;

pub struct World {
    /// Local positions are single precision, so they are measured from here.
    pub origin: DVec3,
    /// The size of the endless plane.
    pub wrap: Option<Vec2>,
    pub ground: Option<Tree>,
    pub walls: Walls,
    nav: Option<NavMesh>,
}

impl World {
    /// `middle` is the middle of the crowd, and walls are noticed from `wall_reach` metres.
    pub fn new(scene: &Scene, middle: DVec3, wall_reach: f32) -> Self {
        let wrap = scene.world.wrap().map(|size| size.as_vec2());
        // Round numbers, so that a scene near the world's origin keeps the coordinates it was given.
        let origin =
            if wrap.is_some() { DVec3::ZERO } else { (middle.with_y(0.0) / 100.0).round() * 100.0 + 0.0 };
        let local = |point: DVec3| (point - origin).as_vec3();
        let ground = scene.ground_mesh().map(|mesh| {
            Tree::new(
                mesh.triangles
                    .iter()
                    .map(|corners| corners.map(|i| local(mesh.vertices[i as usize])))
                    .collect(),
            )
        });
        let mut walls = Vec::new();
        for obstacle in &scene.obstacles {
            let on_ground = |point: glam::DVec2| flat(local(DVec3::new(point.x, 0.0, point.y)));
            walls.extend(
                obstacle.wall().windows(2).map(|ends| Wall::new(on_ground(ends[0]), on_ground(ends[1]), 0.0)),
            );
            walls.extend(
                obstacle.pillar_at().map(on_ground).map(|at| Wall::new(at, at, obstacle.pillar_radius())),
            );
        }
        let lines = walls
            .iter()
            .filter(|wall| wall.radius == 0.0)
            .map(|wall| vec![wall.start, wall.start + wall.span])
            .collect();
        let pillars = walls
            .iter()
            .filter(|wall| wall.radius > 0.0)
            .map(|wall| crowdsim_nav::Pillar { at: wall.start, radius: wall.radius })
            .collect();
        let plan = crowdsim_nav::World { walls: lines, pillars, ..Default::default() };
        let nav = (!walls.is_empty()).then(|| NavMesh::new(&plan).ok()).flatten();
        if let Some(size) = wrap {
            let shifts = [-1.0, 0.0, 1.0].map(|x| [-1.0, 0.0, 1.0].map(|z| Vec2::new(x, z) * size));
            walls = shifts
                .as_flattened()
                .iter()
                .flat_map(|&by| walls.iter().map(move |wall| wall.moved(by)))
                .collect();
        }
        Self { origin, wrap, ground, walls: Walls::new(walls, wall_reach), nav }
    }

    pub fn local(&self, point: DVec3) -> Vec3 {
        (point - self.origin).as_vec3()
    }

    pub fn global(&self, point: Vec3) -> DVec3 {
        self.origin + point.as_dvec3()
    }

    /// The shortest way from one point to another, which on an endless plane may cross an edge.
    #[inline]
    pub fn offset(&self, from: Vec3, to: Vec3) -> Vec3 {
        let offset = to - from;
        match self.wrap {
            Some(size) => offset - level((flat(offset) / size).round() * size),
            None => offset,
        }
    }

    /// [`World::offset`] in (x, z).
    #[inline]
    pub fn flat_offset(&self, from: Vec2, to: Vec2) -> Vec2 {
        flat(self.offset(level(from), level(to)))
    }

    /// Whether anything can stand between two places.
    pub fn has_obstacles(&self) -> bool {
        !self.walls.all.is_empty()
    }

    /// Whether no wall or pillar stands between two places.
    pub fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        !self.has_obstacles() || self.walls.first_across(flat(from), flat(to)).is_none()
    }

    /// The point to make for first, if a body of that radius cannot walk straight from one place to another.
    /// Bends nearer than `ahead` metres are passed over.
    pub fn detour(&self, from: Vec3, to: Vec3, radius: f32, ahead: f32) -> Option<Vec2> {
        let nav = self.nav.as_ref().filter(|_| !self.is_clear(from, to))?;
        let points = nav.path(from, to, radius).points;
        points
            .iter()
            .find(|point| flat(**point - from).length() > ahead)
            .or(points.last())
            .map(|point| flat(*point))
    }

    /// The way to a goal. One off the endless plane is never reached, and gives a direction for ever.
    #[inline]
    pub fn offset_to_goal(&self, from: Vec3, goal: Vec3) -> Vec3 {
        match self.wrap {
            Some(size) if flat(goal).clamp(Vec2::ZERO, size) != flat(goal) => {
                let beyond = flat(goal) - flat(goal).clamp(Vec2::ZERO, size);
                level(beyond.normalize_or_zero() * 1e4).with_y(goal.y - from.y)
            }
            _ => self.offset(from, goal),
        }
    }

    /// The same place, on the endless plane.
    #[inline]
    pub fn wrapped(&self, point: Vec3) -> Vec3 {
        let Some(size) = self.wrap else { return point };
        let inside = flat(point) - (flat(point) / size).floor() * size;
        // Rounding can land on either edge.
        level(Vec2::select(inside.cmplt(size), inside.max(Vec2::ZERO), Vec2::ZERO)).with_y(point.y)
    }

    /// The place on the ground above or below a point, on the floor nearest in height.
    pub fn stand(&self, point: Vec3) -> Option<Vec3> {
        let Some(ground) = &self.ground else { return Some(point.with_y(0.0)) };
        let height = |way: f32| Some(point.y + way * ground.cast(point, Vec3::Y * way, f32::MAX)?.distance);
        let nearest = [height(-1.0), height(1.0)]
            .into_iter()
            .flatten()
            .min_by(|a, b| (a - point.y).abs().total_cmp(&(b - point.y).abs()))?;
        Some(point.with_y(nearest))
    }

    /// Where a level stride ends. At the edge of the ground it slides along, or stops.
    #[inline]
    pub fn stride(&self, from: Vec3, by: Vec2) -> Vec3 {
        let Some(ground) = &self.ground else { return from + level(by) };
        let rise = STEP_HEIGHT + 2.0 * by.length();
        let land = |by: Vec2| {
            let above = from + level(by) + Vec3::Y * rise;
            Some(above - Vec3::Y * ground.cast(above, Vec3::NEG_Y, 2.0 * rise)?.distance)
        };
        land(by).or_else(|| land(by * Vec2::X)).or_else(|| land(by * Vec2::Y)).unwrap_or(from)
    }
}
