//! Finding and following routes.

mod atlas;
mod course;
mod field;
mod funnel;
mod graph;
mod path;
mod search;
mod steer;

pub use atlas::{Atlas, Waypoint};
pub use field::Field;
pub(crate) use graph::Graph;
pub use path::{Path, Unreachable};
pub use steer::{Heading, Hint};
