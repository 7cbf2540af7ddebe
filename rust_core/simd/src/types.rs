//! Numbers and masks in lanes, with the usual operators.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use crate::backend::{Arithmetic, LANES, Row, Simd};

macro_rules! lanes_of {
    ($($(#[$doc:meta])* $name:ident;)+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name<S: Arithmetic> {
            /// The instruction set.
            pub simd: S,
            pub(super) raw: S::Raw,
        }
    )+};
}

lanes_of! {
    /// A number in each lane.
    F;
    /// A whole number below 2^31 in each lane.
    U;
    /// A boolean in each lane.
    Mask;
}

/// Lanes, or one number that stands in every lane.
pub trait Operand<S: Arithmetic, Lanes> {
    /// The operand in every lane.
    fn raw(self, simd: S) -> S::Raw;
}

macro_rules! operands {
    ($($lanes:ident from $source:ty: |$value:ident, $simd:pat_param| $raw:expr;)+) => {$(
        impl<S: Arithmetic> Operand<S, $lanes<S>> for $source {
            #[inline(always)]
            fn raw(self, $simd: S) -> S::Raw {
                let $value = self;
                $raw
            }
        }
    )+};
}

operands! {
    F from F<S>: |lanes, _| lanes.raw;
    F from f32: |number, simd| simd.splat(number.to_bits());
    U from U<S>: |lanes, _| lanes.raw;
    U from u32: |number, simd| simd.splat(number);
    Mask from Mask<S>: |lanes, _| lanes.raw;
}

macro_rules! operators {
    ($($lanes:ident: $trait:ident $method:ident = $operation:ident;)+) => {$(
        impl<S: Arithmetic, B: Operand<S, $lanes<S>>> $trait<B> for $lanes<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: B) -> Self {
                Self { simd: self.simd, raw: self.simd.$operation(self.raw, other.raw(self.simd)) }
            }
        }
    )+};
}

operators! {
    F: Add add = add;
    F: Sub sub = sub;
    F: Mul mul = mul;
    F: Div div = div;
    U: BitAnd bitand = and;
    U: BitOr bitor = or;
    Mask: BitAnd bitand = and;
    Mask: BitOr bitor = or;
}

macro_rules! methods {
    ($($lanes:ident: $method:ident |$a:ident, $b:ident| $operation:ident($x:ident, $y:ident) -> $result:ident;)+) => {$(
        impl<S: Arithmetic> $lanes<S> {
            #[doc = concat!("`", stringify!($method), "` in each lane.")]
            #[inline(always)]
            pub fn $method(self, other: impl Operand<S, Self>) -> $result<S> {
                let ($a, $b) = (self.raw, other.raw(self.simd));
                $result { simd: self.simd, raw: self.simd.$operation($x, $y) }
            }
        }
    )+};
}

methods! {
    F: min |a, b| min(a, b) -> F;
    F: max |a, b| max(a, b) -> F;
    F: lt |a, b| less(a, b) -> Mask;
    F: le |a, b| less_or_equal(a, b) -> Mask;
    F: gt |a, b| less(b, a) -> Mask;
    F: ge |a, b| less_or_equal(b, a) -> Mask;
    U: min |a, b| int_min(a, b) -> U;
    U: max |a, b| int_max(a, b) -> U;
    U: lt |a, b| int_greater(b, a) -> Mask;
    U: equals |a, b| int_equal(a, b) -> Mask;
}

impl<S: Arithmetic> Neg for F<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { raw: self.simd.xor(self.raw, self.simd.splat(1 << 31)), ..self }
    }
}

impl<S: Arithmetic> Not for Mask<S> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self { raw: self.simd.xor(self.raw, self.simd.splat(u32::MAX)), ..self }
    }
}

impl<S: Arithmetic> F<S> {
    /// The absolute value.
    #[inline(always)]
    pub fn abs(self) -> Self {
        (self.bits() & (u32::MAX >> 1)).as_float()
    }

    /// The square root.
    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self { raw: self.simd.sqrt(self.raw), ..self }
    }

    /// The exactly rounded reciprocal.
    #[inline(always)]
    pub fn recip(self) -> Self {
        splat(self.simd, 1.0) / self
    }

    /// The bit patterns. Non-negative numbers sort in the same order as their bits.
    #[inline(always)]
    pub fn bits(self) -> U<S> {
        U { simd: self.simd, raw: self.raw }
    }
}

impl<S: Simd> F<S> {
    /// The lanes as an array.
    #[inline(always)]
    pub fn row(self) -> Row {
        self.simd.store_row(self.raw)
    }
}

impl<S: Simd> U<S> {
    /// An array as lanes.
    #[inline(always)]
    pub fn load(simd: S, numbers: [u32; LANES]) -> Self {
        Self { simd, raw: simd.load(numbers) }
    }

    /// The lanes as an array.
    #[inline(always)]
    pub fn row(self) -> [u32; LANES] {
        self.simd.store(self.raw)
    }
}

impl<S: Arithmetic> U<S> {
    /// The numbers that have these bits.
    #[inline(always)]
    pub fn as_float(self) -> F<S> {
        F { simd: self.simd, raw: self.raw }
    }
}

impl<S: Simd> Mask<S> {
    /// Whether any lane is set.
    #[inline(always)]
    pub fn any(self) -> bool {
        self.lanes() != 0
    }

    /// A bit for each lane, the first lowest.
    #[inline(always)]
    pub fn lanes(self) -> u8 {
        self.simd.lanes(self.raw)
    }
}

impl<S: Arithmetic> Mask<S> {
    /// `yes` in the lanes that are set, and `no` in the others.
    #[inline(always)]
    pub fn select(self, yes: impl Operand<S, F<S>>, no: impl Operand<S, F<S>>) -> F<S> {
        F { simd: self.simd, raw: self.simd.select(self.raw, yes.raw(self.simd), no.raw(self.simd)) }
    }

    /// `value` in these lanes, and zero in the others.
    #[inline(always)]
    pub fn keep(self, value: impl Operand<S, F<S>>) -> F<S> {
        F { simd: self.simd, raw: self.simd.and(self.raw, value.raw(self.simd)) }
    }
}

/// One number in every lane.
#[inline(always)]
pub fn splat<S: Arithmetic>(simd: S, number: f32) -> F<S> {
    F { simd, raw: number.raw(simd) }
}

/// A row as lanes.
#[inline(always)]
pub fn load<S: Simd>(simd: S, row: &Row) -> F<S> {
    F { simd, raw: simd.load_row(row) }
}
