//! Creatures whose bodies and brains evolve, after Sims (1994). Metres, seconds and radians; Y is up.
//!
//! Internal to crowdSim: this API may change in any release. Only the command links it, which keeps the physics engine
//! out of the plug-in.

mod body;
mod brain;
mod breeding;
mod evolution;
mod genome;
mod mutation;
mod physics;
mod rig;
mod trial;

pub use evolution::{Evolution, Generation, Winner};
pub use trial::Task;

/// Creatures in a generation, unless told otherwise.
pub const POPULATION: usize = 150;

/// Seconds between the recorded poses of a trial. A physics step is a whole fraction of it.
const TICK: f32 = 1.0 / 30.0;
