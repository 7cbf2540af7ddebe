//! Skeletons, their clips, and forward and inverse kinematics.

mod clip;
pub mod ik;
pub(crate) mod lanes;
mod matrices;
mod mixer;
mod skeleton;

pub use clip::{Clip, Cycle};
pub use mixer::{Mixer, Playing};
pub(crate) use skeleton::JointSpec;
pub use skeleton::{Joint, Skeleton, Transform};
