//! Each agent's nearest few neighbours.
//!
//! Agents are sorted into *slots*, and eight slots make a *packet* that one set of lanes works on. The lists last
//! for a few steps. On an endless plane, agents near an edge also fill *ghost* slots beyond the opposite one.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use crowdsim_scene::Mode;
use crowdsim_scene::math::{flat, level};
use crowdsim_simd::prefetch::{AHEAD, prefetch};
use crowdsim_simd::{CHUNK, Workers, *};
use glam::{UVec3, Vec2, Vec3};

use super::occlusion::Occluders;
use crate::model::Model;
use crate::model::group::GroupParams;
use crate::spatial::bounds::{bounds, box_round};
use crate::spatial::candidates::{Candidates, Height, Measure, NeighbourList, Vicinity, slot_of};
use crate::spatial::slot_map::SlotMap;
use crate::spatial::strips::Strips;
use crate::state::State;
use crate::state::agents::AgentStates;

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
    /// By id: what is added to its position to make its place. Empty if the scene has no such agents.
    shifts: Vec<[f32; 4]>,
    /// For flyers, the same x, y and z, each in a list of its own, so that eight in a row need no transposing.
    axes: [Vec<f32>; 3],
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

/// An agent or a ghost that is to take a slot.
#[derive(Clone, Copy, Default)]
struct Listed {
    place: [f32; 4],
    id: u32,
    search_radius: f32,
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

    /// Rebuilds every neighbour list.
    pub fn search(&mut self, model: &Model, state: &mut State, workers: &Workers) {
        if self.shifts.is_empty() {
            return;
        }
        self.sort(model, state, workers);
        let (mut lists, mut search_radii) =
            (std::mem::take(&mut self.lists), std::mem::take(&mut self.search_radii));
        lists.resize(self.ids.len() / LANES, [[0; LANES]; K]);
        let jobs = lists.chunks_mut(CHUNK / LANES).zip(search_radii.chunks_mut(CHUNK)).enumerate();
        workers.map(jobs, |(job, (lists, search_radii))| {
            let (first, search_radii) = (job * CHUNK / LANES, search_radii.as_chunks_mut().0);
            let spare = || self.spare_candidates.lock().unwrap_or_else(PoisonError::into_inner);
            let mut found = spare().pop().unwrap_or_else(Candidates::new);
            dispatch!(workers.level(), simd => self.search_packets(simd, first, lists, search_radii, &mut found));
            spare().push(found);
        });
        workers.map(state.search_radius.chunks_mut(8 * CHUNK).enumerate(), |(job, kept)| {
            let ids = job * 8 * CHUNK..job * 8 * CHUNK + kept.len();
            for ((slot, _), kept) in self.slots.slots_and_later(ids).zip(kept) {
                *kept = search_radii.get(slot).copied().unwrap_or(*kept);
            }
        });
        (self.lists, self.search_radii) = (lists, search_radii);
    }

    /// Lists the agents that take a slot, by id. Returns the sum of their search radii, and the box round them.
    fn list_agents(&mut self, model: &Model, state: &State, workers: &Workers) -> (f64, [Vec3; 2]) {
        let mut runs = Vec::new();
        for (group, params) in model.groups.iter().enumerate().filter(|it| Self::lists(it.1)) {
            if state.battle.carried(group).is_none() {
                let firsts = params.ids.clone().step_by(2 * CHUNK);
                runs.extend(firsts.map(|first| first..params.ids.end.min(first + 2 * CHUNK)));
            }
        }
        let AgentStates { position, present, mode, .. } = &state.agents;
        let takes_slot = |ids: Range<usize>| {
            let agents = present[ids.clone()].iter().zip(&mode[ids]);
            agents.map(|(&present, &mode)| present & (mode != Mode::DEAD))
        };
        let counts =
            workers.map(runs.iter().cloned(), |ids| takes_slot(ids).map(u32::from).sum::<u32>() as usize);
        self.unsorted.resize(counts.iter().sum(), Listed::default());
        let mut rest = &mut self.unsorted[..];
        let jobs =
            runs.into_iter().zip(counts).filter_map(|(run, count)| Some((run, rest.split_off_mut(..count)?)));
        let (shifts, furthest) = (&self.shifts[..], self.search_radius[1]);
        let parts = workers.map(jobs, |(run, listed)| {
            let agents = position[run.clone()].iter().zip(&shifts[run.clone()]);
            let agents = agents.zip(&state.search_radius[run.clone()]).zip(takes_slot(run.clone()));
            let (mut count, mut sum) = (0, 0.0);
            for (id, (((at, shift), &search_radius), takes_slot)) in (run.start as u32..).zip(agents) {
                if takes_slot {
                    let place = [at.x + shift[0], at.y + shift[1], at.z + shift[2], shift[3]];
                    let search_radius = if search_radius < furthest { search_radius } else { furthest };
                    listed[count] = Listed { place, id, search_radius };
                    (count, sum) = (count + 1, sum + f64::from(search_radius));
                }
            }
            (sum, dispatch!(workers.level(), simd => bounds(simd, listed, |it| &it.place)))
        });
        parts.into_iter().fold((0.0, [Vec3::MAX, Vec3::MIN]), |(total, all), (sum, [low, high])| {
            (total + sum, [all[0].min(low), all[1].max(high)])
        })
    }

    /// Fills the slots.
    fn sort(&mut self, model: &Model, state: &State, workers: &Workers) {
        let (total_radius, [mut low, mut high]) = self.list_agents(model, state, workers);
        let agents = self.unsorted.len();
        if let Some(size) = model.world.wrap {
            self.add_ghosts(size);
            let ghosts = bounds(Scalar, &self.unsorted[agents..], |it| &it.place);
            (low, high) = (low.min(ghosts[0]), high.max(ghosts[1]));
        }
        self.used = self.unsorted.len();
        let padded = self.used.next_multiple_of(2 * LANES);
        self.ids.resize(padded, 0);
        self.search_radii.resize(padded, 0.0);
        // Places are read eight at a time, from any slot.
        self.places.resize(padded + LANES, [0.0; 4]);
        self.places[padded] = [FAR, 0.0, FAR, 0.0];
        if agents > 0 {
            self.is_one_floor = high.y - low.y < self.storey();
            let width = (1.15 * total_radius as f32 / agents as f32).max(self.search_radius[1] / 8.0);
            let items = (&self.unsorted[..], |it: &Listed| Vec3::from_slice(&it.place));
            self.strips.sort(items, [low, high], width, WALKS, workers);
        }
        let (strips, unsorted, used) = (&self.strips, &self.unsorted[..], self.used);
        let jobs = self.ids.chunks_mut(4 * CHUNK).zip(self.places.chunks_mut(4 * CHUNK));
        workers.map(
            jobs.zip(self.search_radii.chunks_mut(4 * CHUNK)).enumerate(),
            |(job, ((ids, places), radii))| {
                for (slot, ((id, place), radius)) in
                    (job * 4 * CHUNK..).zip(ids.iter_mut().zip(places).zip(radii))
                {
                    prefetch(unsorted, strips.index_at((slot + AHEAD).min(used - 1)));
                    let listed = &unsorted[strips.index_at(slot.min(used - 1))];
                    (*id, *place, *radius) = (listed.id, listed.place, listed.search_radius);
                }
            },
        );
        if !WALKS {
            self.axes.iter_mut().for_each(|axis| axis.resize(self.places.len(), 0.0));
            let [xs, ys, zs] = self.axes.each_mut().map(|axis| axis.chunks_mut(8 * CHUNK));
            workers.map(xs.zip(ys).zip(zs).zip(self.places.chunks(8 * CHUNK)), |(((xs, ys), zs), places)| {
                xs.iter_mut()
                    .zip(ys)
                    .zip(zs)
                    .zip(places)
                    .for_each(|(((x, y), z), place)| [*x, *y, *z, _] = *place);
            });
        }
        let is_copy = |slot: usize| slot >= used || used > agents && strips.index_at(slot) >= agents;
        self.slots.assign(&self.ids, is_copy, workers);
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

    /// Whether sizes differ enough to rank neighbours by their edges. Otherwise their centres give the same contacts.
    #[inline(always)]
    fn ranks_by_edge(&self) -> bool {
        WALKS && self.radii[1] > 1.6 * self.radii[0]
    }

    fn add_ghosts(&mut self, size: Vec2) {
        let margin = Vec2::splat(self.search_radius[1]).min(size / 2.0);
        for index in 0..self.unsorted.len() {
            let agent = self.unsorted[index];
            let place = Vec3::from_slice(&agent.place);
            let near = |side: bool| if side { 1.0 } else { 0.0 };
            let shift = |axis: usize| {
                let at = flat(place)[axis];
                size[axis] * (near(at < margin[axis]) - near(at >= size[axis] - margin[axis]))
            };
            let (x, z) = (shift(0), shift(1));
            for (wanted, by) in [(x != 0.0, (x, 0.0)), (z != 0.0, (0.0, z)), (x != 0.0 && z != 0.0, (x, z))] {
                if wanted {
                    let place = (place + level(by.into())).extend(agent.place[3]).to_array();
                    self.unsorted.push(Listed { place, ..agent });
                }
            }
        }
    }

    #[inline(always)]
    fn search_packets<S: Simd>(
        &self,
        simd: S,
        first: usize,
        lists: &mut [NeighbourList<K>],
        search_radii: &mut [Row],
        found: &mut Candidates,
    ) {
        for (index, (list, search_radii)) in lists.iter_mut().zip(search_radii).enumerate() {
            prefetch(std::slice::from_ref(list), 1);
            let search_radius = load(simd, search_radii);
            self.gather_candidates(first + index, search_radius, found);
            if let Some(occluders) = self.occluders.as_ref().filter(|_| WALKS) {
                occluders.hide(
                    &self.places,
                    first + index,
                    search_radius + (self.radii[1] - self.radii[0]),
                    found,
                );
            }
            let (full, furthest) = found.nearest(search_radius, self.empty_slot(), list);
            let next = full.select(furthest * if WALKS { 1.12 } else { 1.08 }, search_radius * 1.3);
            *search_radii = next.max(self.search_radius[0]).min(self.search_radius[1]).row();
        }
    }

    /// Lists the agents that may be within the search radius of any lane of a packet.
    #[inline(always)]
    fn gather_candidates<S: Simd>(&self, packet: usize, search_radius: F<S>, found: &mut Candidates) {
        let (simd, places) = (search_radius.simd, &self.places[..]);
        let (base, own) = (packet * LANES, slots_of(simd, packet));
        let [x, y, z, _] = first_rows(simd, &places[base..]);
        let reach = search_radius + if self.ranks_by_edge() { self.radii[1] - self.radii[0] } else { 0.0 };
        let end = (base + LANES).min(self.used);
        found.clear();
        // A packet may span the end of a strip or a gap in it. Each unbroken run is searched separately.
        let mut from = base;
        while from < end {
            let to = self.strips.end_of_run(from, end);
            let (in_run, place) = (!own.lt(from as u32) & own.lt(to as u32), V3 { x, y, z });
            let [low, high] = box_round(place, reach, in_run);
            let (low, high) = (self.strips.cell(low), self.strips.cell(high));
            let seekers = V3 { x: in_run.select(x, FAR), y, z };
            if WALKS {
                let usual = Measure { seekers, height: Height::Ignored, by_edge: false };
                let any = Measure {
                    seekers,
                    height: Height::PartsFloors(self.storey()),
                    by_edge: self.ranks_by_edge(),
                };
                for strip_z in low.z..high.z + 1 {
                    let stretch = self.strips.stretch(UVec3::new(low.x, 0, strip_z), high.x);
                    // The usual case gets a loop of its own, with no tests in it.
                    if self.is_one_floor && !any.by_edge {
                        found.list_measured(stretch, from, places, usual);
                    } else {
                        found.list_measured(stretch, from, places, any);
                    }
                }
            } else {
                // In 3-D, nearly half of the cells' volume is out of range, so candidates are filtered.
                let vicinity = Vicinity::new(place, reach, in_run, &self.axes);
                for strip_y in low.y..high.y + 1 {
                    for strip_z in low.z..high.z + 1 {
                        found.list(
                            self.strips.stretch(UVec3::new(low.x, strip_y, strip_z), high.x),
                            from,
                            &vicinity,
                        );
                    }
                }
                found.measure(places, Measure { seekers, height: Height::Counts, by_edge: false });
            }
            from = to;
        }
    }
}
