//! Lanes on AVX2. Where the CPU has AVX-512, the same code gains its extra registers.
#![allow(unsafe_code, reason = "an intrinsic needs proof that the CPU has it, which a value of `Avx` is")]

use std::arch::x86_64::*;
use std::mem::transmute;

use crate::backend::{Arithmetic, LANES, Row, Simd};

/// Proof that the CPU has AVX2 and POPCNT. It has no size, since every vector holds one.
#[derive(Clone, Copy)]
pub struct Avx(());

/// AVX2 or AVX-512, as this CPU has it. Only [`AvxLevel::available`] makes one.
#[derive(Clone, Copy)]
pub struct AvxLevel {
    has_512: bool,
}

impl AvxLevel {
    pub fn available() -> impl Iterator<Item = Self> {
        let has_2 = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt");
        let has_512 = has_2 && is_x86_feature_detected!("avx512vl") && is_x86_feature_detected!("avx512dq");
        [has_2.then_some(Self { has_512: false }), has_512.then_some(Self { has_512 })].into_iter().flatten()
    }

    pub fn name(self) -> &'static str {
        if self.has_512 { "avx512" } else { "avx2" }
    }

    /// Calls `work` where the compiler may use these instructions.
    #[inline(always)]
    pub fn run<R>(self, work: impl FnOnce(Avx) -> R) -> R {
        #[target_feature(enable = "avx2,popcnt")]
        fn avx2<R>(work: impl FnOnce(Avx) -> R) -> R {
            work(Avx(()))
        }
        #[target_feature(enable = "avx2,popcnt,avx512vl,avx512dq")]
        fn avx512<R>(work: impl FnOnce(Avx) -> R) -> R {
            work(Avx(()))
        }
        // SAFETY: `available` found these features on this CPU.
        unsafe { if self.has_512 { avx512(work) } else { avx2(work) } }
    }
}

macro_rules! operations {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty = $body:expr;)+) => {$(
        #[inline(always)]
        fn $name(self, $($argument: $type),*) -> $result {
            // SAFETY: `self` proves AVX2. No body reads through a pointer, and each transmute is between
            // plain numbers of one size, for which every bit pattern is valid.
            unsafe { $body }
        }
    )+};
}

macro_rules! on_integers {
    ($intrinsic:ident($a:ident, $b:ident)) => {
        transmute::<__m256i, __m256>($intrinsic(
            transmute::<__m256, __m256i>($a),
            transmute::<__m256, __m256i>($b),
        ))
    };
}

impl Arithmetic for Avx {
    type Raw = __m256;

    operations! {
        fn splat(bits: u32) -> __m256 = _mm256_set1_ps(f32::from_bits(bits));
        fn sqrt(a: __m256) -> __m256 = _mm256_sqrt_ps(a);
        fn select(mask: __m256, yes: __m256, no: __m256) -> __m256 = _mm256_blendv_ps(no, yes, mask);
        fn add(a: __m256, b: __m256) -> __m256 = _mm256_add_ps(a, b);
        fn sub(a: __m256, b: __m256) -> __m256 = _mm256_sub_ps(a, b);
        fn mul(a: __m256, b: __m256) -> __m256 = _mm256_mul_ps(a, b);
        fn div(a: __m256, b: __m256) -> __m256 = _mm256_div_ps(a, b);
        fn min(a: __m256, b: __m256) -> __m256 = _mm256_min_ps(a, b);
        fn max(a: __m256, b: __m256) -> __m256 = _mm256_max_ps(a, b);
        fn less(a: __m256, b: __m256) -> __m256 = _mm256_cmp_ps::<_CMP_LT_OQ>(a, b);
        fn less_or_equal(a: __m256, b: __m256) -> __m256 = _mm256_cmp_ps::<_CMP_LE_OQ>(a, b);
        fn and(a: __m256, b: __m256) -> __m256 = _mm256_and_ps(a, b);
        fn or(a: __m256, b: __m256) -> __m256 = _mm256_or_ps(a, b);
        fn xor(a: __m256, b: __m256) -> __m256 = _mm256_xor_ps(a, b);
        fn int_min(a: __m256, b: __m256) -> __m256 = on_integers!(_mm256_min_epi32(a, b));
        fn int_max(a: __m256, b: __m256) -> __m256 = on_integers!(_mm256_max_epi32(a, b));
        fn int_greater(a: __m256, b: __m256) -> __m256 = on_integers!(_mm256_cmpgt_epi32(a, b));
        fn int_equal(a: __m256, b: __m256) -> __m256 = on_integers!(_mm256_cmpeq_epi32(a, b));
    }
}

impl Simd for Avx {
    operations! {
        fn load(bits: [u32; LANES]) -> __m256 = transmute::<[u32; LANES], __m256>(bits);
        fn store(a: __m256) -> [u32; LANES] = transmute::<__m256, [u32; LANES]>(a);
        fn load_row(row: &Row) -> __m256 = transmute::<Row, __m256>(*row);
        fn store_row(a: __m256) -> Row = transmute::<__m256, Row>(a);
        fn transpose(records: [&[f32; 4]; LANES]) -> [__m256; 4] = {
            let half = |lane: usize| transmute::<[f32; 4], __m128>(*records[lane]);
            let (a, b) = (_mm256_set_m128(half(4), half(0)), _mm256_set_m128(half(5), half(1)));
            let (c, d) = (_mm256_set_m128(half(6), half(2)), _mm256_set_m128(half(7), half(3)));
            let (low_ac, high_ac) = (_mm256_unpacklo_ps(a, c), _mm256_unpackhi_ps(a, c));
            let (low_bd, high_bd) = (_mm256_unpacklo_ps(b, d), _mm256_unpackhi_ps(b, d));
            [
                _mm256_unpacklo_ps(low_ac, low_bd),
                _mm256_unpackhi_ps(low_ac, low_bd),
                _mm256_unpacklo_ps(high_ac, high_bd),
                _mm256_unpackhi_ps(high_ac, high_bd),
            ]
        };
        fn lanes(mask: __m256) -> u8 = _mm256_movemask_ps(mask) as u8;
        fn abreast(both: [__m256; 2]) -> [__m256; 2] = abreast(both);
    }
}

#[inline]
#[target_feature(enable = "avx")]
fn abreast([mut low, mut high]: [__m256; 2]) -> [__m256; 2] {
    // SAFETY: it holds no instructions.
    unsafe {
        std::arch::asm!("/* {} {} */", inout(ymm_reg) low, inout(ymm_reg) high, options(pure, nomem, nostack, preserves_flags));
    }
    [low, high]
}
