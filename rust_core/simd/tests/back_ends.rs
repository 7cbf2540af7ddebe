//! Every back end of this CPU against the rules of x86, at the numbers where instruction sets differ.

use crowdsim_simd::{LANES, Level, Simd, atan2, dispatch, load, sin_cos};

/// Both zeros, denormals, both infinities, quiet and signalling NaNs of both signs, and a few ordinary numbers.
const EDGES: [u32; 16] = [
    0x0000_0000,
    0x8000_0000,
    0x0000_0001,
    0x807f_ffff,
    0x0080_0000,
    0x3f80_0000,
    0xbf80_0000,
    0x3f80_0001,
    0x4049_0fdb,
    0x7f7f_ffff,
    0x7f80_0000,
    0xff80_0000,
    0x7fc0_0000,
    0xffc0_0000,
    0x7fa0_0001,
    0xffff_ffff,
];

fn mask(holds: bool) -> u32 {
    if holds { u32::MAX } else { 0 }
}

#[inline(always)]
fn check_pairs<S: Simd>(simd: S, name: &str, left: [u32; LANES], right: [u32; LANES]) {
    let (p, q) = (simd.load(left), simd.load(right));
    for lane in 0..LANES {
        let (a, b) = (left[lane], right[lane]);
        let (x, y, i, j) = (f32::from_bits(a), f32::from_bits(b), a.cast_signed(), b.cast_signed());
        for (operation, got, wanted) in [
            ("min", simd.min(p, q), if x < y { a } else { b }),
            ("max", simd.max(p, q), if x > y { a } else { b }),
            ("less", simd.less(p, q), mask(x < y)),
            ("less_or_equal", simd.less_or_equal(p, q), mask(x <= y)),
            ("select", simd.select(simd.int_greater(p, q), q, p), if i > j { b } else { a }),
            ("and", simd.and(p, q), a & b),
            ("or", simd.or(p, q), a | b),
            ("xor", simd.xor(p, q), a ^ b),
            ("int_min", simd.int_min(p, q), i.min(j).cast_unsigned()),
            ("int_max", simd.int_max(p, q), i.max(j).cast_unsigned()),
            ("int_greater", simd.int_greater(p, q), mask(i > j)),
            ("int_equal", simd.int_equal(p, q), mask(a == b)),
        ] {
            assert_eq!(simd.store(got)[lane], wanted, "{name}: {operation} of {a:x} and {b:x}");
        }
        // Rounding these from double precision is exact.
        let (x, y) = (f64::from(x), f64::from(y));
        for (operation, got, wanted) in [
            ("add", simd.add(p, q), x + y),
            ("sub", simd.sub(p, q), x - y),
            ("mul", simd.mul(p, q), x * y),
            ("div", simd.div(p, q), x / y),
            ("sqrt", simd.sqrt(p), x.sqrt()),
        ] {
            let (got, wanted) = (simd.store_row(got)[lane], wanted as f32);
            let is_same = got.to_bits() == wanted.to_bits() || got.is_nan() && wanted.is_nan();
            assert!(is_same, "{name}: {operation} of {a:x} and {b:x} is {got}");
        }
    }
}

#[test]
fn every_operation_treats_nan_zeros_and_ties_as_x86_does() {
    for level in Level::available() {
        for first in 0..EDGES.len() {
            for apart in 0..EDGES.len() {
                let from = |start: usize| std::array::from_fn(|lane| EDGES[(start + lane) % EDGES.len()]);
                dispatch!(level, simd => check_pairs(simd, level.name(), from(first), from(first + apart)));
            }
        }
    }
}

#[test]
fn masks_and_records_keep_the_order_of_their_lanes() {
    let records: [[f32; 4]; LANES] =
        std::array::from_fn(|lane| std::array::from_fn(|field| (10 * lane + field) as f32));
    for level in Level::available() {
        for bits in 0..=u8::MAX {
            let lanes = std::array::from_fn(|lane| mask(bits >> lane & 1 == 1));
            assert_eq!(dispatch!(level, simd => simd.lanes(simd.load(lanes))), bits, "{}", level.name());
        }
        for field in 0..4 {
            let row = dispatch!(level, simd => simd.store_row(simd.transpose(records.each_ref())[field]));
            assert_eq!(row, records.map(|record| record[field]), "{}", level.name());
        }
    }
}

#[test]
fn sixteen_lanes_give_the_bits_of_eight() {
    let rows: [[f32; LANES]; 2] =
        [-7.3, 0.4].map(|first| std::array::from_fn(|lane| first + 0.9 * lane as f32));
    for level in Level::available() {
        let [wide, narrow] = dispatch!(level, simd => {
            let (low, high) = (load(simd, &rows[0]), load(simd, &rows[1]));
            let wide = atan2(sin_cos(low.join(high)).0, high.join(low).abs().sqrt());
            let narrow = [atan2(sin_cos(low).0, high.abs().sqrt()), atan2(sin_cos(high).0, low.abs().sqrt())];
            [[wide.half(0).row(), wide.half(1).row()], [narrow[0].row(), narrow[1].row()]]
        });
        assert_eq!(wide, narrow, "{}", level.name());
    }
}

#[cfg(target_arch = "aarch64")]
#[test]
fn arm_runs_on_neon() {
    assert_eq!(Level::available().last().map(|level| level.name()), Some("neon"));
}
