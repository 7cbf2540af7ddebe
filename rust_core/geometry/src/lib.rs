//! Geometry that knows nothing of crowds: easing, curves, meshes, and k-DOP trees over triangles.
//!
//! Internal to crowdSim: this API may change in any release.

mod curve;
mod dop;
mod ease;
mod mesh;
mod rigid;
mod tree;
pub mod triangle;

pub use curve::Curve;
pub use dop::Dop;
pub use ease::Ease;
pub use mesh::Mesh;
pub use rigid::{Pose, Rigid};
pub use tree::{DopTree, Hit, Nearest, Tree};
