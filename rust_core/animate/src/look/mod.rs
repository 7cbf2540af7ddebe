//! What each agent looks like: its character, size, parts, props, tints and textures. Every output shows the same looks.
//!
//! Groups that are alike share a few looks, which depend on their settings and never on how many agents there are.
//! [`assignment`] then gives each agent a look.

mod appearance;
pub(crate) mod assignment;
mod bodies;
mod builder;
mod draws;
mod library;
pub(crate) mod limbs;
mod manners;
mod motion;
mod neighbours;
mod pattern;
mod props;
mod restyle;
pub(crate) mod riding;
mod shield;
pub(crate) mod targets;
pub mod teams;
mod variant;
mod variation;

pub use appearance::Look;
pub(crate) use bodies::Body;
pub use library::VariantLibrary;
pub use limbs::Capsule;
pub(crate) use motion::Matching;
pub(crate) use riding::Pair;
pub use variant::Variant;
