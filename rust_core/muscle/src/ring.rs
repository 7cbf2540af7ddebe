//! Four nodes side by side. The body is a stack of rings, so every sum is done for a whole ring at once.

use std::ops::{Add, AddAssign, Mul, Sub, SubAssign};

use glam::Vec3;
use wide::f32x4;

/// A vector for each corner: upper left, upper right, lower right and lower left.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(from = "[Vec3; 4]", into = "[Vec3; 4]")]
pub(crate) struct Ring {
    x: f32x4,
    y: f32x4,
    z: f32x4,
}

impl From<[Vec3; 4]> for Ring {
    fn from(corners: [Vec3; 4]) -> Self {
        let [x, y, z] = [0, 1, 2].map(|axis| f32x4::from_array(corners.map(|corner| corner[axis])));
        Self { x, y, z }
    }
}

impl From<Ring> for [Vec3; 4] {
    fn from(ring: Ring) -> Self {
        let [x, y, z] = [ring.x, ring.y, ring.z].map(f32x4::to_array);
        [0, 1, 2, 3].map(|corner| Vec3::new(x[corner], y[corner], z[corner]))
    }
}

impl Ring {
    #[inline(always)]
    pub fn splat(all: Vec3) -> Self {
        Self { x: all.x.into(), y: all.y.into(), z: all.z.into() }
    }

    #[inline(always)]
    pub fn corners(self) -> [Vec3; 4] {
        self.into()
    }

    #[inline(always)]
    pub fn mean(self) -> Vec3 {
        let [a, b, c, d] = self.corners();
        ((a + b) + (c + d)) * 0.25
    }

    /// Each corner takes the vector of the corner that `from` names.
    #[inline(always)]
    fn picked(self, from: [usize; 4]) -> Self {
        let pick = |row: f32x4| {
            let row = row.to_array();
            f32x4::from_array([row[from[0]], row[from[1]], row[from[2]], row[from[3]]])
        };
        Self { x: pick(self.x), y: pick(self.y), z: pick(self.z) }
    }

    /// Each corner takes the vector of the one `BY` further round.
    #[inline(always)]
    pub fn turned<const BY: usize>(self) -> Self {
        self.picked([BY % 4, (BY + 1) % 4, (BY + 2) % 4, (BY + 3) % 4])
    }

    /// Left and right change places.
    #[inline(always)]
    pub fn mirrored(self) -> Self {
        self.picked([1, 0, 3, 2])
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32x4 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    /// Never zero, so that it can be divided by.
    #[inline(always)]
    pub fn length(self) -> f32x4 {
        (self.dot(self) + 1e-12).sqrt()
    }
}

macro_rules! by_axis {
    ($($name:ident $method:ident $assign:ident $assign_method:ident $sign:tt;)+) => {$(
        impl $name for Ring {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self { x: self.x $sign other.x, y: self.y $sign other.y, z: self.z $sign other.z }
            }
        }

        impl $assign for Ring {
            #[inline(always)]
            fn $assign_method(&mut self, other: Self) {
                *self = *self $sign other;
            }
        }
    )+};
}

by_axis! {
    Add add AddAssign add_assign +;
    Sub sub SubAssign sub_assign -;
}

impl<T: Into<f32x4>> Mul<T> for Ring {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        let factor = factor.into();
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}
