//! The stages of the avoid phase, for a few packets of ground agents at a time.
//!
//! Each stage is a long chain of sums. In a loop of its own, the CPU works on several packets at once.

use crowdsim_simd::prefetch::prefetch;
use crowdsim_simd::*;

use super::kernel::{Constraints, Encounters};
use super::packet::{WalkerPair, Walkers};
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
    look: V2<S>,
    yaw: F<S>,
    turned: F<S>,
    stride: F<S>,
    near: Option<NearWalls<'a, S>>,
    gap: Option<&'a TimeGap>,
    aim: V2<S>,
    velocity: V2<S>,
    constraints: Constraints<S>,
}

/// Turns the agents of two packets.
#[inline(always)]
fn turn<S: Simd>([low, high]: &mut [Progress<S>; 2]) {
    let pair = WalkerPair::new(&low.walkers, &high.walkers);
    let facing = pair.face(low.look.join(high.look), low.yaw.join(high.yaw), low.turned.join(high.turned));
    let top_speed = pair.top_speed_in_slowing();
    for (half, it) in [(0, low), (1, high)] {
        (it.yaw, it.turned, it.stride) =
            (facing.yaw.half(half), facing.turned.half(half), facing.stride.half(half));
        it.walkers.top_speed = top_speed.half(half);
    }
}

/// Finds the velocities for the agents of two packets to aim for.
#[inline(always)]
fn aim<S: Simd>([low, high]: &mut [Progress<S>; 2]) {
    let (blocked, stride) =
        (low.constraints.blocked.join(high.constraints.blocked), low.stride.join(high.stride));
    let velocity = WalkerPair::new(&low.walkers, &high.walkers).aim(blocked, [low.gap, high.gap], stride);
    (low.aim, high.aim) = (velocity.half(0), velocity.half(1));
}

/// Finds the velocities for them to try.
#[inline(always)]
fn pace<S: Simd>([low, high]: &mut [Progress<S>; 2]) {
    let velocity = WalkerPair::new(&low.walkers, &high.walkers).pace(low.aim.join(high.aim));
    (low.velocity, high.velocity) = (velocity.half(0), velocity.half(1));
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
        let mut encounters = Encounters::new(simd);
        let mut batch = [Progress {
            walkers: Walkers::new(simd, [&self.records, &self.intents], first, self.packet(first), model.dt),
            look: V2::zero(simd),
            yaw: zero,
            turned: zero,
            stride: zero,
            near: None,
            gap: None,
            aim: V2::zero(simd),
            velocity: V2::zero(simd),
            constraints: Constraints::new(simd, TurnLimit::new(model)),
        }; BATCH];
        let parts = motions.chunks_mut(BATCH).zip(gaps.chunks_mut(BATCH).zip(constrained.chunks_mut(BATCH)));
        for (first, (motions, (gaps, constrained))) in (first..).step_by(BATCH).zip(parts) {
            let batch = &mut batch[..motions.len()];
            for (index, (it, (motions, gap))) in (first..).zip(batch.iter_mut().zip(motions.iter().zip(gaps)))
            {
                if self.usual_group.get(index + BATCH) == Some(&None) {
                    prefetch(&self.packets, index + BATCH);
                }
                prefetch(self.records.as_chunks::<LANES>().0, index + 8 * BATCH);
                prefetch(self.intents.as_chunks::<LANES>().0, index + 2 * BATCH);
                [it.look.x, it.look.z, it.yaw, it.turned] = first_rows(simd, motions);
                self.look_round(index, (model, state, intents), gap, it);
                constrained[index - first] |= it.near.is_some() || it.walkers.packet.has_giants;
            }
            for (index, pair) in batch.as_chunks_mut().0.iter_mut().enumerate() {
                prefetch(self.neighbours.lists[first..].as_chunks::<2>().0, index + BATCH / 2);
                turn(pair);
            }
            // A packet that is found to have no room after all sends its batch round again.
            let mut is_new = [true; BATCH];
            while is_new.contains(&true) {
                for (index, it) in batch.iter_mut().enumerate().filter(|it| is_new[it.0]) {
                    it.constraints.clear();
                    if constrained[index] {
                        let neighbours =
                            Picks::new(simd, &self.records, &self.neighbours.lists[first + index]);
                        it.constraints.add_neighbours(&it.walkers, it.gap, neighbours, &mut encounters);
                        it.constraints.add_walls(it.walkers.desired, it.near.as_ref());
                    }
                }
                let renewed = |pair: usize| is_new[2 * pair] | is_new[2 * pair + 1];
                for (_, pair) in batch.as_chunks_mut().0.iter_mut().enumerate().filter(|it| renewed(it.0)) {
                    aim(pair);
                }
                for (_, pair) in batch.as_chunks_mut().0.iter_mut().enumerate().filter(|it| renewed(it.0)) {
                    pace(pair);
                }
                for (index, is_new) in is_new.iter_mut().enumerate() {
                    *is_new = *is_new && constrained.get(index) == Some(&false) && {
                        let (it, list) = (&batch[index], &self.neighbours.lists[first + index]);
                        constrained[index] =
                            !it.walkers.have_room(it.velocity, it.gap, Picks::new(simd, &self.records, list));
                        constrained[index]
                    };
                }
            }
            for it in &mut *batch {
                it.velocity = it.constraints.nearest_to(it.velocity, &it.walkers, it.gap);
            }
            for (it, motions) in batch.iter().zip(motions) {
                let V2 { x, z } = it.constraints.settle(it.velocity, &it.walkers, it.near.as_ref());
                *motions = records([x, z, it.yaw, it.turned]);
            }
        }
    }

    /// Loads a packet's agents, and finds their walls, their time gaps and the pull of their herd.
    #[inline(always)]
    fn look_round<'a, S: Simd>(
        &'a self,
        index: usize,
        (model, state, intents): (&'a Model, &State, &Intents),
        gap: &'a mut TimeGap,
        it: &mut Progress<'a, S>,
    ) {
        let (simd, packet) = (it.yaw.simd, self.packet(index));
        it.walkers = Walkers::new(simd, [&self.records, &self.intents], index, packet, model.dt);
        (it.near, it.gap) = (None, None);
        if !intents.has_looks {
            it.look = V2::zero(simd);
        }
        if !packet.walls.is_empty() {
            let ids = self.neighbours.packet(index);
            it.near = Some(NearWalls::new(simd, model, state, ids, &packet.walls, &packet.radius));
        }
        if load(simd, &packet.time_gap).gt(0.0).any() {
            prefetch(std::slice::from_ref(gap), BATCH);
            // Time gaps are updated at most twelve times a second.
            if state.step.is_multiple_of(model.search_every.div_ceil(2)) {
                let list = &self.neighbours.lists[index];
                let neighbours =
                    [Picks::new(simd, &self.records, list), Picks::new(simd, &self.intents, list)];
                gap.update(&it.walkers, neighbours, it.near.as_ref());
            }
            it.gap = Some(gap);
        }
        if model.flocks_on_ground {
            let desired = it.walkers.desired + self.flocking(index, model, intents, &it.walkers, it.yaw);
            it.walkers.desired = desired.at_most(it.walkers.top_speed);
        }
    }
}
