//! Reading the records of each lane's neighbours, which is much of the work of a step.

use crate::backend::{LANES, Simd};
use crate::records::{all_below, own_pairs, rows_of_pairs};
use crate::types::{F, load, splat};

/// A pick is the index of a pair of records times this. An x86 address can scale that for free, but not the index.
pub const PICK_SCALE: u32 = 4;

type Pair = [[f32; 4]; 2];

/// Pairs of records and `K` rows of picks of them, which are checked once for all their uses.
#[derive(Clone, Copy)]
pub struct Picks<'a, S: Simd, const K: usize> {
    simd: S,
    pairs: &'a [Pair],
    picks: &'a [[u32; LANES]; K],
}

impl<'a, S: Simd, const K: usize> Picks<'a, S, K> {
    /// Panics if a pick is past the last pair.
    #[inline(always)]
    pub fn new(simd: S, pairs: &'a [Pair], picks: &'a [[u32; LANES]; K]) -> Self {
        let bound = (pairs.len() * PICK_SCALE as usize).saturating_sub(PICK_SCALE as usize - 1);
        assert!(all_below(simd, picks, bound), "a pick is past the records");
        Self { simd, pairs, picks }
    }

    #[inline(always)]
    #[allow(unsafe_code, reason = "eight bounds checks cost as much as the loads that they guard")]
    fn row(self, row: usize) -> [&'a Pair; LANES] {
        let (start, picks) = (self.pairs.as_ptr().cast::<[f32; 2]>(), &self.picks[row]);
        // SAFETY: `new` checked that a whole pair lies within `pairs` at each pick, and any eight floats are a valid
        // pair. The volatile read is through a reference; it stops the compiler from taking the picks out of a vector,
        // which is slower.
        let at = |lane: usize| unsafe {
            &*start.add(std::ptr::read_volatile(&picks[lane]) as usize).cast::<Pair>()
        };
        [at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)]
    }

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
        Picks::new(crate::Scalar, &[Pair::default(); 3], &[[0; LANES], [2 * PICK_SCALE + 1; LANES]]);
    }
}
