//! The stages of the avoid phase, for a few packets of ground agents at a time.
//!
//! Each stage is a long chain of sums. In a loop of its own, the CPU works on several packets at once.

use crowdsim_simd::prefetch::prefetch;
use crowdsim_simd::*;

use super::facing::Facing;
use super::kernel::{Constraints, Obstacles, no_obstacles};
use super::packet::Walkers;
use super::time_gap::TimeGap;
use super::walls::NearWalls;
use super::{GroundAgents, Motion};
use crate::behaviour::intent::Intents;
use crate::model::Model;
use crate::motion::turn_limit::TurnLimit;
use crate::state::State;

/// Packets that go through each stage together. Their constraints all fit the CPU's first cache.
const BATCH: usize = 4;

/// What one job writes, by packet.
pub struct Outputs<'a> {
    pub motions: &'a mut [[Motion; LANES]],
    pub gaps: &'a mut [TimeGap],
    pub constrained: &'a mut [bool],
}

/// What one packet carries from stage to stage.
#[derive(Clone, Copy)]
struct Progress<'a, S: Simd> {
    walkers: Walkers<'a, S>,
    facing: Facing<S>,
    near: Option<NearWalls<'a, S>>,
    keeps_gap: bool,
    velocity: V2<S>,
    constraints: Constraints<S>,
}

impl GroundAgents {
    /// Turns the agents of the packets from `first` on, and finds their velocities.
    #[inline(always)]
    pub(super) fn walk<S: Simd>(
        &self,
        simd: S,
        first: usize,
        (model, state, intents): (&Model, &State, &Intents),
        Outputs { motions, gaps, constrained }: Outputs,
    ) {
        let zero = splat(simd, 0.0);
        let mut obstacles: Obstacles<S> = no_obstacles(simd);
        let mut batch = [Progress {
            walkers: Walkers::new(simd, &self.records, first, &self.packets[first], model.dt),
            facing: Facing { yaw: zero, turned: zero, stride: zero },
            near: None,
            keeps_gap: false,
            velocity: V2::zero(simd),
            constraints: Constraints::new(simd, TurnLimit::new(model)),
        }; BATCH];
        let parts = motions.chunks_mut(BATCH).zip(gaps.chunks_mut(BATCH).zip(constrained.chunks_mut(BATCH)));
        for (first, (motions, (gaps, constrained))) in (first..).step_by(BATCH).zip(parts) {
            let batch = &mut batch[..motions.len()];
            for (index, (it, motions)) in (first..).zip(batch.iter_mut().zip(&*motions)) {
                prefetch(&self.packets, index + BATCH);
                self.turn(index, model, intents, first_rows(simd, motions), it);
            }
            for (index, (it, gap)) in (first..).zip(batch.iter_mut().zip(&mut *gaps)) {
                prefetch(&self.neighbours.lists, index + BATCH);
                self.look_round(index, model, state, gap, it);
            }
            for (it, (gap, constrained)) in batch.iter_mut().zip(gaps.iter().zip(&mut *constrained)) {
                *constrained |= it.near.is_some() || it.walkers.packet.has_giants;
                if !*constrained {
                    it.velocity = it.walkers.pace(zero, it.keeps_gap.then_some(gap), it.facing.stride);
                }
            }
            for (index, (it, (gap, constrained))) in
                (first..).zip(batch.iter_mut().zip(gaps.iter().zip(&mut *constrained)))
            {
                let (gap, list) = (it.keeps_gap.then_some(gap), &self.neighbours.lists[index]);
                *constrained = *constrained || !it.walkers.have_room(it.velocity, gap, &self.records, list);
                if *constrained {
                    it.constraints.add_neighbours(&it.walkers, gap, &self.records, list, &mut obstacles);
                    it.constraints.add_walls(it.walkers.desired, it.near.as_ref());
                } else {
                    it.constraints.clear();
                }
            }
            for (it, (gap, &constrained)) in batch.iter_mut().zip(gaps.iter().zip(&*constrained)) {
                if constrained {
                    let gap = it.keeps_gap.then_some(gap);
                    it.velocity = it.walkers.pace(it.constraints.blocked, gap, it.facing.stride);
                }
            }
            for (it, gap) in batch.iter_mut().zip(&*gaps) {
                it.velocity =
                    it.constraints.nearest_to(it.velocity, &it.walkers, it.keeps_gap.then_some(gap));
            }
            for (it, motions) in batch.iter().zip(motions) {
                let V2 { x, z } = it.constraints.settle(it.velocity, &it.walkers, it.near.as_ref());
                *motions = records([x, z, it.facing.yaw, it.facing.turned]);
            }
        }
    }

    /// Loads a packet's agents, and turns them.
    #[inline(always)]
    fn turn<'a, S: Simd>(
        &'a self,
        index: usize,
        model: &Model,
        intents: &Intents,
        [x, z, yaw, turned]: [F<S>; 4],
        it: &mut Progress<'a, S>,
    ) {
        let mut walkers = Walkers::new(yaw.simd, &self.records, index, &self.packets[index], model.dt);
        if model.flocks_on_ground {
            walkers.desired = (walkers.desired + self.flocking(index, model, intents, &walkers, yaw))
                .at_most(walkers.top_speed);
        }
        let look = if intents.has_looks { V2 { x, z } } else { V2::zero(yaw.simd) };
        (it.facing, it.walkers) = (walkers.face(look, yaw, turned), walkers);
    }

    /// Finds a packet's walls and time gaps.
    #[inline(always)]
    fn look_round<'a, S: Simd>(
        &'a self,
        index: usize,
        model: &'a Model,
        state: &State,
        gap: &mut TimeGap,
        it: &mut Progress<'a, S>,
    ) {
        let (simd, packet) = (it.velocity.x.simd, it.walkers.packet);
        it.near = None;
        if !packet.walls.is_empty() {
            let ids = self.neighbours.packet(index);
            it.near = Some(NearWalls::new(simd, model, state, ids, &packet.walls, &packet.radius));
        }
        it.keeps_gap = load(simd, &packet.time_gap).gt(0.0).any();
        if it.keeps_gap {
            prefetch(std::slice::from_ref(gap), BATCH);
            // Time gaps are updated at most twelve times a second.
            if state.step.is_multiple_of(model.search_every.div_ceil(2)) {
                // The gap is to those on the agent's own way, whatever its herd does.
                let walkers = Walkers::new(simd, &self.records, index, packet, model.dt);
                gap.update(&walkers, &self.records, &self.neighbours.lists[index], it.near.as_ref());
            }
        }
        it.walkers.allow_for_slowing();
    }
}
