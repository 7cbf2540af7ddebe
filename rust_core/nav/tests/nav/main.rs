//! The navigation mesh, through its API.

mod drawn;
mod kit;
mod maps;
mod sets;
mod terrain;
