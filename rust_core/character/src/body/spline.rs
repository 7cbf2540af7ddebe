//! Clamped B-splines whose control points are balls.

use glam::{Vec3, Vec4};

/// A control point and its radius.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ball {
    /// Where it is.
    pub centre: Vec3,
    /// More than 0.
    pub radius: f32,
}

impl Ball {
    /// The centre, then the radius: a spline blends all four alike.
    pub(super) fn packed(self) -> Vec4 {
        self.centre.extend(self.radius)
    }
}

/// The basis functions that are not zero at one place on a spline. It is cubic, or of a lower degree where there are
/// fewer than four control points.
pub(super) struct Basis {
    first: usize,
    order: usize,
    values: [f32; 4],
    slopes: [f32; 4],
}

impl Basis {
    /// At a share of the way along a spline of `count` control points, by Cox and de Boor's recurrence.
    pub fn at(count: usize, share: f32) -> Self {
        let (degree, spans) = ((count - 1).min(3), count.saturating_sub(3).max(1));
        let t = share * spans as f32;
        let first = (t as usize).min(spans - 1);
        let knot = |index: usize| index.saturating_sub(degree).min(spans) as f32;
        let (mut values, mut slopes) = ([1.0, 0.0, 0.0, 0.0], [0.0; 4]);
        for rank in 1..=degree {
            let lower = std::mem::take(&mut values);
            slopes = [0.0; 4];
            for index in 0..rank {
                let end = first + degree + index + 1;
                let (from, to) = (knot(end - rank), knot(end));
                let part = lower[index] / (to - from);
                values[index] += (to - t) * part;
                values[index + 1] += (t - from) * part;
                slopes[index] -= rank as f32 * part;
                slopes[index + 1] += rank as f32 * part;
            }
        }
        Self { first, order: degree + 1, values, slopes }
    }

    /// Each control point that counts here, and its weight.
    pub fn weights(&self) -> impl Iterator<Item = (usize, f32)> {
        (0..self.order).map(|index| (self.first + index, self.values[index]))
    }

    /// The spline's value.
    pub fn value(&self, control: impl Fn(usize) -> Vec4) -> Vec4 {
        self.weights().map(|(index, weight)| control(index) * weight).sum()
    }

    /// Its derivative.
    pub fn slope(&self, control: impl Fn(usize) -> Vec4) -> Vec4 {
        (0..self.order).map(|index| control(self.first + index) * self.slopes[index]).sum()
    }
}
