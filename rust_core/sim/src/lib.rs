//! Scenes, agents, the step and the timeline. A frame is a pure function of the scene and the time.
//!
//! Internal to crowdSim: this API may change in any release. Nothing here touches a file.
//!
//! ```
//! use crowdsim_sim::{Scene, Timeline, Workers};
//!
//! let scene = Scene::preset("flock", 50)?;
//! let mut timeline = Timeline::new(&scene, Workers::new(1))?;
//! let late = timeline.frame(40.5);
//! timeline.frame(3.0);
//! assert_eq!(timeline.frame(40.5), late);
//! # Ok::<(), crowdsim_sim::SceneError>(())
//! ```

mod battle;
mod cast;
mod clock;
mod event;
mod explanation;
mod expression;
mod formation;
mod frame;
mod lanes;
pub mod limits;
mod math;
mod mind;
mod mode;
mod modes;
mod placement;
mod plan;
mod planning;
mod point_tree;
mod prefetch;
mod random;
mod retake;
mod revision;
mod route_ahead;
pub mod scene;
mod simulation;
mod state;
mod step;
mod storyboard;
mod timeline;
mod workers;
mod world;

pub use battle::Links;
pub use cast::{Cast, Troupe};
pub use clock::Clock;
pub use crowdsim_muscle::Bend;
pub use crowdsim_nav::{NavMesh, encloses};
pub use event::{Event, EventKind, Warning};
pub use frame::{Agent, Frame};
pub use mind::Things;
pub use mode::Mode;
pub use planning::PlannedRoute;
pub use random::Key;
pub use retake::{Direction, Retake};
pub use scene::{Kind, Scene, SceneError};
pub use simulation::{PHASES, Simulation};
pub use timeline::Timeline;
pub use workers::Workers;
pub use world::{Traffic, local_faces};
