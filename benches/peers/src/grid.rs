//! A uniform grid with its points counting-sorted by cell. It shares no code with crowdSim.

use std::ops::Range;

use glam::{IVec3, Vec3};

#[derive(Default)]
pub struct Grid {
    corner: Vec3,
    cells_per_metre: f32,
    size: IVec3,
    /// Where each cell's points begin in `order`, and then where the last ends.
    starts: Vec<u32>,
    cells: Vec<u32>,
    /// The points' indices, sorted by cell.
    pub order: Vec<u32>,
}

impl Grid {
    /// Sorts the points into cubes of side `cell`, reusing the grid's memory.
    pub fn sort(&mut self, points: impl Iterator<Item = Vec3> + Clone, cell: f32) {
        let (low, high) =
            points.clone().fold((Vec3::MAX, Vec3::MIN), |(low, high), p| (low.min(p), high.max(p)));
        (self.corner, self.cells_per_metre) = (low, cell.recip());
        self.size = self.cell(high) + 1;

        self.starts.clear();
        self.starts.resize(self.size.element_product() as usize + 1, 0);
        self.cells.clear();
        for point in points {
            let index = self.index(self.cell(point));
            self.cells.push(index as u32);
            self.starts[index] += 1;
        }
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.order.resize(self.cells.len(), 0);
        for (point, &cell) in self.cells.iter().enumerate().rev() {
            self.starts[cell as usize] -= 1;
            self.order[self.starts[cell as usize] as usize] = point as u32;
        }
    }

    /// Visits runs of `order` that hold every point within `reach` of `centre`, and some others.
    #[inline]
    pub fn near(&self, centre: Vec3, reach: f32, mut visit: impl FnMut(Range<usize>)) {
        let low = self.cell(centre - reach).max(IVec3::ZERO);
        let high = self.cell(centre + reach).min(self.size - 1);
        for z in low.z..high.z + 1 {
            for y in low.y..high.y + 1 {
                let [first, end] = [low.x, high.x + 1].map(|x| self.starts[self.index(IVec3::new(x, y, z))]);
                visit(first as usize..end as usize);
            }
        }
    }

    /// Visits each ordered pair of different points that are closer than `reach`, with their distance.
    pub fn pairs(points: &[Vec3], reach: f32, mut visit: impl FnMut(usize, usize, f32)) {
        let mut grid = Self::default();
        grid.sort(points.iter().copied(), reach);
        for (i, &point) in points.iter().enumerate() {
            grid.near(point, reach, |run| {
                for j in grid.order[run].iter().map(|&j| j as usize) {
                    let distance = point.distance(points[j]);
                    if i != j && distance < reach {
                        visit(i, j, distance);
                    }
                }
            });
        }
    }

    fn cell(&self, point: Vec3) -> IVec3 {
        ((point - self.corner) * self.cells_per_metre).as_ivec3()
    }

    fn index(&self, cell: IVec3) -> usize {
        ((cell.z * self.size.y + cell.y) * self.size.x + cell.x) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pairs_are_those_of_brute_force() {
        let scatter = |i: usize| Vec3::new((i * 37 % 101) as f32, (i * 53 % 29) as f32, (i * 71 % 97) as f32);
        let points: Vec<_> = (0..500).map(|i| scatter(i) * 0.1 - 3.0).collect();
        let mut found = Vec::new();
        Grid::pairs(&points, 0.93, |i, j, _| found.push((i, j)));
        found.sort_unstable();
        let all = (0..500).flat_map(|i| (0..500).map(move |j| (i, j)));
        let near: Vec<_> = all.filter(|&(i, j)| i != j && points[i].distance(points[j]) < 0.93).collect();
        assert!(near.len() > 500);
        assert_eq!(found, near);
    }
}
