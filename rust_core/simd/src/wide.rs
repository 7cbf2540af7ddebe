//! Sixteen lanes, as two vectors of eight.
//!
//! A long chain of sums keeps a CPU waiting for each result. Two chains side by side take little longer than one, and
//! each lane still gets the same bits.

use crate::backend::{Arithmetic, Row, Simd};
use crate::types::{F, Mask, load};
use crate::vectors::{V2, V3};

/// Twice the lanes of an instruction set.
#[derive(Clone, Copy)]
pub struct Wide<S: Simd>(pub S);

macro_rules! on_both_halves {
    ($then:expr; $($name:ident($($operand:ident),+))+) => {$(
        #[inline(always)]
        fn $name(self, $($operand: Self::Raw),+) -> Self::Raw {
            $then(self.0, [self.0.$name($($operand[0]),+), self.0.$name($($operand[1]),+)])
        }
    )+};
}

impl<S: Simd> Arithmetic for Wide<S> {
    type Raw = [S::Raw; 2];

    #[inline(always)]
    fn splat(self, bits: u32) -> Self::Raw {
        [self.0.splat(bits); 2]
    }

    // Left to itself, the compiler finishes one half before it starts the other, to save registers.
    on_both_halves! { S::abreast; sqrt(a) mul(a, b) div(a, b) }

    on_both_halves! { |_, both| both;
        select(mask, yes, no) add(a, b) sub(a, b) min(a, b) max(a, b)
        less(a, b) less_or_equal(a, b) and(a, b) or(a, b) xor(a, b)
        int_min(a, b) int_max(a, b) int_greater(a, b) int_equal(a, b)
    }
}

macro_rules! joined_lanes {
    ($($name:ident)+) => {$(
        impl<S: Simd> $name<S> {
            /// These lanes, and then those of `high`.
            #[inline(always)]
            pub fn join(self, high: Self) -> $name<Wide<S>> {
                $name { simd: Wide(self.simd), raw: [self.raw, high.raw] }
            }
        }

        impl<S: Simd> $name<Wide<S>> {
            /// The low lanes for 0, and the high lanes for 1.
            #[inline(always)]
            pub fn half(self, half: usize) -> $name<S> {
                $name { simd: self.simd.0, raw: self.raw[half] }
            }
        }
    )+};
}

joined_lanes!(F Mask);

macro_rules! joined_vectors {
    ($($name:ident { $($axis:ident)+ })+) => {$(
        impl<S: Simd> $name<S> {
            /// These lanes, and then those of `high`.
            #[inline(always)]
            pub fn join(self, high: Self) -> $name<Wide<S>> {
                $name { $($axis: self.$axis.join(high.$axis)),+ }
            }
        }

        impl<S: Simd> $name<Wide<S>> {
            /// The low lanes for 0, and the high lanes for 1.
            #[inline(always)]
            pub fn half(self, half: usize) -> $name<S> {
                $name { $($axis: self.$axis.half(half)),+ }
            }
        }
    )+};
}

joined_vectors!(V2 { x z } V3 { x y z });

impl<S: Simd> Wide<S> {
    /// The same row of two packets.
    #[inline(always)]
    pub fn load<T>(self, [low, high]: [&T; 2], row: impl Fn(&T) -> &Row) -> F<Self> {
        load(self.0, row(low)).join(load(self.0, row(high)))
    }

    /// The same level vector of two packets.
    #[inline(always)]
    pub fn load_v2<T>(self, [low, high]: [&T; 2], rows: impl Fn(&T) -> &[Row; 2]) -> V2<Self> {
        V2::load(self.0, rows(low)).join(V2::load(self.0, rows(high)))
    }

    /// The same vector of two packets.
    #[inline(always)]
    pub fn load_v3<T>(self, [low, high]: [&T; 2], rows: impl Fn(&T) -> &[Row; 3]) -> V3<Self> {
        V3::load(self.0, rows(low)).join(V3::load(self.0, rows(high)))
    }
}
