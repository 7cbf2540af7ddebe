//! Rotations in eight lanes. Each operation gives the same bits as glam's.

use std::sync::OnceLock;

use crowdsim_simd::{F, LANES, Level, Row, Simd, Workers, first_rows, load};
use glam::Quat;

use super::skeleton::Transform;

/// The instruction set that workers choose. It never changes a result.
pub fn level() -> Level {
    static LEVEL: OnceLock<Level> = OnceLock::new();
    *LEVEL.get_or_init(|| Workers::new(1).level())
}

/// Eight quaternions in memory: a row for each component.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub(crate) struct PackedQuats([Row; 4]);

impl PackedQuats {
    /// Lanes past the end have no rotation.
    pub fn new(quats: &[Quat]) -> Self {
        let at = |lane: usize| quats.get(lane).unwrap_or(&Quat::IDENTITY).to_array();
        Self([0, 1, 2, 3].map(|component| std::array::from_fn(|lane| at(lane)[component])))
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Quats<S> {
        let [x, y, z, w] = &self.0;
        Quats([load(simd, x), load(simd, y), load(simd, z), load(simd, w)])
    }
}

/// A quaternion in each lane.
#[derive(Clone, Copy)]
pub(crate) struct Quats<S: Simd>(pub [F<S>; 4]);

impl<S: Simd> Quats<S> {
    /// Those at some indices.
    #[inline(always)]
    pub fn gather(simd: S, quats: &[Quat], indices: &[u8; LANES]) -> Self {
        let mut picked = [[0.0; 4]; LANES];
        for lane in 0..LANES {
            picked[lane] = quats[usize::from(indices[lane])].to_array();
        }
        Self(first_rows(simd, &picked))
    }

    /// Each lane's.
    #[inline(always)]
    pub fn unpack(self) -> [Quat; LANES] {
        let [x, y, z, w] = self.0;
        let ([x0, x1], [y0, y1], [z0, z1], [w0, w1]) = (halves(x), halves(y), halves(z), halves(w));
        // A transpose is its own inverse.
        let [a, b, c, d] = first_rows(x.simd, &[x0, y0, z0, w0, x1, y1, z1, w1]);
        let ([a0, a1], [b0, b1], [c0, c1], [d0, d1]) = (halves(a), halves(b), halves(c), halves(d));
        let quat = Quat::from_array;
        [quat(a0), quat(b0), quat(c0), quat(d0), quat(a1), quat(b1), quat(c1), quat(d1)]
    }

    /// Sets the rotations of up to eight joints.
    #[inline(always)]
    pub fn scatter(self, joints: &[usize], pose: &mut [Transform]) {
        let quats = self.unpack();
        for lane in 0..joints.len().min(LANES) {
            pose[joints[lane]].rotation = quats[lane];
        }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> F<S> {
        let (a, b) = (self.0, other.0);
        a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        let (a, b) = (self.0, other.0);
        Self([a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]])
    }

    #[inline(always)]
    pub fn scaled(self, by: F<S>) -> Self {
        let [x, y, z, w] = self.0;
        Self([x * by, y * by, z * by, w * by])
    }

    #[inline(always)]
    pub fn normalize(self) -> Self {
        self.scaled(self.dot(self).sqrt().recip())
    }

    #[inline(always)]
    pub fn inverse(self) -> Self {
        let [x, y, z, w] = self.0;
        Self([-x, -y, -z, w])
    }

    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        let ([x0, y0, z0, w0], [x1, y1, z1, w1]) = (self.0, other.0);
        Self([
            w0 * x1 + x0 * w1 + y0 * z1 - z0 * y1,
            w0 * y1 - x0 * z1 + y0 * w1 + z0 * x1,
            w0 * z1 + x0 * y1 - y0 * x1 + z0 * w1,
            w0 * w1 - x0 * x1 - y0 * y1 - z0 * z1,
        ])
    }
}

#[inline(always)]
fn halves<S: Simd>(lanes: F<S>) -> [[f32; 4]; 2] {
    let [a, b, c, d, e, f, g, h] = lanes.row();
    [[a, b, c, d], [e, f, g, h]]
}

#[cfg(test)]
mod tests {
    use crowdsim_simd::dispatch;
    use glam::Vec3;

    use super::*;

    #[test]
    fn every_instruction_set_gives_the_bits_of_plain_quaternions() {
        let turn = |index: usize| Vec3::from([1.3, 2.1, 0.7].map(|rate| libm::sinf(index as f32 * rate)));
        let quats = Vec::from_iter((0..LANES).map(|index| Quat::from_scaled_axis(turn(index)) * 1.1));
        let (packed, order) = (PackedQuats::new(&quats), [3, 1, 4, 1, 5, 0, 2, 6]);
        let plain = |lane: usize| (quats[lane].inverse() * quats[usize::from(order[lane])]).normalize();
        for level in Level::available() {
            let lanes = dispatch!(level, simd => {
                packed.load(simd).inverse().times(Quats::gather(simd, &quats, &order)).normalize().unpack()
            });
            assert_eq!(lanes, std::array::from_fn(plain));
        }
    }
}
