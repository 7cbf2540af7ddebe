//! Sorting agents into their slots.

use std::ops::Range;

use crowdsim_scene::Mode;
use crowdsim_scene::math::{flat, level};
use crowdsim_simd::prefetch::{AHEAD, prefetch};
use crowdsim_simd::*;
use glam::{Vec2, Vec3};

use super::{FAR, NeighbourLists};
use crate::model::Model;
use crate::spatial::bounds::bounds;
use crate::state::State;
use crate::state::agents::AgentStates;

/// An agent or a ghost that is to take a slot.
#[derive(Clone, Copy, Default)]
pub(super) struct Listed {
    place: [f32; 4],
    id: u32,
    search_radius: f32,
}

impl<const K: usize, const WALKS: bool> NeighbourLists<K, WALKS> {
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
    pub(super) fn sort(&mut self, model: &Model, state: &State, workers: &Workers) {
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
}
