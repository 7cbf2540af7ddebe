//! Geometry that knows nothing of crowds.
//!
//! Internal to crowdSim: this API may change in any release.

mod mesh;

pub use mesh::Mesh;
