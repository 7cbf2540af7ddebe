//! Lanes on NEON, as two registers of four. Every 64-bit Arm CPU has it.
#![allow(unsafe_code, reason = "an intrinsic is unsafe even where the whole target has it")]

use std::arch::aarch64::*;
use std::mem::transmute;

use crate::backend::{Arithmetic, LANES, Row, Simd};

/// The back end of 64-bit Arm.
#[derive(Clone, Copy)]
pub struct Neon;

type Raw = [uint32x4_t; 2];

macro_rules! operations {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty = $body:expr;)+) => {$(
        #[inline(always)]
        #[allow(unused_unsafe, reason = "a few of the bodies are safe")]
        fn $name(self, $($argument: $type),*) -> $result {
            // SAFETY: this module is compiled only for targets with NEON. No body reads through a pointer, and each
            // transmute is between plain numbers of one size, for which every bit pattern is valid.
            unsafe { $body }
        }
    )+};
}

/// An intrinsic on both halves, whose bits `$read` and `$write` reinterpret.
macro_rules! halves {
    ($($write:ident <-)? ($intrinsic:ident: $read:ident($($operand:ident),+))) => {
        [$($write)?($intrinsic($($read($operand[0])),+)), $($write)?($intrinsic($($read($operand[1])),+))]
    };
}

macro_rules! arithmetic {
    ($intrinsic:ident($($operand:ident),+)) => {
        halves!(vreinterpretq_u32_f32 <- ($intrinsic: vreinterpretq_f32_u32($($operand),+)))
    };
}

impl Arithmetic for Neon {
    type Raw = Raw;

    operations! {
        fn splat(bits: u32) -> Raw = [vdupq_n_u32(bits); 2];
        fn sqrt(a: Raw) -> Raw = arithmetic!(vsqrtq_f32(a));
        fn select(mask: Raw, yes: Raw, no: Raw) -> Raw =
            [vbslq_u32(mask[0], yes[0], no[0]), vbslq_u32(mask[1], yes[1], no[1])];
        fn add(a: Raw, b: Raw) -> Raw = arithmetic!(vaddq_f32(a, b));
        fn sub(a: Raw, b: Raw) -> Raw = arithmetic!(vsubq_f32(a, b));
        fn mul(a: Raw, b: Raw) -> Raw = arithmetic!(vmulq_f32(a, b));
        fn div(a: Raw, b: Raw) -> Raw = arithmetic!(vdivq_f32(a, b));
        fn less(a: Raw, b: Raw) -> Raw = halves!((vcltq_f32: vreinterpretq_f32_u32(a, b)));
        fn less_or_equal(a: Raw, b: Raw) -> Raw = halves!((vcleq_f32: vreinterpretq_f32_u32(a, b)));
        fn and(a: Raw, b: Raw) -> Raw = [vandq_u32(a[0], b[0]), vandq_u32(a[1], b[1])];
        fn or(a: Raw, b: Raw) -> Raw = [vorrq_u32(a[0], b[0]), vorrq_u32(a[1], b[1])];
        fn xor(a: Raw, b: Raw) -> Raw = [veorq_u32(a[0], b[0]), veorq_u32(a[1], b[1])];
        fn int_min(a: Raw, b: Raw) -> Raw =
            halves!(vreinterpretq_u32_s32 <- (vminq_s32: vreinterpretq_s32_u32(a, b)));
        fn int_max(a: Raw, b: Raw) -> Raw =
            halves!(vreinterpretq_u32_s32 <- (vmaxq_s32: vreinterpretq_s32_u32(a, b)));
        fn int_greater(a: Raw, b: Raw) -> Raw = halves!((vcgtq_s32: vreinterpretq_s32_u32(a, b)));
        fn int_equal(a: Raw, b: Raw) -> Raw = [vceqq_u32(a[0], b[0]), vceqq_u32(a[1], b[1])];
    }

    // NEON's own minimum and maximum put -0 below 0 and pass on a NaN from either side, which x86's do not.
    #[inline(always)]
    fn min(self, a: Raw, b: Raw) -> Raw {
        self.select(self.less(a, b), a, b)
    }

    #[inline(always)]
    fn max(self, a: Raw, b: Raw) -> Raw {
        self.select(self.less(b, a), a, b)
    }
}

impl Simd for Neon {
    operations! {
        fn load(bits: [u32; LANES]) -> Raw = transmute::<[u32; LANES], Raw>(bits);
        fn store(a: Raw) -> [u32; LANES] = transmute::<Raw, [u32; LANES]>(a);
        fn load_row(row: &Row) -> Raw = transmute::<Row, Raw>(*row);
        fn store_row(a: Raw) -> Row = transmute::<Raw, Row>(a);
        fn transpose(records: [&[f32; 4]; LANES]) -> [Raw; 4] = {
            let [a, b, c, d, e, f, g, h] = records;
            let (low, high) = (transpose_four([a, b, c, d]), transpose_four([e, f, g, h]));
            [[low[0], high[0]], [low[1], high[1]], [low[2], high[2]], [low[3], high[3]]]
        };
        fn lanes(mask: Raw) -> u8 = {
            let [low, high] = Neon.and(mask, Neon.load([1, 2, 4, 8, 16, 32, 64, 128]));
            vaddvq_u32(vorrq_u32(low, high)) as u8
        };
    }
}

#[inline(always)]
fn transpose_four([a, b, c, d]: [&[f32; 4]; 4]) -> [uint32x4_t; 4] {
    // SAFETY: as in `operations`.
    unsafe {
        let [a, b, c, d] = transmute::<[[f32; 4]; 4], [uint32x4_t; 4]>([*a, *b, *c, *d]);
        let (low_ac, high_ac) = (vzip1q_u32(a, c), vzip2q_u32(a, c));
        let (low_bd, high_bd) = (vzip1q_u32(b, d), vzip2q_u32(b, d));
        [
            vzip1q_u32(low_ac, low_bd),
            vzip2q_u32(low_ac, low_bd),
            vzip1q_u32(high_ac, high_bd),
            vzip2q_u32(high_ac, high_bd),
        ]
    }
}
