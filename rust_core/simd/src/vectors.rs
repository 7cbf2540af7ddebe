//! Vectors in lanes.

use std::ops::{Add, Mul, Sub};

use crate::backend::{Arithmetic, Row, Simd};
use crate::types::{F, Mask, load, splat};

macro_rules! vector {
    ($(#[$doc:meta])* $name:ident[$count:literal] { $first:ident $(, $axis:ident)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name<S: Arithmetic> {
            /// A coordinate.
            pub $first: F<S>,
            $(
                /// A coordinate.
                pub $axis: F<S>,
            )+
        }

        impl<S: Arithmetic> $name<S> {
            /// The zero vector.
            #[inline(always)]
            pub fn zero(simd: S) -> Self {
                Self { $first: splat(simd, 0.0), $($axis: splat(simd, 0.0),)+ }
            }

            /// The dot product.
            #[inline(always)]
            pub fn dot(self, other: Self) -> F<S> {
                self.$first * other.$first $(+ self.$axis * other.$axis)+
            }

            /// The length. It is never quite zero, so it is safe to divide by.
            #[inline(always)]
            pub fn length(self) -> F<S> {
                (self.dot(self) + 1e-18).sqrt()
            }

            /// The vector with its length clamped to `limit`.
            #[inline(always)]
            pub fn at_most(self, limit: F<S>) -> Self {
                self * (limit / self.length()).min(1.0)
            }
        }

        impl<S: Simd> $name<S> {
            /// A vector from one row for each axis.
            #[inline(always)]
            pub fn load(simd: S, [$first, $($axis),+]: &[Row; $count]) -> Self {
                Self { $first: load(simd, $first), $($axis: load(simd, $axis),)+ }
            }

            /// One row for each axis.
            #[inline(always)]
            pub fn rows(self) -> [Row; $count] {
                [self.$first.row(), $(self.$axis.row()),+]
            }
        }

        impl<S: Arithmetic> Add for $name<S> {
            type Output = Self;

            #[inline(always)]
            fn add(self, other: Self) -> Self {
                Self { $first: self.$first + other.$first, $($axis: self.$axis + other.$axis,)+ }
            }
        }

        impl<S: Arithmetic> Sub for $name<S> {
            type Output = Self;

            #[inline(always)]
            fn sub(self, other: Self) -> Self {
                Self { $first: self.$first - other.$first, $($axis: self.$axis - other.$axis,)+ }
            }
        }

        impl<S: Arithmetic> Mul<F<S>> for $name<S> {
            type Output = Self;

            #[inline(always)]
            fn mul(self, scale: F<S>) -> Self {
                Self { $first: self.$first * scale, $($axis: self.$axis * scale,)+ }
            }
        }
    };
}

vector! {
    /// A vector on the ground in each lane.
    V2[2] { x, z }
}

vector! {
    /// A vector in space in each lane.
    V3[3] { x, y, z }
}

impl<S: Arithmetic> V2<S> {
    /// One vector in every lane.
    #[inline(always)]
    pub fn splat(simd: S, vector: glam::Vec2) -> Self {
        Self { x: splat(simd, vector.x), z: splat(simd, vector.y) }
    }

    /// This in the lanes of `mask`, and `other` in the rest.
    #[inline(always)]
    pub fn or(self, mask: Mask<S>, other: Self) -> Self {
        Self { x: mask.select(self.x, other.x), z: mask.select(self.z, other.z) }
    }

    /// A quarter turn to the right.
    #[inline(always)]
    pub fn right(self) -> Self {
        Self { x: -self.z, z: self.x }
    }

    /// How far `other` points to the right of this.
    #[inline(always)]
    pub fn cross(self, other: Self) -> F<S> {
        self.x * other.z - self.z * other.x
    }

    /// The vector in space, at height 0.
    #[inline(always)]
    pub fn level(self) -> V3<S> {
        V3 { x: self.x, y: splat(self.x.simd, 0.0), z: self.z }
    }
}

impl<S: Arithmetic> V3<S> {
    /// One vector in every lane.
    #[inline(always)]
    pub fn splat(simd: S, vector: glam::Vec3) -> Self {
        Self { x: splat(simd, vector.x), y: splat(simd, vector.y), z: splat(simd, vector.z) }
    }

    /// This in the lanes of `mask`, and zero in the rest.
    #[inline(always)]
    pub fn only(self, mask: Mask<S>) -> Self {
        Self { x: mask.keep(self.x), y: mask.keep(self.y), z: mask.keep(self.z) }
    }
}
