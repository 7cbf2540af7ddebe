//! Skeletons, clips, skins and generated bodies. Metres and seconds; Y is up, and a character faces +Z, so its left
//! is +X.
//!
//! Internal to crowdSim: this API may change in any release. Nothing here touches a file or knows of crowds.

mod clip;
mod skeleton;
mod skin;

pub mod body;
pub mod human;
pub mod motions;

pub use clip::{Clip, Cycle};
pub use skeleton::{Joint, Skeleton, Transform};
pub use skin::{Part, Skin};

/// A rig with its looks and its motions.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Character {
    /// Its joints.
    pub skeleton: Skeleton,
    /// Its mesh, which is empty for bare motion capture.
    pub skin: Skin,
    /// Its motions.
    pub clips: Vec<Clip>,
}
