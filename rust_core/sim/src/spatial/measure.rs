//! The distance by which neighbours are ranked.

use crowdsim_simd::*;

/// How the distance from eight seekers to a place is measured.
#[derive(Clone, Copy)]
pub struct Measure<S: Simd> {
    pub seekers: V3<S>,
    pub height: Height,
    /// Whether it is to the other's edge, which is nearer than its place by the place's fourth number.
    pub by_edge: bool,
}

#[derive(Clone, Copy)]
pub enum Height {
    Counts,
    Ignored,
    /// It is ignored below this difference, and beyond it, the place is out of range.
    PartsFloors(f32),
}

impl<S: Simd> Measure<S> {
    /// The bits of a squared distance, which sort as it does.
    #[inline(always)]
    pub fn key(self, other: &[f32; 4]) -> [u32; LANES] {
        let (dx, dy, dz) = (self.seekers.x - other[0], self.seekers.y - other[1], self.seekers.z - other[2]);
        let level = dx * dx + dz * dz;
        let squared = match self.height {
            Height::Counts => level + dy * dy,
            Height::Ignored => level,
            Height::PartsFloors(storey) => dy.abs().lt(storey).keep(level),
        };
        let mut rank = squared;
        if self.by_edge {
            let to_edge = (squared.sqrt() - other[3]).max(0.0);
            rank = to_edge * to_edge;
        }
        // Zero is the seeker itself, or an agent on another floor.
        squared.gt(0.0).select(rank, f32::MAX).bits().row()
    }
}
