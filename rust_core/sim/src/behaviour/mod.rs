//! What agents perceive, decide and want. The result is one [`intent::Intent`] for each agent, which `motion` carries out.
//!
//! Each module uses only those before it: `perception`, `intent`, `navigation`, `steering`, `battle`, `eval_context`,
//! `facing`, `spectators`, `street`, `state_machine`, `brains`, `ripple`, `orders`, `arbitration`, `blasts`, `run_over`, `recovery`.

pub mod arbitration;
pub mod battle;
pub mod blasts;
pub mod brains;
pub mod eval_context;
pub mod facing;
pub mod intent;
pub mod navigation;
pub mod orders;
pub mod perception;
pub mod recovery;
mod ripple;
pub mod routine;
pub mod run_over;
pub mod spectators;
pub mod state_machine;
pub mod steering;
pub mod street;
