//! Judging a cache: where it is seen from, and what would spoil it. `docs/finishing.md` is the manual.
//!
//! Internal to crowdSim: this API may change in any release.

pub mod camera;
mod check;
pub mod framing;
mod shot_camera;

pub use check::{Fault, Finding, Limits, Report, check};
pub use shot_camera::ShotCamera;
