//! Lanes as plain arrays, for any CPU. The compiler vectorises most of it.

use crate::backend::{Arithmetic, LANES, Row, Simd};

/// The back end that needs no special instructions.
#[derive(Clone, Copy)]
pub struct Scalar;

type Raw = [u32; LANES];

#[inline]
fn each(a: Raw, b: Raw, operation: impl Fn(u32, u32) -> u32) -> Raw {
    let mut result = a;
    for lane in 0..LANES {
        result[lane] = operation(a[lane], b[lane]);
    }
    result
}

#[inline]
fn mask(holds: bool) -> u32 {
    if holds { u32::MAX } else { 0 }
}

macro_rules! operations {
    ($read:path; $($name:ident: |$a:ident, $b:ident| $body:expr;)+) => {$(
        #[inline]
        fn $name(self, a: Raw, b: Raw) -> Raw {
            each(a, b, |a, b| {
                let ($a, $b) = ($read(a), $read(b));
                $body
            })
        }
    )+};
}

impl Arithmetic for Scalar {
    type Raw = Raw;

    operations! { f32::from_bits;
        add: |a, b| (a + b).to_bits();
        sub: |a, b| (a - b).to_bits();
        mul: |a, b| (a * b).to_bits();
        div: |a, b| (a / b).to_bits();
        min: |a, b| (if a < b { a } else { b }).to_bits();
        max: |a, b| (if a > b { a } else { b }).to_bits();
        less: |a, b| mask(a < b);
        less_or_equal: |a, b| mask(a <= b);
    }

    operations! { u32::cast_signed;
        and: |a, b| (a & b) as u32;
        or: |a, b| (a | b) as u32;
        xor: |a, b| (a ^ b) as u32;
        int_min: |a, b| a.min(b) as u32;
        int_max: |a, b| a.max(b) as u32;
        int_greater: |a, b| mask(a > b);
        int_equal: |a, b| mask(a == b);
    }

    #[inline]
    fn splat(self, bits: u32) -> Raw {
        [bits; LANES]
    }

    #[inline]
    fn sqrt(self, a: Raw) -> Raw {
        each(a, a, |a, _| f32::from_bits(a).sqrt().to_bits())
    }

    #[inline]
    fn select(self, mask: Raw, yes: Raw, no: Raw) -> Raw {
        self.xor(no, self.and(mask, self.xor(yes, no)))
    }
}

impl Simd for Scalar {
    #[inline]
    fn load(self, bits: Raw) -> Raw {
        bits
    }

    #[inline]
    fn store(self, a: Raw) -> Raw {
        a
    }

    #[inline]
    fn load_row(self, row: &Row) -> Raw {
        row.map(f32::to_bits)
    }

    #[inline]
    fn store_row(self, a: Raw) -> Row {
        a.map(f32::from_bits)
    }

    #[inline(never)]
    fn transpose(self, records: [&[f32; 4]; LANES]) -> [Raw; 4] {
        std::array::from_fn(|field| records.map(|record| record[field].to_bits()))
    }

    #[inline]
    fn lanes(self, mask: Raw) -> u8 {
        mask.iter().rev().fold(0, |bits, lane| bits << 1 | (lane >> 31) as u8)
    }
}
