//! Agents sorted into strips along X, so that eight in a row stand near each other.

use std::ops::Range;

use crowdsim_simd::Workers;
use glam::{UVec3, Vec3};

use super::key_sort::{KEY_BITS, SortedKeys};

/// Cells along X in the width of one strip.
const FINE: f32 = 4.0;
/// The most cells between two points that are searched for together.
const RUN_GAP: u64 = 12;

/// The order of some points, and the way to find a stretch of it.
#[derive(Default)]
pub struct Strips {
    low: Vec3,
    /// Cells per metre along each axis.
    scale: Vec3,
    last_cell: Vec3,
    /// What a cell along Z and along Y adds to a key. Strips lie over [`RUN_GAP`] apart.
    strides: [u64; 2],
    keys: SortedKeys,
}

impl Strips {
    /// Sorts items, whose places are within a box, into strips of about `width`. With `level`, heights are ignored.
    pub fn sort<T: Sync>(
        &mut self,
        (items, place): (&[T], impl Fn(&T) -> Vec3 + Sync),
        [low, high]: [Vec3; 2],
        width: f32,
        level: bool,
        workers: &Workers,
    ) {
        self.low = low;
        self.scale = Vec3::new(FINE, if level { 0.0 } else { 1.0 }, 1.0) / width;
        let bound = loop {
            self.last_cell = ((high - low) * self.scale).floor();
            let cells = self.last_cell.as_u64vec3() + 1;
            self.strides = [cells.x + RUN_GAP, (cells.x + RUN_GAP).saturating_mul(cells.z)];
            let keys = self.strides[1].saturating_mul(cells.y) + 1;
            if keys >> KEY_BITS == 0 && cells.max_element() < 1 << 22 {
                break keys;
            }
            self.scale /= 2.0;
        };
        let mut keys = std::mem::take(&mut self.keys);
        keys.sort(items, bound, |item| self.key(self.cell(place(item))), workers);
        self.keys = keys;
    }

    /// The index of the point at a place in the sorted order.
    #[inline(always)]
    pub fn index_at(&self, place: usize) -> usize {
        self.keys.index_at(place)
    }

    /// The nearest cell to a point. Y and Z name the strip.
    #[inline(always)]
    pub fn cell(&self, point: Vec3) -> UVec3 {
        // Adding 2^23 leaves the nearest whole number in the low bits, which is quicker than a cast.
        let whole = |cell: f32| (cell + 8_388_608.0).to_bits() & 0x7f_ffff;
        let cell = ((point - self.low) * self.scale - 0.5).max(Vec3::ZERO).min(self.last_cell);
        UVec3::new(whole(cell.x), whole(cell.y), whole(cell.z))
    }

    /// Keys start at 1, so that each has one before it.
    #[inline(always)]
    fn key(&self, cell: UVec3) -> u64 {
        u64::from(cell.y) * self.strides[1] + u64::from(cell.z) * self.strides[0] + u64::from(cell.x) + 1
    }

    /// The end of the places from `from` that are in one strip, and near enough to be searched for together.
    #[inline(always)]
    pub fn end_of_run(&self, from: usize, limit: usize) -> usize {
        let key = |place: usize| self.keys.key_at(place);
        if key(limit - 1) - key(from) <= RUN_GAP {
            return limit;
        }
        (from + 1..limit).find(|&place| key(place) - key(place - 1) > RUN_GAP).unwrap_or(limit)
    }

    /// The stretch of the order from a cell to `last_x` in its strip.
    #[inline(always)]
    pub fn stretch(&self, from: UVec3, last_x: u32) -> Range<usize> {
        let first = self.key(from);
        self.keys.between(first, first + u64::from(last_x - from.x))
    }
}
