//! The avoid phase for birds and fish: from each flyer's intent to its velocity and angles.

mod broad_phase;
pub mod depenetration;
pub mod flight;
mod flock;
mod flocking;
mod settings;

use std::ops::Range;

use crowdsim_simd::prefetch::{prefetch, prefetch_address};
use crowdsim_simd::{CHUNK, Workers, *};
use glam::Vec3;

use crate::behaviour::intent::Intents;
use crate::behaviour::perception::neighbours::{AIR_NEIGHBOURS, NeighbourLists};
use crate::model::Model;
use crate::state::State;
use crate::state::agents::AgentStates;
use broad_phase::BroadPhase;
use flight::{Flight, FlightPair};
use flock::Flock;
use flocking::{Flocking, Record};
use settings::{PacketSettings, Settings};

const EMPTY_RECORD: Record = [[0.0; 4]; 2];
/// Packets that go through each stage of flight together.
const BATCH: usize = 8;

/// What decides the work that a packet needs in a step.
#[derive(Clone, Default)]
struct Status {
    settings: PacketSettings,
    /// Whether all eight intents last.
    lasts: bool,
    /// For how many steps separation is reused, and following.
    holds: [u8; 2],
    is_calm: bool,
    /// How many ranks of neighbours to keep clear of, once that has been looked at.
    close: Option<u8>,
    /// A bit for each lane that was too near a neighbour when they were last read.
    too_near: u8,
    /// A bit for each of those, and for each lane that was shoved in the last step.
    at_risk: u8,
}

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
    /// By packet.
    statuses: Vec<Status>,
    flights: Vec<Flight>,
    flockings: Vec<Flocking>,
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
        let Self { neighbours, records, motions, statuses, flights, flockings, .. } = self;
        let flocks: Vec<Flock> =
            model.groups.iter().map(|params| Flock::new(model, state, params, workers)).collect();
        self.settings =
            model.groups.iter().zip(&flocks).map(|it| Settings::new([it; LANES], model.dt)).collect();
        let broad_phase = BroadPhase::new(model, state, neighbours.radii[1]);
        statuses.resize(neighbours.lists.len(), Status::default());
        flights.resize(statuses.len(), Flight::default());
        flockings.resize(statuses.len(), Flocking::default());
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
        let jobs = flights.chunks_mut(CHUNK / LANES).zip(flockings.chunks_mut(CHUNK / LANES));
        workers.map(jobs.zip(statuses.chunks_mut(CHUNK / LANES)).enumerate(), |(job, ((flights, flockings), statuses))| {
            let packets = (job * CHUNK / LANES..).zip(flights.iter_mut().zip(flockings).zip(statuses));
            dispatch!(workers.level(), simd => for (index, ((flight, flocking), status)) in packets {
                let [[x, y, z, risk_distance], [vx, vy, vz, cruise]] = own_pairs(simd, records, index);
                let [[pitch, yaw, roll, groups], _] = own_pairs(simd, motions, index);
                (flight.cruise, flocking.risk_distance) = (cruise.row(), risk_distance.row());
                flight.angles = [pitch.row(), yaw.row(), roll.row()];
                flight.orient(simd);
                let (row, mut left) = (groups.row(), u8::MAX);
                *status = Status { settings: PacketSettings::OfGroup(row[0] as u16), ..Status::default() };
                if !groups.bits().equals(row[0].to_bits()).lanes() != 0 {
                    let lanes = row.map(|group| (&model.groups[group as usize], &flocks[group as usize]));
                    status.settings = PacketSettings::Mixed(Box::new(Settings::new(lanes, model.dt)));
                }
                while left != 0 {
                    let group = row[left.trailing_zeros() as usize];
                    let members = groups.bits().equals(group.to_bits());
                    flocking.join(&flocks[group as usize], members, V3 { x, y, z }, V3 { x: vx, y: vy, z: vz });
                    left &= !members.lanes();
                }
            });
        });
    }

    pub fn flock(&mut self, model: &Model, state: &State, intents: &Intents, workers: &Workers) {
        let Self { neighbours, records, teams, settings, motions, statuses, flights, flockings, is_one_team } =
            self;
        let items = |ids: Range<usize>| state.agents.velocity[ids.clone()].iter().zip(&teams[ids]);
        let record = |(velocity, &team): (&Vec3, _), at: Vec3| {
            [at.extend(1.0).to_array(), velocity.extend(team).to_array()]
        };
        neighbours.fill_records((model, state, workers), (records, EMPTY_RECORD), items, record);
        let jobs = flights.chunks_mut(CHUNK / LANES).zip(flockings.chunks_mut(CHUNK / LANES));
        let jobs = jobs.zip(statuses.chunks_mut(CHUNK / LANES).zip(motions.chunks_mut(CHUNK)));
        workers.map(jobs.enumerate(), |(job, ((flights, flockings), (statuses, motions)))| {
            let (first, records) = (job * CHUNK / LANES, &records[..]);
            dispatch!(workers.level(), simd => {
                for (index, ((flight, flocking), status)) in (first..).zip(flights.iter_mut().zip(flockings).zip(&mut *statuses)) {
                    let (settings, list) = (status.settings.get(settings), &neighbours.lists[index]);
                    if !status.lasts {
                        let ids = neighbours.packet(index);
                        for &id in neighbours.ids.get((index + 2) * LANES..(index + 3) * LANES).unwrap_or_default() {
                            prefetch(&intents.packed[0], id as usize);
                            prefetch(&intents.packed[1], id as usize);
                        }
                        status.holds = flocking.load_intents(simd, (intents, ids), (flight, settings), model.dt);
                        status.lasts = ids.iter().fold(true, |all, &id| all & intents.lasting[id as usize]);
                    }
                    let [parts, follows] = status.holds.map(|hold| state.step & u32::from(hold - 1) == 0 || status.close.is_none());
                    if parts {
                        flocking.prefetch_next(follows || !status.is_calm);
                        prefetch_address(neighbours.lists.as_ptr().wrapping_add(index + 1).cast::<[[u32; LANES]; AIR_NEIGHBOURS / 2]>());
                        prefetch(std::slice::from_ref(flight), 2);
                        let own = own_pairs(simd, records, index);
                        let close = match status.close {
                            Some(close) => close,
                            None => flocking.pick_followed(own, (records, list), (flight, settings), *is_one_team),
                        };
                        status.close = Some(close);
                        if follows || !status.is_calm {
                            status.is_calm = flocking.follow(own, records, (flight, settings));
                        }
                        status.too_near = flocking.keep_clear(own[0], (records, list, close), (flight, settings));
                    }
                }
                let batches = flights.chunks_mut(BATCH).zip(statuses.chunks_mut(BATCH)).zip(motions.chunks_mut(BATCH * LANES));
                for (first, ((flights, statuses), motions)) in (first..).step_by(BATCH).zip(batches) {
                    fly(simd, &records[first * LANES..], (flights, statuses, settings), motions, model.dt);
                }
            });
        });
    }

    /// In parts, in slot order: the flyers that might touch another in this step, each with its velocity in the last.
    pub fn at_risk(&self, present: &[bool], workers: &Workers) -> Vec<Vec<(u32, Vec3)>> {
        workers.map(self.statuses.chunks(CHUNK).enumerate(), |(job, statuses)| {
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

/// Flies a batch of packets for a step. Each stage is a long chain of sums. In a loop of its own, the CPU works on
/// several packets at once.
#[inline(always)]
fn fly<S: Simd>(
    simd: S,
    records: &[Record],
    (flights, statuses, settings): (&mut [Flight], &mut [Status], &[Settings]),
    motions: &mut [Record],
    dt: f32,
) {
    let (wide, flights, statuses) = (Wide(simd), flights.as_chunks_mut().0, statuses.as_chunks_mut::<2>().0);
    let (mut free, mut turns) = ([V3::zero(wide); BATCH / 2], [splat(wide, 0.0); BATCH / 2]);
    let mut of_pair = [[&settings[0]; 2]; BATCH / 2];
    for (index, (flights, [low, high])) in (0..BATCH / 2).zip(flights.iter_mut().zip(statuses)) {
        let ([_, [x, y, z, _]], [_, [hx, hy, hz, _]]) =
            (own_pairs(simd, records, 2 * index), own_pairs(simd, records, 2 * index + 1));
        let velocity = V3 { x, y, z }.join(V3 { x: hx, y: hy, z: hz });
        of_pair[index] = [low.settings.get(settings), high.settings.get(settings)];
        let pair = FlightPair { simd: wide, flights, settings: of_pair[index] };
        let shoved = pair.shoved(velocity);
        (low.at_risk, high.at_risk) =
            (low.too_near | shoved.half(0).lanes(), high.too_near | shoved.half(1).lanes());
        free[index] = pair.steer(velocity, dt);
    }
    for (index, flights) in (0..BATCH / 2).zip(&mut *flights) {
        prefetch(std::slice::from_ref(flights), BATCH / 2);
        turns[index] = FlightPair { simd: wide, flights, settings: of_pair[index] }.turn(free[index]);
    }
    for (index, flight) in (0..BATCH).zip(flights.as_flattened_mut()) {
        prefetch(records.as_chunks::<LANES>().0, index + BATCH);
        prefetch(motions.as_chunks::<LANES>().0, index + BATCH);
        flight.orient(simd);
    }
    let motions = motions.as_chunks_mut().0.as_chunks_mut::<2>().0;
    for (index, (flights, motions)) in (0..BATCH / 2).zip(flights.iter_mut().zip(motions)) {
        let velocity =
            FlightPair { simd: wide, flights, settings: of_pair[index] }.fly(free[index], turns[index], dt);
        store_pairs([velocity.half(0), V3::load(simd, &flights[0].angles)], &mut motions[0]);
        store_pairs([velocity.half(1), V3::load(simd, &flights[1].angles)], &mut motions[1]);
    }
}
