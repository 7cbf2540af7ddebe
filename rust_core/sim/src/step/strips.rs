//! Agents sorted into strips along X, so that eight in a row stand near each other.
//!
//! Only occupied places cost anything, which suits thin rings and far-apart groups as well as a packed square.

use std::ops::Range;

use glam::{UVec3, Vec3};

/// Places along X in the width of one strip.
const FINE: f32 = 4.0;
/// Bits of a sort entry below its key, for the point's index. Ghosts on an endless plane take up to nine each.
const INDEX_BITS: u32 = 26;
const KEY_BITS: u32 = 64 - INDEX_BITS;

/// The order of some points, and the way to find a stretch of it.
#[derive(Default)]
pub struct Strips {
    low: Vec3,
    /// Cells per metre along each axis.
    scale: Vec3,
    last_cell: UVec3,
    /// The positions of Z and Y in a key, above X.
    shifts: [u32; 2],
    /// Sorted: each is a key above the index of a point.
    entries: Vec<u64>,
    spare: Vec<u64>,
}

impl Strips {
    /// Sorts points into strips of about `width`. With `level`, heights are ignored.
    pub fn sort(&mut self, points: &[[f32; 4]], width: f32, level: bool) {
        let (mut low, mut high) = ([f32::MAX; 4], [f32::MIN; 4]);
        for point in points {
            for axis in 0..4 {
                low[axis] = if point[axis] < low[axis] { point[axis] } else { low[axis] };
                high[axis] = if point[axis] > high[axis] { point[axis] } else { high[axis] };
            }
        }
        self.low = Vec3::from_slice(&low);
        self.scale = Vec3::new(FINE, if level { 0.0 } else { 1.0 }, 1.0) / width;
        let bits = loop {
            self.last_cell = ((Vec3::from_slice(&high) - self.low) * self.scale).as_uvec3();
            let bits = self.last_cell.to_array().map(|last| u32::BITS - last.leading_zeros());
            self.shifts = [bits[0], bits[0] + bits[2]];
            if self.shifts[1] + bits[1] < KEY_BITS {
                break self.shifts[1] + bits[1];
            }
            self.scale /= 2.0;
        };
        let mut entries = std::mem::take(&mut self.entries);
        entries.clear();
        entries.extend(
            (0u64..).zip(points).map(|(index, point)| self.key(self.cell(Vec3::from_slice(point))) | index),
        );
        self.entries = entries;
        self.radix_sort(bits);
    }

    fn radix_sort(&mut self, bits: u32) {
        let widest = self.entries.len().max(2).ilog2().clamp(6, 11);
        let passes = bits.div_ceil(widest);
        self.spare.resize(self.entries.len(), 0);
        for pass in 0..passes {
            let digit_bits = bits.div_ceil(passes);
            let digit =
                |entry: u64| (entry >> INDEX_BITS >> (pass * digit_bits)) as usize & ((1 << digit_bits) - 1);
            let mut starts = vec![0u32; 1 << digit_bits];
            self.entries.iter().for_each(|&entry| starts[digit(entry)] += 1);
            starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
            for &entry in &self.entries {
                let start = &mut starts[digit(entry)];
                self.spare[*start as usize] = entry;
                *start += 1;
            }
            std::mem::swap(&mut self.entries, &mut self.spare);
        }
    }

    /// The index of each point, in sorted order.
    pub fn order(&self) -> impl Iterator<Item = usize> {
        self.entries.iter().map(|entry| (entry & ((1 << INDEX_BITS) - 1)) as usize)
    }

    /// The nearest cell to a point. Y and Z name the strip.
    #[inline(always)]
    pub fn cell(&self, point: Vec3) -> UVec3 {
        ((point - self.low) * self.scale).as_uvec3().min(self.last_cell)
    }

    #[inline(always)]
    fn key(&self, cell: UVec3) -> u64 {
        (u64::from(cell.y) << self.shifts[1] | u64::from(cell.z) << self.shifts[0] | u64::from(cell.x))
            << INDEX_BITS
    }

    /// Whether two places in the order are in one strip, and near enough to be searched for together.
    #[inline(always)]
    pub fn adjoin(&self, before: usize, after: usize) -> bool {
        let (before, after) = (self.entries[before] >> INDEX_BITS, self.entries[after] >> INDEX_BITS);
        before >> self.shifts[0] == after >> self.shifts[0] && after - before <= 3 * FINE as u64
    }

    /// The stretch of the order from a cell to `last_x` in its strip. A `guess` near its start saves time.
    #[inline(always)]
    pub fn stretch(&self, from: UVec3, last_x: u32, guess: usize) -> Range<usize> {
        let start = self.first_from(self.key(from), guess);
        start..self.first_from(self.key(from.with_x(last_x)) + (1 << INDEX_BITS), start)
    }

    /// The first place in the order at or past an entry.
    #[inline(always)]
    fn first_from(&self, entry: u64, guess: usize) -> usize {
        // Counting a short run has no branch to mispredict.
        if let Some(run) = self.entries.get(guess.wrapping_sub(1)..guess + 31)
            && run[0] < entry
            && run[31] >= entry
        {
            return guess - 1 + run.iter().filter(|&&other| other < entry).count();
        }
        self.entries.partition_point(|&other| other < entry)
    }
}
