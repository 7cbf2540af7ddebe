//! The phases of a step. Each is a pass over all agents that reads what earlier ones wrote and writes only the
//! agent's own entry, so neither order nor threads can change the result.

mod air;
mod ground;
mod herd;
mod journey;
mod neighbours;
mod orca;
pub mod steer;
mod strips;
mod walls;

use glam::{Vec2, Vec3};

pub use journey::Journey;
pub use walls::WALL_FORESIGHT;

use crate::event::Log;
use crate::lanes::{LANES, Row};
use crate::math::flat;
use crate::plan::Plan;
use crate::state::State;
use crate::workers::CHUNK;
use crate::{Workers, battle};
use air::Air;
use ground::Ground;

/// What an agent wants of this step.
#[derive(Clone, Copy, Debug)]
pub struct Intent {
    pub want: Vec3,
    /// The fastest it may go.
    pub top: f32,
    /// How hard a flyer steers toward `want`.
    pub pull: f32,
    /// The weights of separation, cohesion and alignment.
    pub herding: [f32; 3],
    /// The way one on foot faces, or zero for the way it goes.
    pub look: Vec2,
    pub manner: Manner,
}

/// How one on foot deals with those in its way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    /// It gives no ground.
    Firm = -1,
    /// It gives way, but keeps its line.
    Straight = 0,
    /// It gives way, and passes on the right.
    Passing = 1,
}

impl Intent {
    pub const STILL: Intent = Intent {
        want: Vec3::ZERO,
        top: 0.0,
        pull: 0.0,
        herding: [0.0; 3],
        look: Vec2::ZERO,
        manner: Manner::Passing,
    };
}

/// Every agent's intent, by id, as records that lanes load quickly.
struct Intents {
    /// The wanted velocity and the top speed.
    wants: Vec<[f32; 4]>,
    /// On foot: the look, the yaw and the manner. Flying: pitch, roll and yaw.
    manners: Vec<[f32; 4]>,
    /// The three herding weights and the pull.
    herding: Vec<[f32; 4]>,
}

/// What the avoid phase gave a packet.
#[derive(Clone, Copy, Default)]
struct Motion {
    velocity: [Row; 3],
    angles: [Row; 3],
}

impl Motion {
    #[inline]
    fn at(motions: &[Motion], slot: u32) -> Option<(Vec3, Vec3)> {
        let (motion, lane) = (motions.get(slot as usize / LANES)?, slot as usize % LANES);
        Some((motion.velocity.map(|row| row[lane]).into(), motion.angles.map(|row| row[lane]).into()))
    }
}

/// What phases hand to each other. None of it is state: a step on which neighbours are searched rebuilds it all.
pub struct Scratch {
    ground: Ground,
    air: Air,
    intents: Intents,
}

impl Scratch {
    pub fn new(plan: &Plan) -> Self {
        let records = vec![[0.0; 4]; plan.bodies.len()];
        let intents = Intents { wants: records.clone(), manners: records.clone(), herding: records };
        Self { ground: Ground::new(plan), air: Air::new(plan), intents }
    }

    /// Finds neighbours, quarry and threats, every few steps.
    pub fn perceive(&mut self, plan: &Plan, state: &mut State, workers: &Workers) {
        if state.step.is_multiple_of(plan.search_every) {
            self.ground.search(plan, state, workers);
            self.air.neighbours.search(plan, state, workers);
            journey::pick_others(plan, state, workers);
        }
    }

    /// Changes modes: who arrives, who fights whom, who falls.
    pub fn decide(&mut self, plan: &Plan, state: &mut State, workers: &Workers, log: &mut Log) {
        journey::advance(plan, state, workers);
        let nearby: battle::Nearby = &|id, visit| {
            if plan.profile(id).kind.walks() {
                self.ground.neighbours.of(id).for_each(visit)
            } else {
                self.air.neighbours.of(id).for_each(visit)
            }
        };
        battle::decide(plan, state, nearby, workers, log);
        crate::modes::decide(plan, state, nearby, workers, log);
    }

    /// Works out what each agent wants.
    pub fn steer(&mut self, plan: &Plan, state: &State, workers: &Workers) {
        let Intents { wants, manners, herding } = &mut self.intents;
        let jobs = wants.chunks_mut(CHUNK).zip(manners.chunks_mut(CHUNK)).zip(herding.chunks_mut(CHUNK));
        workers.map(jobs.enumerate(), |(job, ((wants, manners), herding))| {
            for (id, ((want, manner), herding)) in
                (job * CHUNK..).zip(wants.iter_mut().zip(manners).zip(herding))
            {
                let (intent, angles) = (steer::intent(plan, state, id), state.poses.angles[id]);
                *want = intent.want.extend(intent.top).to_array();
                *manner = if plan.profile(id).kind.walks() {
                    [intent.look.x, intent.look.y, angles.y, f32::from(intent.manner as i8)]
                } else {
                    [angles.x, angles.z, angles.y, 0.0]
                };
                *herding = Vec3::from(intent.herding).extend(intent.pull).to_array();
            }
        });
    }

    /// Turns each wish into a velocity that suits the neighbours and the body.
    pub fn avoid(&mut self, plan: &Plan, state: &State, workers: &Workers) {
        self.ground.avoid(plan, state, &self.intents, workers);
        self.air.flock(plan, state, &self.intents, workers);
    }

    /// Moves everybody by that velocity.
    pub fn move_agents(&self, plan: &Plan, state: &mut State, workers: &Workers) {
        let (poses, world) = (&mut state.poses, &plan.world);
        let jobs = poses
            .position
            .chunks_mut(CHUNK)
            .zip(poses.velocity.chunks_mut(CHUNK))
            .zip(poses.angles.chunks_mut(CHUNK));
        workers.map(jobs.enumerate(), |(job, ((positions, velocities), angles))| {
            for (id, ((position, velocity), angles)) in
                (job * CHUNK..).zip(positions.iter_mut().zip(velocities).zip(angles))
            {
                let profile = plan.profile(id);
                let motion =
                    if profile.kind.walks() { self.ground.motion_of(id) } else { self.air.motion_of(id) };
                let Some((mut new, turned)) = motion.filter(|_| poses.present[id]) else {
                    *velocity = Vec3::ZERO;
                    continue;
                };
                let mut to = *position + new * plan.dt;
                if let Some(container) = &profile.container {
                    to = profile.held_inside(container, *position, to);
                }
                if !profile.kind.walks() {
                    *angles = turned;
                } else {
                    angles.y = turned.y;
                    if world.ground.is_some() && new != Vec3::ZERO {
                        to = world.stride(*position, flat(to - *position));
                    }
                }
                if to != *position + new * plan.dt {
                    new = (to - *position) / plan.dt;
                }
                (*position, *velocity) = (world.wrapped(to), new);
            }
        });
    }
}
