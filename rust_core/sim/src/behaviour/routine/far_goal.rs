//! A walker who heads for a goal that is still far off, and for nothing else.

use crowdsim_scene::math::flat;
use crowdsim_scene::{Kind, Mode};
use crowdsim_simd::*;

use super::{Kernel, Packed, is_under_way};
use crate::behaviour::intent::AvoidancePolicy;
use crate::behaviour::navigation::route;
use crate::behaviour::steering::blend::SHORT_STEP;
use crate::model::Model;
use crate::model::group::GroupParams;
use crate::state::State;
use crate::state::journey::Stage;

pub struct FarGoal<'a> {
    model: &'a Model,
    state: &'a State,
    params: &'a GroupParams,
}

impl<'a> FarGoal<'a> {
    pub fn new(model: &'a Model, state: &'a State, params: &'a GroupParams) -> Option<Self> {
        (params.kind == Kind::Walker && !params.blends && params.face.is_none()).then_some(Self {
            model,
            state,
            params,
        })
    }
}

impl Kernel<9> for FarGoal<'_> {
    #[inline(always)]
    fn gather(&self, id: usize) -> Option<[f32; 9]> {
        let Self { model, state, params } = *self;
        let (body, position, routes) = (&model.bodies[id], state.agents.position[id], &state.routes);
        let is_routine = is_under_way(model, state, id)
            && state.agents.mode[id] == Mode::WALK
            && state.journeys[id].stage == Stage::ToGoal
            && body.walking_group.size == 1;
        if !is_routine {
            return None;
        }
        // With no route, the metres beyond the target are negative.
        let (target, beyond) = if route::has_route(model, id) {
            (routes[id].target, routes[id].beyond)
        } else {
            (flat(model.goal(id)?), -1.0)
        };
        let (to_target, slot) = (target - flat(position), route::arrival_slot(model, routes, id));
        let walks_out = f32::from(route::leaves(params, routes, id) && params.exit_rate.is_none());
        Some([
            to_target.x,
            to_target.y,
            beyond,
            slot.x,
            slot.y,
            walks_out,
            body.speed,
            body.max_speed,
            body.radius,
        ])
    }

    #[inline(always)]
    fn intents<S: Simd>(
        &self,
        [x, z, beyond, slot_x, slot_z, walks_out, speed, max_speed, radius]: [F<S>; 9],
    ) -> Packed<S> {
        let (model, params, simd) = (self.model, self.params, x.simd);
        let (target, zero, weight) = (V2 { x, z }, splat(simd, 0.0), params.weights.goal);
        let (mut to_goal, mut to_target) = (target, splat(simd, 1.0));
        if beyond.ge(0.0).any() {
            to_target = target.dot(target).sqrt();
            to_goal = (target * to_target.recip() * (to_target + beyond)).or(beyond.ge(0.0), target);
        }
        let offset = to_goal + V2 { x: slot_x, z: slot_z };
        let near = speed * (speed / params.agility.braking_in_lanes(speed) + 1.0)
            + radius * 2.0
            + params.goal_radius;
        let distance = offset.dot(offset).sqrt();
        let leaving = offset * distance.recip() * speed;
        let velocity =
            leaving.or(walks_out.gt(0.0), offset * (speed / distance).min(5.0).min(0.5 / model.dt));
        let sum = V2::zero(simd) + velocity * splat(simd, weight);
        let desired = V2 { x: sum.x / weight.max(1e-9), z: sum.z / weight.max(1e-9) };
        let top_speed = desired.dot(desired).sqrt().max(speed).min(max_speed);
        let passing = splat(simd, f32::from(AvoidancePolicy::Passing as i8));
        Packed {
            halves: [[desired.x, desired.z, top_speed, passing], [zero; 4]],
            lasts: beyond.le(0.0)
                | to_target.ge(speed * model.dt * model.steps_between_intents(params) as f32 * 3.0),
            holds: offset.dot(offset).ge(near * near) & distance.gt(1.01 * SHORT_STEP) & to_target.gt(1e-6),
        }
    }
}
