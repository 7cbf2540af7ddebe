//! Skeletons, clips, skins and generated bodies. Metres and seconds; Y is up, and a character faces +Z, so its left
//! is +X. *Model space* is the space of a skeleton's roots.
//!
//! Internal to crowdSim: this API may change in any release. Nothing here touches a file or knows of crowds.

// The data.
mod rig;

mod mesh;

mod character;

// Recognising a human skeleton, and playing its clips on another.
mod humanoid;

mod retarget;

pub mod capture;

// Generated bodies and their built-in clips.
mod species;

pub mod motions;

pub mod body;

pub use character::Character;
pub use humanoid::{Humanoid, JointMap, NotHuman, standard as human};
pub use mesh::{
    BlendShape, Channel, Image, JointPalette, Material, Original, Part, Pixels, Skin, Texture, Tile, Wrap,
    colour,
};
pub use retarget::{Biped, BodyPose, Driver, FootPose, FootTarget, Legs, Sole};
pub use rig::lanes::level as lane_level;
pub use rig::{Clip, Cycle, Joint, Mixer, Playing, Skeleton, Transform, ik};
