//! Spatial indexes and searches, on plain positions and ids.

pub mod bounds;
pub mod candidates;
pub mod cells;
pub mod key_sort;
pub mod measure;
pub mod occupancy;
pub mod point_tree;
pub mod ranking;
pub mod strips;

/// Whether every flag is set. It has no early exit, so it vectorises, and is quick where most are set.
pub fn all_true(flags: &[bool]) -> bool {
    flags.iter().fold(true, |all, &flag| all & flag)
}
