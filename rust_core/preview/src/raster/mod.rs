//! A software rasteriser: shaded and textured triangles in, a picture out.

pub mod body;
pub mod canvas;
mod culling;
pub mod environment;
pub mod picture;
pub mod shader;
mod shadow;
pub mod surfaces;
pub mod texture;
pub mod triangle;
