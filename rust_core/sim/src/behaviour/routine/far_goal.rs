//! A walker who heads for a goal that is still far off, and for nothing else.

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

impl Kernel<7> for FarGoal<'_> {
    #[inline(always)]
    fn gather(&self, id: usize) -> Option<[f32; 7]> {
        let Self { model, state, params } = *self;
        let (body, position, routes) = (&model.bodies[id], state.agents.position[id], &state.routes);
        let is_routine = is_under_way(model, state, id)
            && state.agents.mode[id] == Mode::WALK
            && state.journeys[id].stage == Stage::ToGoal
            && body.walking_group.size == 1;
        if !is_routine {
            return None;
        }
        let to_goal = if route::has_route(model, id) {
            route::to_goal(model, routes, id, position)?
        } else {
            model.goal(id)? - position
        };
        let slot = route::arrival_slot(model, routes, id);
        let bend = route::to_corner(routes, id, position).unwrap_or(f32::MAX);
        let walks_out = f32::from(route::leaves(params, routes, id) && params.exit_rate.is_none());
        Some([
            to_goal.x + slot.x,
            to_goal.z + slot.y,
            bend,
            walks_out,
            body.speed,
            body.max_speed,
            body.radius,
        ])
    }

    #[inline(always)]
    fn intents<S: Simd>(&self, [x, z, bend, walks_out, speed, max_speed, radius]: [F<S>; 7]) -> Packed<S> {
        let (model, params, simd) = (self.model, self.params, x.simd);
        let (offset, zero, weight) = (V2 { x, z }, splat(simd, 0.0), params.weights.goal);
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
            lasts: bend.ge(speed * model.dt * model.steps_between_intents(params) as f32 * 3.0),
            holds: offset.dot(offset).ge(near * near) & distance.gt(1.01 * SHORT_STEP),
        }
    }
}
