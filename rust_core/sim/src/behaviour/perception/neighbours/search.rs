//! Finding the nearest neighbours of each packet's agents.

use std::sync::PoisonError;

use crowdsim_simd::prefetch::prefetch;
use crowdsim_simd::*;
use glam::UVec3;

use super::{FAR, NeighbourLists};
use crate::model::Model;
use crate::spatial::bounds::box_round;
use crate::spatial::candidates::{Candidates, NeighbourList, Vicinity};
use crate::spatial::measure::{Height, Measure};
use crate::state::State;

impl<const K: usize, const WALKS: bool> NeighbourLists<K, WALKS> {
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

    /// Whether sizes differ enough to rank neighbours by their edges. Otherwise their centres give the same contacts.
    #[inline(always)]
    fn ranks_by_edge(&self) -> bool {
        WALKS && self.radii[1] > 1.6 * self.radii[0]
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
