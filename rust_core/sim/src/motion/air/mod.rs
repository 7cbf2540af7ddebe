//! The avoid phase for birds and fish: from each flyer's intent to its velocity and angles.

mod broad_phase;
pub mod depenetration;
pub mod flight;
mod flock;
mod flocking;
mod packet;
mod settings;

use std::mem::take;
use std::ops::Range;

use crowdsim_simd::prefetch::prefetch;
use crowdsim_simd::{CHUNK, Workers, *};
use glam::Vec3;

use crate::behaviour::intent::Intents;
use crate::behaviour::perception::neighbours::{AIR_NEIGHBOURS, NeighbourLists};
use crate::model::Model;
use crate::state::State;
use crate::state::agents::AgentStates;
use broad_phase::BroadPhase;
use flock::Flock;
use flocking::Record;
use packet::Packets;
use settings::Settings;

const EMPTY_RECORD: Record = [[0.0; 4]; 2];

/// The agents that fly or swim.
#[derive(Default)]
pub struct AirAgents {
    pub neighbours: NeighbourLists<AIR_NEIGHBOURS, false>,
    /// By id.
    teams: Vec<f32>,
    is_one_team: bool,
    /// By group.
    settings: Vec<Settings>,
    /// By slot.
    records: Vec<Record>,
    /// The velocity and the angles that the avoid phase found. Read by id, they are quicker than rows.
    motions: Vec<Record>,
    packets: Packets,
}

impl AirAgents {
    pub fn new(model: &Model) -> Self {
        let neighbours = NeighbourLists::new(model);
        let teams = neighbours.all_ids().map(|id| model.params_of(id).team as f32).collect();
        let flying = || model.groups.iter().filter(|params| !params.kind.walks()).map(|params| params.team);
        Self { neighbours, teams, is_one_team: flying().min() == flying().max(), ..Self::default() }
    }

    /// Rebuilds the neighbour lists, and finds the centre and the course of each flock.
    pub fn search(&mut self, model: &Model, state: &mut State, workers: &Workers) {
        if self.teams.is_empty() {
            return;
        }
        self.neighbours.search(model, state, workers);
        let Self { neighbours, records, motions, packets, .. } = self;
        let flocks: Vec<Flock> =
            model.groups.iter().map(|params| Flock::new(model, state, params, workers)).collect();
        self.settings =
            model.groups.iter().zip(&flocks).map(|it| Settings::new([it; LANES], model.dt)).collect();
        let broad_phase = BroadPhase::new(model, state, neighbours.radii[1]);
        packets.resize(neighbours.lists.len());
        records.resize(neighbours.ids.len(), EMPTY_RECORD);
        motions.resize(neighbours.ids.len(), EMPTY_RECORD);
        // Until the avoid phase, the two lists are free to bring what the packets need into slot order.
        let AgentStates { position, velocity, angles, .. } = &state.agents;
        let items = |ids: Range<usize>| {
            model.bodies[ids.clone()].iter().zip(&position[ids.clone()]).zip(&velocity[ids])
        };
        neighbours.slots.scatter(records, workers, items, |((body, &position), velocity), _, record| {
            let risk_distance = broad_phase.distance(body.group, body.radius, position);
            *record = [position.extend(risk_distance).to_array(), velocity.extend(body.speed).to_array()];
        });
        let items = |ids: Range<usize>| model.bodies[ids.clone()].iter().zip(&angles[ids]);
        neighbours.slots.scatter(motions, workers, items, |(body, angles), _, motion| {
            motion[0] = angles.extend(body.group.into()).to_array();
        });
        workers.map(packets.jobs(), |mut job| {
            dispatch!(workers.level(), simd => for packet in job.packets() {
                packet.load(simd, [records, motions], model, &flocks);
            });
        });
    }

    pub fn flock(&mut self, model: &Model, state: &State, intents: &Intents, workers: &Workers) {
        let Self { neighbours, records, teams, .. } = self;
        let items = |ids: Range<usize>| state.agents.velocity[ids.clone()].iter().zip(&teams[ids]);
        let record = |(velocity, &team): (&Vec3, _), at: Vec3| {
            [at.extend(1.0).to_array(), velocity.extend(team).to_array()]
        };
        neighbours.fill_records((model, state, workers), (records, EMPTY_RECORD), items, record);
        let (mut packets, mut motions) = (take(&mut self.packets), take(&mut self.motions));
        workers.map(packets.jobs().zip(motions.chunks_mut(CHUNK)), |(mut job, motions)| {
            dispatch!(workers.level(), simd => {
                for packet in job.packets() {
                    packet.flock(simd, self, intents, state.step, model.dt);
                }
                job.fly(simd, &self.records, &self.settings, motions, model.dt);
            });
        });
        (self.packets, self.motions) = (packets, motions);
    }

    /// In parts, in slot order: the flyers that might touch another in this step, each with its velocity in the last.
    pub fn at_risk(&self, present: &[bool], workers: &Workers) -> Vec<Vec<(u32, Vec3)>> {
        workers.map(self.packets.statuses.chunks(CHUNK).enumerate(), |(job, statuses)| {
            let mut found = Vec::new();
            for (index, status) in (job * CHUNK..).zip(statuses) {
                let mut left = status.at_risk;
                while left != 0 {
                    let slot = index * LANES + left.trailing_zeros() as usize;
                    let id = self.neighbours.ids[slot];
                    // Ghosts, and the copies that fill the last packet, are left out.
                    if self.neighbours.slots.slot(id as usize) == slot && present[id as usize] {
                        found.push((id, Vec3::from_slice(&self.records[slot][1])));
                    }
                    left &= left - 1;
                }
            }
            found
        })
    }

    /// A flyer's velocity in the last step.
    pub fn last_velocity(&self, id: usize) -> Vec3 {
        self.records.get(self.neighbours.slots.slot(id)).map_or(Vec3::ZERO, |it| Vec3::from_slice(&it[1]))
    }

    /// Gives these agents the velocities and angles that the avoid phase found.
    pub fn write_back(
        &self,
        ids: Range<usize>,
        present: &[bool],
        velocities: &mut [Vec3],
        angles: &mut [Vec3],
    ) {
        let (slots, motions) = (&self.neighbours.slots, &self.motions[..]);
        for ((slot, later), (&present, (velocity, angles))) in
            slots.slots_and_later(ids).zip(present.iter().zip(velocities.iter_mut().zip(angles)))
        {
            prefetch(motions, later);
            match motions.get(slot) {
                Some([moving, turned]) if present => {
                    (*velocity, *angles) = (Vec3::from_slice(moving), Vec3::from_slice(turned));
                }
                _ => *velocity = Vec3::ZERO,
            }
        }
    }
}
