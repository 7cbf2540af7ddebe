//! The `.crowd` cache: a shot's frames, with everything needed to use them or simulate them again.

mod container;
mod contents;
mod fields;
mod reader;
mod writer;

pub use reader::Cache;
pub use writer::CacheWriter;
