//! Reading the records of each lane's neighbours, which is much of the work of a step.

use crate::backend::{LANES, Simd};
use crate::records::{all_below, own_pairs, rows, rows_of_pairs};
use crate::types::{F, load, splat};

/// A pick is the index of a record times this. An x86 address can scale that for free, but not the index.
pub const PICK_SCALE: u32 = 4;

/// Records of `N` fours of numbers, and `K` rows of picks of them, which are checked once for all their uses.
#[derive(Clone, Copy)]
pub struct Picks<'a, S: Simd, const N: usize, const K: usize> {
    simd: S,
    records: &'a [[[f32; 4]; N]],
    picks: &'a [[u32; LANES]; K],
}

impl<'a, S: Simd, const N: usize, const K: usize> Picks<'a, S, N, K> {
    /// Panics if a pick is past the last record.
    #[inline(always)]
    pub fn new(simd: S, records: &'a [[[f32; 4]; N]], picks: &'a [[u32; LANES]; K]) -> Self {
        let bound = (records.len() * PICK_SCALE as usize).saturating_sub(PICK_SCALE as usize - 1);
        assert!(all_below(simd, picks, bound), "a pick is past the records");
        Self { simd, records, picks }
    }

    #[inline(always)]
    #[allow(unsafe_code, reason = "eight bounds checks cost as much as the loads that they guard")]
    fn row(self, row: usize) -> [&'a [[f32; 4]; N]; LANES] {
        let (start, picks) = (self.records.as_ptr().cast::<[f32; N]>(), &self.picks[row]);
        // SAFETY: `new` checked that a record's worth of floats lies within `records` at each pick, and any floats make
        // a valid record. The volatile read is through a reference; it stops the compiler from taking the picks out of
        // a vector, which is slower.
        let at = |lane: usize| unsafe { &*start.add(std::ptr::read_volatile(&picks[lane]) as usize).cast() };
        [at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)]
    }
}

impl<S: Simd, const K: usize> Picks<'_, S, 1, K> {
    /// Turns the records of one row of picks into lanes.
    #[inline(always)]
    pub fn transpose(self, row: usize) -> [F<S>; 4] {
        let [[a], [b], [c], [d], [e], [f], [g], [h]] = self.row(row);
        rows(self.simd, [a, b, c, d, e, f, g, h])
    }
}

impl<S: Simd, const K: usize> Picks<'_, S, 2, K> {
    /// Turns the pairs of one row of picks into lanes. An unused half costs nothing.
    #[inline(always)]
    pub fn transpose(self, row: usize) -> [[F<S>; 4]; 2] {
        rows_of_pairs(self.simd, self.row(row))
    }

    /// The sum of each lane's pairs. Adding records whole is far quicker than turning each into rows.
    #[inline(always)]
    pub fn sum(self) -> [[F<S>; 4]; 2] {
        let mut sums = [splat(self.simd, 0.0); LANES];
        for row in 0..K {
            let picked = self.row(row);
            for lane in 0..LANES {
                sums[lane] = sums[lane] + load(self.simd, &picked[lane].as_flattened().as_chunks().0[0]);
            }
        }
        let mut totals = [[[0.0; 4]; 2]; LANES];
        for lane in 0..LANES {
            totals[lane].as_flattened_mut().copy_from_slice(&sums[lane].row());
        }
        own_pairs(self.simd, &totals, 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic = "past the records"]
    fn a_pick_that_would_read_past_the_last_pair_is_refused() {
        Picks::new(crate::Scalar, &[[[0.0; 4]; 2]; 3], &[[0; LANES], [2 * PICK_SCALE + 1; LANES]]);
    }
}
