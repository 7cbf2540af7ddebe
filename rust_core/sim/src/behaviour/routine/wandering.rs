//! A flyer with nowhere to go, who wanders well clear of the walls of its box.

use crowdsim_scene::Mode;
use crowdsim_simd::*;

use super::{Kernel, Packed, is_under_way};
use crate::behaviour::steering::blend::{AIR_SWERVE, BOX_MARGIN, BOX_SHARE, WANDER_CLIMB, wander_drift};
use crate::model::Model;
use crate::model::group::GroupParams;
use crate::state::State;

pub struct Wandering<'a> {
    model: &'a Model,
    state: &'a State,
    params: &'a GroupParams,
}

impl<'a> Wandering<'a> {
    pub fn new(model: &'a Model, state: &'a State, params: &'a GroupParams) -> Option<Self> {
        let wanders = params.roams && !params.reacts && params.weights.wander > 0.0;
        (wanders && !model.has_flight_obstacles).then_some(Self { model, state, params })
    }
}

impl Kernel<10> for Wandering<'_> {
    #[inline(always)]
    fn gather(&self, id: usize) -> Option<[f32; 10]> {
        let Self { model, state, params } = *self;
        if !is_under_way(model, state, id) || state.agents.mode[id] != Mode::own(params.kind) {
            return None;
        }
        let (body, at, velocity) = (&model.bodies[id], state.agents.position[id], state.agents.velocity[id]);
        let drift = wander_drift(model, body, state.step);
        Some([
            at.x,
            at.y,
            at.z,
            velocity.x,
            velocity.y,
            velocity.z,
            drift.x,
            drift.y,
            body.speed,
            body.max_speed,
        ])
    }

    #[inline(always)]
    fn intents<S: Simd>(
        &self,
        [x, y, z, vx, vy, vz, swerve, climb, speed, max_speed]: [F<S>; 10],
    ) -> Packed<S> {
        let (model, params, simd) = (self.model, self.params, x.simd);
        let (velocity, course, weights) = (V3 { x: vx, y: vy, z: vz }, V2 { x: vx, z: vz }, &params.weights);
        let ahead = course * course.dot(course).sqrt().recip();
        let way = V3 {
            y: climb * WANDER_CLIMB,
            ..(ahead + ahead.right() * swerve * splat(simd, AIR_SWERVE)).level()
        };
        // The way is never backwards nor steep, so the flyer need not be asked to turn instead.
        let sum = V3::zero(simd) + way * way.dot(way).sqrt().recip() * speed * splat(simd, weights.wander);
        let pull = weights.wander.max(1e-9);
        let change = (V3 { x: sum.x / pull, y: sum.y / pull, z: sum.z / pull } - velocity)
            * splat(simd, weights.wander);

        let mut holds = course.dot(course).gt(1e-6) & speed.gt(1e-3);
        if let Some(container) = &params.container {
            let turn = (speed * speed / params.agility.at_in_lanes(speed))
                .max(speed / params.turn_rate)
                .max(params.spacing);
            let soon = V3 { x, y, z } + velocity * (turn / speed) - V3::splat(simd, container.centre);
            for (axis, from_centre) in [soon.x, soon.y, soon.z].into_iter().enumerate() {
                let margin = (turn * BOX_MARGIN[axis]).min(container.half[axis] * BOX_SHARE).max(1e-3);
                holds = holds & from_centre.abs().le(-margin + container.half[axis]);
            }
        }
        let held = model.steps_between_searches(false) as f32 * model.dt;
        let flocking = [weights.separation, weights.cohesion, weights.alignment, weights.wander];
        Packed {
            halves: [
                [change.x, change.y, change.z, max_speed],
                [
                    splat(simd, flocking[0]),
                    splat(simd, flocking[1]),
                    splat(simd, flocking[2]),
                    splat(simd, flocking[3]),
                ],
            ],
            lasts: speed.gt(weights.wander * params.max_force * held),
            holds,
        }
    }
}
