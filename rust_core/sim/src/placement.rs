//! Layouts: where the agents of a group start.

use std::f32::consts::TAU;

use glam::{DVec3, UVec3, Vec3};

use crate::formation::{Shape, bounds};
use crate::math::{heading, level};
use crate::random::Key;
use crate::scene::{Anchor, Group, Layout, Scene};

/// The middle of the bounds of some points.
pub fn middle(points: impl Iterator<Item = DVec3>) -> DVec3 {
    let (low, high) = points.fold((DVec3::MAX, DVec3::MIN), |(low, high), p| (low.min(p), high.max(p)));
    (low + high) / 2.0
}

impl Scene {
    /// The middle of a group at the start.
    pub(crate) fn middle_of(&self, group: &Group) -> DVec3 {
        if crate::plan::enters(group) {
            return middle(group.entrances().into_iter());
        }
        self.rows(group).map_or(group.at(), |rows| middle(rows.iter().map(|row| row.position)))
    }
}

/// A group's layout, given or by its kind.
pub fn layout_of(group: &Group) -> Layout {
    group.layout().unwrap_or(if group.kind().walks() { Layout::Ranks } else { Layout::Volume })
}

/// Start positions relative to the group's place, with +Z ahead.
pub fn place(group: &Group, count: usize, key: Key) -> Vec<Vec3> {
    if count <= 1 {
        return vec![Vec3::ZERO; count];
    }
    let (mut places, cell) = match layout_of(group) {
        Layout::Ranks => ranks(group, count),
        Layout::Circle => circle(group, count),
        Layout::Grid => scatter(group, count, false, key.named("cells")),
        Layout::Volume => scatter(group, count, true, key.named("cells")),
    };
    let front = match group.anchor() {
        Anchor::Centre => 0.0,
        Anchor::Front => places.iter().map(|place| place.z).fold(f32::MIN, f32::max),
    };
    let widest = group.radius() * (1.0 + group.radius_spread());
    let room = (cell / 2.0 - widest).max(Vec3::ZERO) * group.jitter();
    let key = key.named("jitter");
    for (index, place) in (0u32..).zip(&mut places) {
        *place += key.at(index).cube() * room - Vec3::Z * front;
    }
    places
}

/// Cell centres, and the size of a cell.
type Cells = (Vec<Vec3>, Vec3);

fn ranks(group: &Group, count: usize) -> Cells {
    let (shape, spacing) = (Shape::of_group(group), group.spacing());
    let places = shape.places(count, spacing);
    let (low, high) = bounds(&places);
    // The user's own places are kept exactly.
    let cell = if shape.points.is_empty() { Vec3::new(spacing, 0.0, spacing) } else { Vec3::ZERO };
    (places.iter().map(|&place| level(place - low.midpoint(high))).collect(), cell)
}

fn circle(group: &Group, count: usize) -> Cells {
    let size =
        group.size().map_or(Vec3::splat(count as f32 * group.spacing() * 2.0 / TAU), |size| size.as_vec3());
    let place = |index| level(heading(TAU * (index as f32 / count as f32))) * size / 2.0;
    // Square cells that keep apart at any angle.
    let cell = 0.7 * place(0).distance(place(1)).min(group.spacing());
    ((0..count).map(place).collect(), Vec3::new(cell, 0.0, cell))
}

/// Random cells of a box, or of the ellipsoid inside it.
fn scatter(group: &Group, count: usize, round: bool, key: Key) -> Cells {
    // Some cells stay empty, or the grid would show.
    let wanted = count + count / 3;
    let natural = if group.kind().walks() { Vec3::new(1.0, 0.0, 1.0) } else { Vec3::new(1.0, 0.5, 1.0) };
    let given = group.size().map(|size| size.as_vec3() * natural.ceil());
    let shape = given.unwrap_or(natural);
    if shape.max_element() < 1e-3 {
        return (vec![Vec3::ZERO; count], Vec3::ZERO);
    }
    let mut along = 1.0;
    loop {
        let grid = (shape / shape.max_element() * along).round().max(Vec3::ONE).as_uvec3();
        along = (along * 1.04).ceil();
        if (grid.element_product() as usize) < wanted {
            continue;
        }
        let mut cells = cell_centres(grid);
        cells.retain(|cell| !round || cell.length_squared() <= 0.25);
        if cells.len() < wanted {
            continue;
        }
        for index in 0..count {
            let pick = index + (key.at(index as u64).bits() % (cells.len() - index) as u64) as usize;
            cells.swap(index, pick);
        }
        let size = given.unwrap_or(grid.as_vec3() * natural.ceil() * group.spacing());
        return (cells[..count].iter().map(|cell| cell * size).collect(), size / grid.as_vec3());
    }
}

/// The centres of a grid's cells, in a unit cube about the origin.
fn cell_centres(grid: UVec3) -> Vec<Vec3> {
    let cell = |index| UVec3::new(index % grid.x, index / grid.x % grid.y, index / (grid.x * grid.y));
    (0..grid.element_product()).map(|index| (cell(index).as_vec3() + 0.5) / grid.as_vec3() - 0.5).collect()
}
