//! A hashed grid of spheres in the air, built afresh for each step.

use crowdsim_simd::{CHUNK, Workers};
use glam::{IVec3, Vec3};

use super::key_sort::SortedKeys;

/// The size of a cell in mean radii. A row along X lies together in memory, so its cells can be short.
const CELL: Vec3 = Vec3::new(1.5, 3.0, 3.0);

#[derive(Clone, Copy, Default)]
pub struct Sphere {
    pub middle: Vec3,
    pub radius: f32,
    /// The sphere's index in the list that the grid was built from.
    pub index: u32,
}

/// Spheres, bucketed by a hash of the cell that holds each centre.
#[derive(Default)]
pub struct Cells {
    per_metre: Vec3,
    /// A power of two.
    buckets: usize,
    /// One more than each sphere's bucket.
    keys: SortedKeys,
    unsorted: Vec<Sphere>,
    spheres: Vec<Sphere>,
}

impl Cells {
    /// From the centre and the radius of each item's sphere.
    pub fn build<T: Sync>(
        &mut self,
        items: &[T],
        sphere: impl Fn(&T) -> (Vec3, f32) + Sync,
        workers: &Workers,
    ) {
        self.unsorted.resize(items.len(), Sphere::default());
        self.spheres.resize(items.len(), Sphere::default());
        let jobs = self.unsorted.chunks_mut(2 * CHUNK).zip(items.chunks(2 * CHUNK)).enumerate();
        let radii = workers.map(jobs, |(job, (spheres, items))| {
            for (index, (entry, (middle, radius))) in
                ((job * 2 * CHUNK) as u32..).zip(spheres.iter_mut().zip(items.iter().map(&sphere)))
            {
                *entry = Sphere { middle, radius, index };
            }
            spheres.iter().map(|sphere| sphere.radius).sum::<f32>()
        });
        let usual = radii.iter().sum::<f32>() / items.len().max(1) as f32;
        (self.per_metre, self.buckets) = ((CELL * usual).recip(), (2 * items.len()).next_power_of_two());
        let mut keys = std::mem::take(&mut self.keys);
        keys.sort(
            &self.unsorted,
            self.buckets as u64 + 1,
            |sphere| self.key(self.cell(sphere.middle)),
            workers,
        );
        workers.map(self.spheres.chunks_mut(2 * CHUNK).enumerate(), |(job, spheres)| {
            (job * 2 * CHUNK..)
                .zip(spheres)
                .for_each(|(place, sphere)| *sphere = self.unsorted[keys.index_at(place)]);
        });
        self.keys = keys;
    }

    fn cell(&self, point: Vec3) -> IVec3 {
        // A cast is quicker than a floor. It only makes the cells on the axes wider.
        (point * self.per_metre).as_ivec3()
    }

    fn key(&self, cell: IVec3) -> u64 {
        let [x, y, z] = cell.as_uvec3().to_array();
        let row = y.wrapping_mul(0x9e37_79b9).wrapping_add(z.wrapping_mul(0x85eb_ca6b));
        (x.wrapping_add(row ^ row >> 15) as usize & (self.buckets - 1)) as u64 + 1
    }

    /// Visits each sphere that overlaps the given one and is no larger, until `visit` returns true. A hash collision
    /// may visit a sphere twice.
    #[inline]
    pub fn overlapping(&self, middle: Vec3, radius: f32, mut visit: impl FnMut(&Sphere) -> bool) {
        let meets = |sphere: &&Sphere| {
            let reach = radius + sphere.radius;
            (sphere.middle.distance_squared(middle) < reach * reach) & (sphere.radius <= radius)
        };
        let mut scan = |from: usize, to: usize| self.spheres[from..to].iter().filter(meets).any(&mut visit);
        let (low, high) = (self.cell(middle - 2.0 * radius), self.cell(middle + 2.0 * radius));
        let all = self.spheres.len();
        if (high.as_vec3() - low.as_vec3() + 1.0).element_product() > all as f32 {
            scan(0, all);
            return;
        }
        for z in low.z..=high.z {
            for y in low.y..=high.y {
                let [first, last] = [low.x, high.x].map(|x| self.key(IVec3::new(x, y, z)));
                let std::ops::Range { start: from, end: to } = self.keys.between(first, last);
                // A row may run off the end of the table, and on at its start.
                if if first <= last { scan(from, to) } else { scan(from, all) || scan(0, to) } {
                    return;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crowdsim_scene::Seed;

    #[test]
    fn overlaps_equal_brute_force() {
        let sphere =
            |index: u32| (Seed::new(1).at(index).cube() * 9.0, 0.3 + Seed::new(2).at(index).unit() * 0.6);
        let spheres: Vec<(Vec3, f32)> = (0..1500).map(sphere).chain([(Vec3::ZERO, 7.0)]).collect();
        let mut cells = Cells::default();
        cells.build(&spheres, |&sphere| sphere, &Workers::new(2));
        for &(middle, radius) in &spheres {
            let mut found = std::collections::BTreeSet::new();
            cells.overlapping(middle, radius, |sphere| {
                found.insert(sphere.index);
                false
            });
            let meets = |(_, (at, theirs)): &(u32, &(Vec3, f32))| {
                at.distance(middle) < radius + theirs && *theirs <= radius
            };
            assert_eq!(found, (0..).zip(&spheres).filter(meets).map(|it| it.0).collect());
        }
    }
}
