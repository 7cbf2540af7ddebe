//! The box round some places, found in the SIMD lanes.

use crowdsim_simd::*;
use glam::Vec3;

/// The least and the greatest corner of the box round some items.
#[inline(always)]
pub fn bounds<S: Simd, T>(simd: S, items: &[T], place: impl Fn(&T) -> &[f32; 4]) -> [Vec3; 2] {
    let (mut low, mut high) = (splat(simd, f32::MAX), splat(simd, f32::MIN));
    // Each half of the lanes takes one place.
    for (a, b) in items.iter().zip(items.iter().rev()).take(items.len().div_ceil(2)) {
        let both = load(simd, &[*place(a), *place(b)].as_flattened().as_chunks().0[0]);
        (low, high) = (both.min(low), both.max(high));
    }
    let ([a, b], [c, d]) = (halves(low), halves(high));
    [a.min(b), c.max(d)]
}

/// The corners of the box round the places in some lanes, each with a margin.
#[inline(always)]
pub fn box_round<S: Simd>(place: V3<S>, margin: F<S>, lanes: Mask<S>) -> [Vec3; 2] {
    let (simd, V3 { x, y, z }, none) = (margin.simd, place, splat(margin.simd, f32::MAX));
    // The greatest is the least of the negatives.
    let lows = [
        lanes.select(x - margin, none),
        lanes.select(y - margin, none),
        lanes.select(z - margin, none),
        none,
    ];
    let highs = [
        lanes.select(-x - margin, none),
        lanes.select(-y - margin, none),
        lanes.select(-z - margin, none),
        none,
    ];
    [least(simd, lows), -least(simd, highs)]
}

/// The least of each of the first three rows.
#[inline(always)]
fn least<S: Simd>(simd: S, rows: [F<S>; 4]) -> Vec3 {
    let all = [rows[0].row(), rows[1].row(), rows[2].row(), rows[3].row()];
    let [a0, a1, b0, b1, c0, c1, d0, d1] = all.as_flattened().as_chunks().0.as_chunks().0[0];
    let [p, q, r, s] = first_rows(simd, &[a0, b0, c0, d0, a1, b1, c1, d1]);
    let [low, high] = halves(p.min(q).min(r.min(s)));
    low.min(high)
}

#[inline(always)]
fn halves<S: Simd>(lanes: F<S>) -> [Vec3; 2] {
    let row = lanes.row();
    [Vec3::from_slice(&row), Vec3::from_slice(&row[4..])]
}
