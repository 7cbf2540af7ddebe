//! Eight agents at a time, on the best instruction set that the CPU has, and a pool of threads.
//!
//! Only exactly rounded operations are offered, so every instruction set gives the same bits. Code that uses them
//! must be `#[inline(always)]` up to [`dispatch!`], or it is not compiled for that set; closures would not be.
//!
//! Internal to crowdSim: this API may change in any release.

mod backend;
pub mod prefetch;

#[cfg(target_arch = "x86_64")]
mod avx;
#[cfg(target_arch = "aarch64")]
mod neon;
mod scalar;
mod types;

mod dispatch;
mod maths;
mod picks;
mod records;
mod vectors;
mod wide;

mod slot_map;
mod workers;

pub use backend::{Arithmetic, LANES, Row, Simd};
pub use dispatch::Level;
pub use maths::*;
pub use picks::{PICK_SCALE, Picks};
pub use records::*;
pub use scalar::Scalar;
pub use slot_map::SlotMap;
pub use types::{F, Mask, Operand, U, load, splat};
pub use vectors::{V2, V3};
pub use wide::Wide;
pub use workers::{CHUNK, Workers};
