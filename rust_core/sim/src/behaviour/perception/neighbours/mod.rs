//! Each agent's nearest few neighbours.
//!
//! Agents are sorted into *slots*, and eight slots make a *packet* that one set of lanes works on. The lists last
//! for a few steps. On an endless plane, agents near an edge also fill *ghost* slots beyond the opposite one.

mod search;
mod sorting;

use std::ops::Range;
use std::sync::Mutex;

use crowdsim_simd::{Workers, *};
use glam::Vec3;

use super::occlusion::Occluders;
use crate::model::Model;
use crate::model::group::GroupParams;
use crate::spatial::candidates::{Candidates, NeighbourList, slot_of};
use crate::spatial::strips::Strips;
use crate::state::State;
use crate::state::agents::AgentStates;
use sorting::Listed;

/// The position of the empty slot: far enough to be ignored, and near enough that its square does not overflow.
pub const FAR: f32 = 1e8;

/// How many neighbours each ground agent avoids.
pub const GROUND_NEIGHBOURS: usize = 10;

/// How many neighbours each flyer flocks with, however near they are. Real flocks count rather than measure.
pub const AIR_NEIGHBOURS: usize = 20;

/// The `K` nearest neighbours of each ground agent, or of each flyer.
///
/// On the ground, distances are horizontal, and agents on other floors or behind walls do not count.
#[derive(Default)]
pub struct NeighbourLists<const K: usize, const WALKS: bool> {
    /// The least and the greatest search radius, in metres.
    search_radius: [f32; 2],
    /// The least and greatest radius.
    pub radii: [f32; 2],
    /// The id in each slot. Copies of the last agent fill up an even number of packets.
    pub ids: Vec<u32>,
    pub slots: SlotMap,
    /// By packet.
    pub lists: Vec<NeighbourList<K>>,
    /// By slot: x, y and z at the search, and the agent's radius less the smallest, which ranks wide bodies by their
    /// edges.
    places: Vec<[f32; 4]>,
    /// For flyers, the same x, y and z, each in a list of its own, so that eight in a row need no transposing.
    axes: [Vec<f32>; 3],
    /// By id: what is added to its position to make its place. Empty if the scene has no such agents.
    shifts: Vec<[f32; 4]>,
    /// By slot. The search replaces each with the radius for the next.
    search_radii: Vec<f32>,
    /// How many slots hold an agent or a ghost.
    used: usize,
    strips: Strips,
    /// None for flyers, and where there are no walls.
    occluders: Option<Occluders>,
    /// Whether all agents are on one floor, so that heights need not be compared.
    is_one_floor: bool,
    unsorted: Vec<Listed>,
    /// One for each thread that has searched. They are too large to make for every job.
    #[allow(clippy::vec_box, reason = "each is taken out and put back whole")]
    spare_candidates: Mutex<Vec<Box<Candidates>>>,
}

/// A shift of under a millimetre, different for each agent, so that agents on one point have a direction in which to
/// part.
fn jitter(id: u32) -> Vec3 {
    let bits = id.wrapping_mul(0x9e37_79b9);
    let bits = (bits ^ bits >> 15).wrapping_mul(0x85eb_ca6b);
    Vec3::new(
        (bits as i32 >> 22) as f32,
        ((bits << 10) as i32 >> 22) as f32,
        ((bits << 20) as i32 >> 22) as f32,
    ) * 1e-6
}

impl<const K: usize, const WALKS: bool> NeighbourLists<K, WALKS> {
    pub fn new(model: &Model) -> Self {
        let (mut radii, mut search_radius) = ([f32::MAX, 0.0f32], [0.0f32; 2]);
        for params in model.groups.iter().filter(|params| Self::lists(params)) {
            for body in &model.bodies[params.ids.clone()] {
                radii = [radii[0].min(body.radius), radii[1].max(body.radius)];
                let closing = 2.0 * body.max_speed * model.dt * model.steps_between_searches(WALKS) as f32;
                let furthest =
                    if WALKS { (2.0 * body.speed).max(5.0) + closing / 2.0 } else { 6.0 * params.spacing };
                search_radius = [
                    search_radius[0].max(2.0 * body.radius + 0.1),
                    search_radius[1].max(furthest).max(4.0 * body.radius + closing),
                ];
            }
        }
        let count = if search_radius[1] > 0.0 { model.bodies.len() } else { 0 };
        let extra_radius = |id: usize| if WALKS { model.population.radii[id] - radii[0] } else { 0.0 };
        let shifts = (0..count).map(|id| jitter(id as u32).extend(extra_radius(id)).to_array()).collect();
        let occluders = if WALKS { Occluders::new(model, search_radius[1]) } else { None };
        Self { search_radius, radii, slots: SlotMap::new(count), shifts, occluders, ..Self::default() }
    }

    /// Whether a group's agents take slots. Spectators have no neighbours, and are nobody's.
    fn lists(params: &GroupParams) -> bool {
        if WALKS { params.kind.navigates() } else { !params.kind.walks() }
    }

    /// The ids that may take slots: all of the scene's, or none.
    pub fn all_ids(&self) -> Range<usize> {
        0..self.shifts.len()
    }

    /// The slot that stands for no agent.
    pub fn empty_slot(&self) -> usize {
        self.ids.len()
    }

    /// The ids in one packet.
    #[inline(always)]
    pub fn packet(&self, packet: usize) -> &[u32; LANES] {
        &self.ids.as_chunks().0[packet]
    }

    /// The ids of an agent's neighbours at the last search, nearest first.
    pub fn of(&self, id: usize) -> impl Iterator<Item = usize> {
        let slot = self.slots.slot(id);
        let list = self.lists.get(slot / LANES).into_iter().flatten();
        list.map_while(move |row| Some(*self.ids.get(slot_of(row[slot % LANES]))? as usize))
    }

    /// Fills one record for each slot from the agent's item and its present position. That position is jittered, and on
    /// the side of a wrapping edge where the search found it. The empty slot and absent agents get `empty`.
    #[inline]
    pub fn fill_records<R: Copy + Send + Sync, I: Iterator>(
        &self,
        (model, state, workers): (&Model, &State, &Workers),
        (records, empty): (&mut Vec<R>, R),
        items: impl Fn(Range<usize>) -> I + Sync,
        record: impl Fn(I::Item, Vec3) -> R + Sync,
    ) {
        let slots = self.empty_slot();
        records.resize(slots + 1, empty);
        records[slots] = empty;
        let (AgentStates { position, present, .. }, records) = (&state.agents, &mut records[..slots]);
        let agents = |ids: Range<usize>| {
            let places = position[ids.clone()].iter().zip(&self.shifts[ids.clone()]);
            places.map(|(at, shift)| at + Vec3::from_slice(shift)).zip(&present[ids.clone()]).zip(items(ids))
        };
        if model.world.wrap.is_none() {
            return self.slots.scatter(records, workers, agents, |((at, &present), item), _, entry| {
                *entry = record(item, at);
                if !present {
                    std::hint::cold_path();
                    *entry = empty;
                }
            });
        }
        self.slots.scatter(records, workers, agents, |((at, &present), item), slot, entry| {
            let found = Vec3::from_slice(&self.places[slot]);
            *entry = if present { record(item, found + model.world.offset(found, at)) } else { empty };
        });
    }

    /// The difference in height from which two ground agents are on different floors.
    #[inline(always)]
    fn storey(&self) -> f32 {
        (4.0 * self.radii[1]).max(1.9)
    }

    /// The radii of the ground agents in these slots.
    #[inline(always)]
    pub fn radii_in<S: Simd>(&self, simd: S, slots: &[u32; LANES]) -> F<S> {
        transpose(simd, &self.places, slots)[3] + self.radii[0]
    }
}
