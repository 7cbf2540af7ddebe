//! Random draws that are the same on every machine.

use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};

/// A stream of draws.
#[derive(Clone, Debug)]
pub struct Random(Pcg64Mcg);

impl Random {
    /// The same seed gives the same stream.
    pub fn new(seed: u64) -> Self {
        Self(Pcg64Mcg::seed_from_u64(seed))
    }

    /// One of a seed's many streams, so that a search can resume with no generator to save.
    pub fn keyed(seed: u64, key: u64) -> Self {
        Self::new(Self::new(seed).0.next_u64() ^ key)
    }

    /// Uniform in 0..1.
    pub fn unit(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Uniform in 0..count.
    pub fn below(&mut self, count: usize) -> usize {
        (self.unit() * count as f64) as usize
    }

    /// A point up to `reach` from `centre`, uniform in distance and in direction.
    pub fn near(&mut self, centre: &[f64], reach: f64) -> Vec<f64> {
        let direction: Vec<f64> = centre.iter().map(|_| self.normal()).collect();
        let length = direction.iter().map(|d| d * d).sum::<f64>().sqrt();
        let scale = self.unit() * reach / length.max(f64::EPSILON);
        centre.iter().zip(direction).map(|(x, d)| x + scale * d).collect()
    }

    /// Normal, with mean 0 and deviation 1, by Box and Muller's transform.
    pub fn normal(&mut self) -> f64 {
        (-2.0 * libm::log(1.0 - self.unit())).sqrt() * libm::cos(std::f64::consts::TAU * self.unit())
    }
}
