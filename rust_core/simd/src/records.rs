//! Moving records between memory and lanes. A packet is the eight agents that are processed together.

use crate::backend::{LANES, Simd};
use crate::types::{F, U};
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
    assert!(all_below(simd, std::slice::from_ref(indices), records.len()), "an index is past the records");
    // SAFETY: every index has just been checked. The volatile read is through a reference; it stops the compiler from
    // picking the indices out of a vector, which is slower.
    let at = |lane: usize| unsafe { records.get_unchecked(std::ptr::read_volatile(&indices[lane]) as usize) };
    [at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)]
}

#[inline(always)]
pub(crate) fn all_below<S: Simd>(simd: S, numbers: &[[u32; LANES]], bound: usize) -> bool {
    let mut least = U::load(simd, numbers[0]);
    let mut most = least;
    for row in &numbers[1..] {
        (least, most) = (least.min(U::load(simd, *row)), most.max(U::load(simd, *row)));
    }
    // They are compared as signed numbers.
    !(least.lt(0) | !most.lt(bound.min(i32::MAX as usize) as u32)).any()
}

#[inline(always)]
pub(crate) fn rows<S: Simd>(simd: S, records: [&[f32; 4]; LANES]) -> [F<S>; 4] {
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

/// The rows of a packet's own records, which are contiguous.
#[inline(always)]
pub fn own_pairs<S: Simd>(simd: S, pairs: &[[[f32; 4]; 2]], packet: usize) -> [[F<S>; 4]; 2] {
    let [a, b, c, d, e, f, g, h] = &pairs.as_chunks().0[packet];
    rows_of_pairs(simd, [a, b, c, d, e, f, g, h])
}

#[inline(always)]
pub(crate) fn rows_of_pairs<S: Simd>(
    simd: S,
    [a, b, c, d, e, f, g, h]: [&[[f32; 4]; 2]; LANES],
) -> [[F<S>; 4]; 2] {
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
