//! Clamps and angles in lanes.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use crate::backend::Arithmetic;
use crate::types::F;

/// `value`, clamped between `-limit` and `limit`.
#[inline(always)]
pub fn clamp_abs<S: Arithmetic>(value: F<S>, limit: F<S>) -> F<S> {
    value.max(-limit).min(limit)
}

/// Zero in place of a tiny number. Denormal numbers are slow, and only some hosts flush them.
#[inline(always)]
pub fn flush_to_zero<S: Arithmetic>(value: F<S>) -> F<S> {
    value.abs().gt(1e-6).keep(value)
}

/// The same angle, from -π to π.
#[inline(always)]
pub fn shortest_turn<S: Arithmetic>(angle: F<S>) -> F<S> {
    // Adding and taking away 1.5 x 2^23 rounds to a whole number.
    let turns = (angle * (1.0 / TAU) + 12_582_912.0) - 12_582_912.0;
    angle - turns * TAU
}

/// The angle whose sine and cosine are as `sin` to `cos`, to 1e-5 radians. Zero when both are.
#[inline(always)]
pub fn atan2<S: Arithmetic>(sin: F<S>, cos: F<S>) -> F<S> {
    let (up, across) = (sin.abs(), cos.abs());
    let t = up.min(across) / up.max(across).max(1e-20);
    let t2 = flush_to_zero(t) * t;
    // Abramowitz and Stegun, 4.4.47.
    let angle = t * ((((t2 * 0.020_835_1 - 0.085_133) * t2 + 0.180_141) * t2 - 0.330_299_5) * t2 + 0.999_866);
    let angle = up.gt(across).select(-angle + FRAC_PI_2, angle);
    let angle = cos.lt(0.0).select(-angle + PI, angle);
    sin.lt(0.0).select(-angle, angle)
}

/// The sine and cosine of any angle, to 1e-5.
#[inline(always)]
pub fn sin_cos<S: Arithmetic>(angle: F<S>) -> (F<S>, F<S>) {
    let half = flush_to_zero(shortest_turn(angle) * 0.5);
    let h2 = half * half;
    let sin =
        half * ((((h2 * (1.0 / 362_880.0) - 1.0 / 5040.0) * h2 + 1.0 / 120.0) * h2 - 1.0 / 6.0) * h2 + 1.0);
    let cos = ((((h2 * (-1.0 / 3_628_800.0) + 1.0 / 40_320.0) * h2 - 1.0 / 720.0) * h2 + 1.0 / 24.0) * h2
        - 0.5)
        * h2
        + 1.0;
    (sin * cos * 2.0, cos * cos - sin * sin)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::types::splat;

    #[test]
    fn angles_agree_with_libm() {
        let simd = crate::Scalar;
        for degrees in -1000..1000 {
            let angle = (degrees as f32 * 0.73).to_radians();
            let (sin, cos) = libm::sincosf(angle);
            let ours = sin_cos(splat(simd, angle));
            assert!((ours.0.row()[0] - sin).abs() < 2e-5 && (ours.1.row()[0] - cos).abs() < 2e-5, "{angle}");
            let back = atan2(splat(simd, 3.0 * sin), splat(simd, 3.0 * cos)).row()[0];
            assert!((back - libm::atan2f(sin, cos)).abs() < 2e-5, "{angle}");
        }
    }
}
