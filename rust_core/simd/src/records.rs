//! Moving records between memory and lanes. A packet is the eight agents that are processed together.

use crate::backend::{LANES, Simd};
use crate::types::{F, U, load, splat};
use crate::vectors::V3;

/// The indices of one packet's own slots.
#[inline(always)]
pub fn slots_of<S: Simd>(simd: S, packet: usize) -> U<S> {
    U::load(simd, [0, 1, 2, 3, 4, 5, 6, 7]) | (packet * LANES) as u32
}

/// The records at `indices`, after one check for all eight.
#[inline(always)]
#[allow(unsafe_code, reason = "eight bounds checks cost as much as the loads that they guard")]
fn pick<'a, S: Simd, T>(simd: S, records: &'a [T], indices: &[u32; LANES]) -> [&'a T; LANES] {
    check(simd, records, std::slice::from_ref(indices));
    // SAFETY: they have just been checked.
    unsafe { pick_unchecked(records, indices) }
}

/// Panics unless every index is that of a record.
#[inline(always)]
fn check<S: Simd, T>(simd: S, records: &[T], indices: &[[u32; LANES]]) {
    let mut least = U::load(simd, [0; LANES]);
    let mut most = least;
    for row in indices {
        (least, most) = (least.min(U::load(simd, *row)), most.max(U::load(simd, *row)));
    }
    // They are compared as signed numbers.
    let count = records.len().min(i32::MAX as usize) as u32;
    assert!(!(least.lt(0) | !most.lt(count)).any(), "an index is past the records");
}

/// # Safety
/// Every index is that of a record.
#[inline(always)]
#[allow(unsafe_code, reason = "eight bounds checks cost as much as the loads that they guard")]
unsafe fn pick_unchecked<'a, T>(records: &'a [T], indices: &[u32; LANES]) -> [&'a T; LANES] {
    // SAFETY: the caller vouches for the indices. The volatile read is through a reference; it stops the compiler from
    // picking them out of a vector, which is slower.
    let at = |lane: usize| unsafe { records.get_unchecked(std::ptr::read_volatile(&indices[lane]) as usize) };
    [at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)]
}

#[inline(always)]
fn rows<S: Simd>(simd: S, records: [&[f32; 4]; LANES]) -> [F<S>; 4] {
    let [a, b, c, d] = simd.transpose(records);
    [F { simd, raw: a }, F { simd, raw: b }, F { simd, raw: c }, F { simd, raw: d }]
}

/// Turns the four-number records at `indices` into four rows. It is several times faster than a gather.
#[inline(always)]
pub fn transpose<S: Simd>(simd: S, records: &[[f32; 4]], indices: &[u32; LANES]) -> [F<S>; 4] {
    rows(simd, pick(simd, records, indices))
}

/// [`transpose`] of the first eight records.
#[inline(always)]
pub fn first_rows<S: Simd>(simd: S, records: &[[f32; 4]]) -> [F<S>; 4] {
    let [a, b, c, d, e, f, g, h] = &records.as_chunks().0[0];
    rows(simd, [a, b, c, d, e, f, g, h])
}

/// [`transpose`] for records in pairs. An unused half costs nothing.
#[inline(always)]
pub fn transpose_pairs<S: Simd>(simd: S, pairs: &[[[f32; 4]; 2]], indices: &[u32; LANES]) -> [[F<S>; 4]; 2] {
    rows_of_pairs(simd, pick(simd, pairs, indices))
}

/// Pairs of records and `K` rows of indices into them, which are checked once for all their uses.
#[derive(Clone, Copy)]
pub struct Picks<'a, S: Simd, const K: usize> {
    simd: S,
    pairs: &'a [[[f32; 4]; 2]],
    indices: &'a [[u32; LANES]; K],
}

impl<'a, S: Simd, const K: usize> Picks<'a, S, K> {
    /// Panics unless every index is that of a pair.
    #[inline(always)]
    pub fn new(simd: S, pairs: &'a [[[f32; 4]; 2]], indices: &'a [[u32; LANES]; K]) -> Self {
        check(simd, pairs, indices);
        Self { simd, pairs, indices }
    }

    #[inline(always)]
    #[allow(unsafe_code, reason = "eight bounds checks cost as much as the loads that they guard")]
    fn pick(self, row: usize) -> [&'a [[f32; 4]; 2]; LANES] {
        // SAFETY: `new` checked the indices, and they have been borrowed since.
        unsafe { pick_unchecked(self.pairs, &self.indices[row]) }
    }

    /// [`transpose_pairs`] for one row of the indices.
    #[inline(always)]
    pub fn transpose(self, row: usize) -> [[F<S>; 4]; 2] {
        rows_of_pairs(self.simd, self.pick(row))
    }

    /// The sum in each lane of the pairs at its indices. Adding records whole is far quicker than turning each into rows.
    #[inline(always)]
    pub fn sum(self) -> [[F<S>; 4]; 2] {
        let simd = self.simd;
        let mut sums = [splat(simd, 0.0); LANES];
        for row in 0..K {
            let picked = self.pick(row);
            for lane in 0..LANES {
                sums[lane] = sums[lane] + load(simd, &picked[lane].as_flattened().as_chunks().0[0]);
            }
        }
        let mut totals = [[[0.0; 4]; 2]; LANES];
        for lane in 0..LANES {
            totals[lane].as_flattened_mut().copy_from_slice(&sums[lane].row());
        }
        own_pairs(simd, &totals, 0)
    }
}

/// The rows of a packet's own records, which are contiguous.
#[inline(always)]
pub fn own_pairs<S: Simd>(simd: S, pairs: &[[[f32; 4]; 2]], packet: usize) -> [[F<S>; 4]; 2] {
    let [a, b, c, d, e, f, g, h] = &pairs.as_chunks().0[packet];
    rows_of_pairs(simd, [a, b, c, d, e, f, g, h])
}

#[inline(always)]
fn rows_of_pairs<S: Simd>(simd: S, [a, b, c, d, e, f, g, h]: [&[[f32; 4]; 2]; LANES]) -> [[F<S>; 4]; 2] {
    [
        rows(simd, [&a[0], &b[0], &c[0], &d[0], &e[0], &f[0], &g[0], &h[0]]),
        rows(simd, [&a[1], &b[1], &c[1], &d[1], &e[1], &f[1], &g[1], &h[1]]),
    ]
}

/// Turns two vectors in lanes into a pair of records for each lane.
#[inline(always)]
pub fn store_pairs<S: Simd>(vectors: [V3<S>; 2], pairs: &mut [[[f32; 4]; 2]; LANES]) {
    let (simd, [[a, b, c], [d, e, f]]) = (vectors[0].x.simd, [vectors[0].rows(), vectors[1].rows()]);
    for half in 0..2 {
        // A transpose is its own inverse.
        let [a, b, c, d, e, f] = [&a, &b, &c, &d, &e, &f].map(|row| &row.as_chunks().0[half]);
        let turned = rows(simd, [a, b, c, &[0.0; 4], d, e, f, &[0.0; 4]]);
        for (pair, row) in pairs[4 * half..].iter_mut().zip(turned) {
            pair.as_flattened_mut().copy_from_slice(&row.row());
        }
    }
}

/// Turns four rows into a record for each lane.
#[inline(always)]
pub fn records<S: Simd>([a, b, c, d]: [F<S>; 4]) -> [[f32; 4]; LANES] {
    let (simd, all) = (a.simd, [a.row(), b.row(), c.row(), d.row()]);
    let [a0, a1, b0, b1, c0, c1, d0, d1] = &all.as_flattened().as_chunks().0.as_chunks().0[0];
    let turned = rows(simd, [a0, b0, c0, d0, a1, b1, c1, d1]);
    let mut records = [[0.0; 4]; LANES];
    for lane in 0..4 {
        let both = turned[lane].row();
        records[lane].copy_from_slice(&both[..4]);
        records[lane + 4].copy_from_slice(&both[4..]);
    }
    records
}
