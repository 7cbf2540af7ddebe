//! The avoid phase on the ground: from each agent's desired velocity to a safe one.

mod batch;
mod facing;
mod kernel;
mod orca;
mod pace;
mod packet;
mod stream;
mod time_gap;
pub mod walls;

use std::mem::take;
use std::ops::Range;

use crowdsim_scene::Kind;
use crowdsim_simd::prefetch::prefetch;
use crowdsim_simd::{CHUNK, Workers, *};
use glam::{Vec2, Vec3};

use super::boids::{Boids, in_view};
use crate::behaviour::intent::Intents;
use crate::behaviour::perception::neighbours::{FAR, GROUND_NEIGHBOURS, NeighbourLists};
use crate::model::Model;
use crate::model::group::GroupParams;
use crate::spatial::candidates::slot_of;
use crate::state::State;
use batch::Outputs;
use packet::{EMPTY_RECORD, Packet, Record, Walkers};
use time_gap::TimeGap;

/// One agent's look direction, yaw and last turn. The avoid phase replaces them with its velocity, its yaw and the
/// radians that it turned in this step.
type Motion = [f32; 4];

/// The agents that walk.
#[derive(Default)]
pub struct GroundAgents {
    pub neighbours: NeighbourLists<GROUND_NEIGHBOURS, true>,
    /// By group: the constants of any packet that is all of that group, where bodies are of one size and no wall or
    /// companion is near. Reading fewer bytes speeds a large crowd.
    usual: Vec<Packet>,
    /// By slot.
    records: Vec<Record>,
    intents: Vec<Record>,
    /// Whether the slots have changed since the intents were copied to them.
    is_resorted: bool,
    motions: Vec<Motion>,
    /// By id. Bodies hold it too, but this list is short enough to stay near the CPU.
    groups: Vec<u16>,
    /// By packet: the group whose usual constants it has, or else its own.
    usual_group: Vec<Option<u16>>,
    packets: Vec<Packet>,
    gaps: Vec<TimeGap>,
    /// Whether the packet has had something to avoid since the search. It then skips the test for room.
    constrained: Vec<bool>,
}

impl GroundAgents {
    pub fn new(model: &Model) -> Self {
        let neighbours = NeighbourLists::new(model);
        let groups = model.bodies[neighbours.all_ids()].iter().map(|body| body.group).collect();
        Self { neighbours, groups, ..Self::default() }
    }

    /// Rebuilds every agent's lists of neighbours and nearby walls.
    pub fn search(&mut self, model: &Model, state: &mut State, workers: &Workers) {
        if self.groups.is_empty() {
            return;
        }
        self.neighbours.search(model, state, workers);
        self.is_resorted = true;
        let Self { neighbours, packets, groups, motions, constrained, usual, usual_group, .. } = self;
        let settings = |it: &GroupParams| {
            [
                [it.time_gap, 1.0 / it.look_ahead, it.agility.utmost * model.dt, it.turn_rate * model.dt],
                [it.agility.easy * model.dt, f32::from(it.kind == Kind::Walker), 0.0, 0.0],
            ]
        };
        let settings: Vec<[[f32; 4]; 2]> = model.groups.iter().map(settings).collect();
        packets.resize(neighbours.lists.len(), Packet::default());
        constrained.clear();
        constrained.resize(packets.len(), false);
        motions.resize(neighbours.ids.len(), Motion::default());
        let turns =
            |ids: Range<usize>| state.agents.angles[ids.clone()].iter().zip(&state.agents.turned[ids]);
        neighbours.slots.scatter(motions, workers, turns, |(angles, &turned), _, motion| {
            *motion = [0.0, 0.0, angles.y, turned]
        });
        usual.resize(settings.len(), Packet::default());
        for (group, packet) in (0..).zip(usual) {
            packet.fill(neighbours, None, transpose_pairs(Scalar, &settings, &[group; LANES]));
        }
        usual_group.resize(packets.len(), None);
        let is_one_size = neighbours.radii[0] == neighbours.radii[1];
        let jobs = packets.chunks_mut(CHUNK / LANES).zip(usual_group.chunks_mut(CHUNK / LANES));
        workers.map(jobs.enumerate(), |(job, (packets, usual_group))| {
            for (index, (packet, usual_group)) in (job * CHUNK / LANES..).zip(packets.iter_mut().zip(usual_group)) {
                let own_groups = neighbours.packet(index).map(|id| groups[id as usize]);
                let has_company = packet.find_companions_and_walls(neighbours, index, model, state);
                let is_usual = is_one_size && !has_company && own_groups == [own_groups[0]; LANES];
                *usual_group = is_usual.then_some(own_groups[0]);
                if !is_usual {
                    let (index, rows) = (Some(index).filter(|_| !is_one_size), own_groups.map(u32::from));
                    dispatch!(workers.level(), simd => packet.fill(neighbours, index, transpose_pairs(simd, &settings, &rows)));
                }
            }
        });
    }

    /// The constants of a packet.
    #[inline(always)]
    fn packet(&self, index: usize) -> &Packet {
        match self.usual_group[index] {
            Some(group) => &self.usual[usize::from(group)],
            None => &self.packets[index],
        }
    }

    /// Copies positions, velocities and intents into slot order.
    fn fill_slots(&mut self, model: &Model, state: &State, intents: &Intents, workers: &Workers) {
        let velocities = |ids: Range<usize>| state.agents.velocity[ids].iter();
        let record = |velocity: &Vec3, at: Vec3| [[at.x, at.z, velocity.x, velocity.z]];
        self.neighbours.fill_records(
            (model, state, workers),
            (&mut self.records, EMPTY_RECORD),
            velocities,
            record,
        );
        let (slots, is_resorted) = (self.neighbours.empty_slot(), take(&mut self.is_resorted));
        self.intents.resize(slots + 1, Record::default());
        self.intents[slots] = Record::default();
        let renewed = |ids: Range<usize>| {
            let is_renewed = is_resorted || intents.any_renewed(ids.clone(), state.step);
            intents.packed[0][if is_renewed { ids } else { 0..0 }].iter()
        };
        self.neighbours
            .slots
            .scatter(&mut self.intents[..slots], workers, renewed, |&intent, _, record| *record = [intent]);
        if intents.has_looks {
            let looks = |ids: Range<usize>| intents.packed[1][ids].iter();
            self.neighbours.slots.scatter(&mut self.motions, workers, looks, |look, _, motion| {
                motion[..2].copy_from_slice(&look[..2])
            });
        }
    }

    pub fn avoid(&mut self, model: &Model, state: &State, intents: &Intents, workers: &Workers) {
        self.fill_slots(model, state, intents, workers);
        let (mut motions, mut gaps) = (take(&mut self.motions), take(&mut self.gaps));
        let mut constrained = take(&mut self.constrained);
        gaps.resize(constrained.len(), TimeGap::default());
        let jobs = gaps.chunks_mut(CHUNK / LANES).zip(constrained.chunks_mut(CHUNK / LANES));
        let jobs = jobs.zip(motions.chunks_mut(CHUNK)).zip((0..).step_by(CHUNK / LANES));
        workers.map(jobs, |(((gaps, constrained), motions), first)| {
            let outputs = Outputs { motions: motions.as_chunks_mut().0, gaps, constrained };
            dispatch!(workers.level(), simd => self.walk(simd, first, (model, state, intents), outputs));
        });
        (self.motions, self.gaps, self.constrained) = (motions, gaps, constrained);
    }

    /// The change of velocity that separation, cohesion and alignment ask for.
    #[inline(always)]
    fn flocking<S: Simd>(
        &self,
        index: usize,
        model: &Model,
        intents: &Intents,
        walkers: &Walkers<S>,
        yaw: F<S>,
    ) -> V2<S> {
        let (simd, ids) = (yaw.simd, self.neighbours.packet(index));
        let groups = ids.map(|id| model.params_of(id as usize));
        let (sin, cos) = sin_cos(yaw);
        let (view, spacing) = (load(simd, &groups.map(|p| p.view)), load(simd, &groups.map(|p| p.spacing)));
        let mut boids = Boids::new(spacing);
        let team = load(simd, &groups.map(|params| params.team as f32));
        let team_in =
            |slot: u32| Some(model.params_of(*self.neighbours.ids.get(slot_of(slot))? as usize).team as f32);
        let picks = Picks::new(simd, &self.records, &self.neighbours.lists[index]);
        for (rank, slots) in self.neighbours.lists[index].iter().enumerate() {
            let [x, z, vx, vz] = picks.transpose(rank);
            let teams = load(simd, &slots.map(|slot| team_in(slot).unwrap_or(-1.0)));
            let is_teammate = teams.bits().equals(team.bits()) & x.lt(FAR);
            let offset = (V2 { x, z } - walkers.position).level();
            let followed = is_teammate & in_view(offset, V2 { x: sin, z: cos }.level(), view);
            boids.keep_clear(offset, offset.dot(offset));
            boids.follow(
                offset.only(followed),
                V2 { x: vx, z: vz }.level().only(followed),
                followed.keep(1.0),
            );
        }
        let [separation, cohesion, alignment, _] = transpose(simd, &intents.flocking, ids);
        let speed = load(simd, &ids.map(|id| model.bodies[id as usize].speed));
        // Alignment is a share of the desired velocity here, not a force: above 1 it would overshoot.
        let weights = [separation, cohesion, (alignment * 0.4).min(0.6)];
        let change = boids.change(weights, walkers.velocity.level(), speed);
        V2 { x: change.x, z: change.z }
    }

    /// The velocity that the avoid phase found for an agent, if it took part.
    pub fn velocity(&self, id: usize) -> Option<Vec2> {
        self.motions.get(self.neighbours.slots.slot(id)).map(|motion| Vec2::from_slice(motion))
    }

    /// Replaces that velocity, and perhaps the agent's yaw with its turn in this step.
    pub fn set_motion(&mut self, id: usize, velocity: Vec2, turn: Option<(f32, f32)>) {
        let Some(motion) = self.motions.get_mut(self.neighbours.slots.slot(id)) else { return };
        let (yaw, turned) = turn.unwrap_or((motion[2], motion[3]));
        *motion = [velocity.x, velocity.y, yaw, turned];
    }

    /// Gives these agents the velocities and yaws that the avoid phase found.
    pub fn write_back(
        &self,
        ids: Range<usize>,
        present: &[bool],
        velocities: &mut [Vec3],
        angles: &mut [Vec3],
        turns: &mut [f32],
    ) {
        let (slots, motions) = (&self.neighbours.slots, &self.motions[..]);
        let agents = present.iter().zip(velocities.iter_mut().zip(angles.iter_mut().zip(turns)));
        for ((slot, later), (&present, (velocity, (angles, turn)))) in slots.slots_and_later(ids).zip(agents)
        {
            prefetch(motions, later);
            *velocity = match motions.get(slot) {
                Some(&[x, z, yaw, turned]) if present => {
                    (angles.y, *turn) = (yaw, turned);
                    Vec3::new(x, 0.0, z)
                }
                _ => Vec3::ZERO,
            };
        }
    }
}
