//! The avoid phase for birds and fish: from each flyer's intent to its velocity and angles.

mod broad_phase;
pub mod depenetration;
mod flock;
pub mod kernel;

use std::ops::Range;

use crowdsim_simd::prefetch::{AHEAD, prefetch};
use crowdsim_simd::{CHUNK, Workers, *};
use glam::Vec3;

use crate::behaviour::intent::Intents;
use crate::behaviour::perception::neighbours::{AIR_NEIGHBOURS, NeighbourLists};
use crate::model::Model;
use crate::state::State;
use crate::state::agents::AgentStates;
use broad_phase::BroadPhase;
use flock::Flock;
use kernel::{Packet, Record};

const EMPTY_RECORD: Record = [[0.0; 4]; 2];

/// The agents that fly or swim.
pub struct AirAgents {
    pub neighbours: NeighbourLists<AIR_NEIGHBOURS, false>,
    /// By id.
    teams: Vec<f32>,
    /// By slot.
    records: Vec<Record>,
    packets: Vec<Packet>,
    /// By slot: the velocity and the angles that the avoid phase found. Read by id, they are quicker than rows.
    motions: Vec<Record>,
}

impl AirAgents {
    pub fn new(model: &Model) -> Self {
        let (neighbours, (records, packets, motions)) = (NeighbourLists::new(model), Default::default());
        let teams = neighbours.all_ids().map(|id| model.params_of(id).team as f32).collect();
        Self { neighbours, records, teams, packets, motions }
    }

    /// Rebuilds the neighbour lists, and finds the centre and the course of each flock.
    pub fn search(&mut self, model: &Model, state: &mut State, workers: &Workers) {
        self.neighbours.search(model, state, workers);
        let Self { neighbours, records, packets, motions, .. } = self;
        let flocks: Vec<Flock> =
            model.groups.iter().map(|params| Flock::new(model, state, params, workers)).collect();
        let broad_phase = BroadPhase::new(model, state, neighbours.radii[1]);
        packets.resize(neighbours.lists.len(), Packet::default());
        records.resize(neighbours.ids.len(), EMPTY_RECORD);
        motions.resize(neighbours.ids.len(), EMPTY_RECORD);
        // Until the avoid phase, the two lists are free to bring what the packets need into slot order.
        let AgentStates { position, velocity, angles, .. } = &state.agents;
        neighbours.slots.scatter(records, workers, |id, _, record| {
            let body = &model.bodies[id];
            let risk_distance = broad_phase.distance(body.group, body.radius, position[id]);
            *record =
                [position[id].extend(risk_distance).to_array(), velocity[id].extend(body.speed).to_array()];
        });
        neighbours.slots.scatter(motions, workers, |id, _, motion| {
            motion[0] = angles[id].extend(model.bodies[id].group.into()).to_array();
        });
        workers.map(packets.chunks_mut(CHUNK / LANES).enumerate(), |(job, packets)| {
            dispatch!(workers.level(), simd => for (index, packet) in (job * CHUNK / LANES..).zip(packets) {
                packet.fill(own_pairs(simd, records, index), own_pairs(simd, motions, index)[0], model, &flocks);
                packet.orient(simd);
            });
        });
    }

    pub fn flock(&mut self, model: &Model, state: &State, intents: &Intents, workers: &Workers) {
        let Self { neighbours, records, teams, packets, motions } = self;
        let (teams, velocities) = (&teams[..], &state.agents.velocity[..]);
        neighbours.fill_records((model, state, workers), records, EMPTY_RECORD, move |id, at| {
            [at.extend(1.0).to_array(), velocities[id].extend(teams[id]).to_array()]
        });
        let jobs = packets.chunks_mut(CHUNK / LANES).zip(motions.chunks_mut(CHUNK));
        workers.map(jobs.enumerate(), |(job, (packets, motions))| {
            // Each stage is a long chain of sums. In a loop of its own, the CPU works on several packets at once.
            dispatch!(workers.level(), simd => {
                for (index, packet) in (job * CHUNK / LANES..).zip(&mut *packets) {
                    if !packet.lasts {
                        packet.load_intents(simd, intents, neighbours.packet(index), model.dt);
                    }
                }
                for (index, packet) in (job * CHUNK / LANES..).zip(&mut *packets) {
                    if state.step & (packet.hold - 1) == 0 || packet.close.is_none() {
                        packet.sum_neighbours(simd, records, index, &neighbours.lists[index]);
                    }
                    packet.steer(simd, records, index, model.dt);
                }
                for packet in &mut *packets {
                    packet.turn(simd);
                }
                for packet in &mut *packets {
                    packet.orient(simd);
                }
                for (packet, motions) in packets.iter_mut().zip(motions.as_chunks_mut().0) {
                    packet.fly(simd, model.dt);
                    let (velocity, angles) = (V3::load(simd, &packet.velocity), V3::load(simd, &packet.angles));
                    store_pairs([velocity, angles], motions);
                }
            });
        });
    }

    /// The flyers that might touch another in this step, each with its velocity in the last.
    pub fn at_risk(&self) -> impl Iterator<Item = (usize, Vec3)> {
        let packets = self.packets.iter().enumerate().filter(|(_, packet)| packet.at_risk != 0);
        let slots = packets.flat_map(|(index, packet)| {
            (0..LANES).filter(|lane| packet.at_risk >> lane & 1 == 1).map(move |lane| index * LANES + lane)
        });
        slots.filter_map(|slot| {
            let id = self.neighbours.ids[slot] as usize;
            // Ghosts, and the copies that fill the last packet, are left out.
            (self.neighbours.slots.slot(id) == slot).then(|| (id, self.last_velocity(id)))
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
        for (id, (&present, (velocity, angles))) in
            (ids.start..).zip(present.iter().zip(velocities.iter_mut().zip(angles)))
        {
            prefetch(motions, slots.slot(id + AHEAD));
            match motions.get(slots.slot(id)) {
                Some([moving, turned]) if present => {
                    (*velocity, *angles) = (Vec3::from_slice(moving), Vec3::from_slice(turned));
                }
                _ => *velocity = Vec3::ZERO,
            }
        }
    }
}
