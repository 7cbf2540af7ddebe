//! Following a route over the navmesh to an agent's goal.

use crowdsim_geometry::Curve;
use crowdsim_scene::OnArrival;
use crowdsim_scene::math::{flat, level, right_of, yaw_of};
use crowdsim_simd::{CHUNK, Workers};
use glam::{Vec2, Vec3};

use crate::model::Model;
use crate::model::group::GroupParams;
use crate::model::routes::RouteSource;
use crate::spatial;
use crate::state::State;
use crate::state::navigation::RouteState;

/// The most seconds for which an agent with no flow field keeps a waypoint.
pub const REPLAN_SECONDS: f32 = 0.75;
/// An agent that finds all its neighbours within this many radii is in a crowd.
const CROWD_RADII: f32 = 14.0;

/// Whether the navmesh leads an agent to its goal.
#[inline(always)]
pub fn has_route(model: &Model, id: usize) -> bool {
    model.routes.of.get(id).is_some_and(|&route| route != RouteSource::Straight)
}

/// The direction of an agent's route, times the distance left along it.
#[inline(always)]
pub fn to_goal(model: &Model, routes: &[RouteState], id: usize, position: Vec3) -> Option<Vec3> {
    if has_route(model, id) {
        let (way, distance) = (routes[id].target - flat(position)).normalize_and_length();
        return Some(level(way * (distance + routes[id].beyond)));
    }
    Some(model.params_of(id).project(model.world.offset_to_goal(position, model.goal(id)?)))
}

/// The distance to the next corner of an agent's route. None if the goal is in sight.
#[inline]
pub fn to_corner(routes: &[RouteState], id: usize, position: Vec3) -> Option<f32> {
    routes.get(id).filter(|way| way.beyond > 0.0).map(|way| way.target.distance(flat(position)))
}

/// The offset from an agent's goal to its arrival slot. It is zero until the goal is in sight.
#[inline]
pub fn arrival_slot(model: &Model, routes: &[RouteState], id: usize) -> Vec2 {
    if routes.get(id).is_some_and(|way| way.beyond > 0.0) { Vec2::ZERO } else { model.arrival_slots[id] }
}

/// Whether an agent leaves the shot at the end of its route. An agent that cannot reach its goal waits instead.
#[inline]
pub fn leaves(params: &GroupParams, routes: &[RouteState], id: usize) -> bool {
    params.on_arrival == OnArrival::Leave && !routes.get(id).is_some_and(|way| way.is_partial)
}

/// Updates each agent's route from its position, except where its intent is `lasting`.
pub fn update(model: &Model, state: &mut State, lasting: &[bool], workers: &Workers) {
    let State { step, agents, routes, search_radius, .. } = state;
    workers.map(routes.chunks_mut(CHUNK).enumerate(), |(job, routes)| {
        if lasting.get(job * CHUNK..job * CHUNK + routes.len()).is_some_and(spatial::all_true) {
            return;
        }
        for (id, way) in (job * CHUNK..).zip(routes) {
            if has_route(model, id) && lasting.get(id) != Some(&true) && agents.active(id) {
                way.hint.is_in_crowd = search_radius[id] < CROWD_RADII * model.bodies[id].radius;
                way.update(model, id, agents.position[id], *step);
            }
        }
    });
}

/// Updates the route of an agent that has been put at `position`.
pub fn replan(model: &Model, state: &mut State, id: usize, position: Vec3) {
    if let Some(way) = state.routes.get_mut(id) {
        way.due = 0;
        way.update(model, id, position, state.step);
    }
}

/// Starts an agent that appears in the shot at full speed toward its goal.
pub fn set_off(model: &Model, state: &mut State, id: usize) {
    let way = to_goal(model, &state.routes, id, state.agents.position[id]);
    if let Some(way) = way.and_then(Vec3::try_normalize) {
        (state.agents.velocity[id], state.agents.angles[id].y) =
            (way * model.bodies[id].speed, yaw_of(flat(way)));
    }
}

impl RouteState {
    pub fn update(&mut self, model: &Model, id: usize, position: Vec3, step: u32) {
        let Some(nav) = &model.world.nav else { return };
        match model.routes.of[id] {
            RouteSource::Straight => {}
            RouteSource::Shared(_) if self.hint.has_line_to_goal(position) && !nav.mesh.has_costs() => {}
            RouteSource::Shared(field) => {
                let lane = model.bodies[model.walking_group(id).start].seed.named("lane").unit();
                let steer = |field: &_| nav.mesh.steer(field, position, lane, &mut self.hint);
                let heading = model.routes.with_field(nav, field, self.avoided, steer);
                self.target = flat(heading.target);
                let beyond = heading.distance - self.target.distance(flat(position));
                self.beyond = if heading.is_last { 0.0 } else { beyond.max(1e-3) };
                (self.is_partial, self.crossing) = (heading.goal.is_none(), heading.crossing);
            }
            // With the goal in sight, the agent heads straight for it, wherever keys have moved it.
            RouteSource::Own if step < self.due && self.beyond == 0.0 => {
                self.target = flat(
                    position + model.world.offset(position, model.goals[model.bodies[id].goal as usize]),
                );
            }
            RouteSource::Own if step < self.due && self.target.distance(flat(position)) > 0.6 => {}
            RouteSource::Own => {
                let (body, keep) = (&model.bodies[id], model.clock.steps_in(REPLAN_SECONDS).max(1));
                let goal = position + model.world.offset(position, model.goals[body.goal as usize]);
                let next = nav.waypoint([position, goal], body.radius, 1.0, true);
                (self.target, self.beyond) =
                    next.map_or((flat(goal), 0.0), |next| (flat(next.target), next.beyond));
                self.crossing = next.and_then(|next| next.crossing);
                // Replans sooner near a passage, since turns there depend on which agents have passed.
                let keep = if self.crossing.is_some() { model.search_every } else { keep };
                self.due = step + keep - (step + id as u32) % keep;
            }
        }
    }
}

/// The point of an agent's own lane that is `along` metres down its group's path.
#[inline]
pub fn point_in_lane(model: &Model, id: usize, path: &Curve, along: f32) -> Vec3 {
    let params = model.params_of(id);
    let half_width = params.corridor.as_ref().map_or(params.path_width / 2.0, |it| it.at(along)[1]);
    let room = if params.ids.len() > 1 { (half_width - model.bodies[id].radius).max(0.0) } else { 0.0 };
    let lane = model.bodies[model.walking_group(id).start].seed.named("lane").cube() * room;
    let side = right_of(flat(path.tangent(along)).normalize_or_zero());
    path.point(along) + level(side * lane.x).with_y(lane.y * 0.5)
}

/// Whether an agent's brain, an errand, or a leader in its own group, takes the place of its path and goal.
#[inline]
pub fn is_led(model: &Model, state: &State, id: usize) -> bool {
    let params = model.params_of(id);
    let leads = |leader: usize| leader != id && params.ids.contains(&leader) && state.agents.present[leader];
    params.has_brain && state.brains.bias(model, id).leads
        || params.leader.is_some_and(leads)
        || state.street.is_busy(id)
}
