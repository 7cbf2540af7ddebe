//! Progress along a path, and arrival at a goal.

use crowdsim_scene::math::flat;
use crowdsim_scene::{Kind, Mode, OnArrival};
use crowdsim_simd::{CHUNK, Workers};
use glam::{Vec2, Vec3};

use super::{gates, route};
use crate::model::Model;
use crate::model::body::Body;
use crate::model::group::GroupParams;
use crate::spatial;
use crate::state::State;
use crate::state::journey::{Journey, Stage};

/// Metres from its arrival slot at which an agent has arrived.
const ARRIVAL_TOLERANCE: f32 = 0.03;
/// Metres by which an agent must come nearer its slot for that to count as progress.
const GAIN: f32 = 0.05;
/// Metres that an arrived agent can be pushed before walking back. In a crowd it is more.
const DISLODGED: f32 = 0.15;
/// Seconds without progress after which an agent within the crowd at its goal counts as arrived.
const PATIENCE: f32 = 1.5;
/// The same for an agent that is only near that crowd.
const LONG_PATIENCE: f32 = 10.0;

fn has_journeys(params: &GroupParams) -> bool {
    !params.in_ranks && params.kind != Kind::Spectator && (!params.roams || params.keyed)
}

/// Moves every journey on, except where the agent's intent is `lasting`.
pub fn advance(model: &Model, state: &mut State, lasting: &[bool], workers: &Workers) {
    let State { step, agents, journeys, routes, .. } = state;
    let jobs = journeys
        .chunks_mut(CHUNK)
        .zip(agents.present.chunks_mut(CHUNK))
        .zip(agents.mode.chunks_mut(CHUNK).zip(agents.since.chunks_mut(CHUNK)));
    let waiting = workers.map(jobs.enumerate(), |(job, ((journeys, present), (modes, since)))| {
        let mut waiting = Vec::new();
        if spatial::all_true(&lasting[job * CHUNK..][..journeys.len()]) {
            return waiting;
        }
        let groups = model.groups_among(job * CHUNK..job * CHUNK + journeys.len());
        for (params, ids) in groups.filter(|(params, _)| has_journeys(params)) {
            let goes_straight = params.kind == Kind::Walker
                && params.on_arrival != OnArrival::Leave
                && model.world.wrap.is_none()
                && routes.is_empty();
            for id in ids.filter(|&id| !lasting[id]) {
                let (index, body, position) = (id - job * CHUNK, &model.bodies[id], agents.position[id]);
                let journey = &mut journeys[index];
                if !present[index] || modes[index].is_prone() || *step < body.start {
                    continue;
                }
                if goes_straight && modes[index] == Mode::WALK && journey.goes_on(model, id, position, *step)
                {
                    continue;
                }
                if journey.stage == Stage::OnPath {
                    journey.follow_path(params, body, position, model.dt);
                }
                let goal =
                    route::to_goal(model, routes, id, position).filter(|_| journey.stage != Stage::OnPath);
                if let Some(offset) = goal {
                    let distance = offset.length();
                    if route::leaves(params, routes, id) {
                        let turning =
                            if params.kind.walks() { 0.0 } else { params.turning_radius(body.speed) };
                        let reach = (2.0 * body.radius)
                            .max(body.speed * model.dt)
                            .max(turning)
                            .max(params.goal_radius);
                        if params.exit_rate.is_none() {
                            present[index] = distance > reach;
                        } else if distance <= reach {
                            waiting.push((distance, id));
                        }
                    } else if journey.stage == Stage::Arrived {
                        if distance
                            > journey.nearest + DISLODGED + 0.05 * model.arrival_radii[body.goal as usize]
                        {
                            (journey.stage, journey.nearest) = (Stage::Returning, f32::MAX);
                        }
                    } else if params.kind.walks()
                        && journey.has_arrived(
                            model,
                            id,
                            flat(offset),
                            route::arrival_slot(model, routes, id),
                            *step,
                        )
                    {
                        (journey.stage, journey.nearest) = (Stage::Arrived, distance);
                    }
                }
                if params.kind == Kind::Walker && matches!(modes[index], Mode::IDLE | Mode::WALK) {
                    let going = goal.is_some() && journey.stage != Stage::Arrived;
                    let mode = if going || agents.velocity[id].length_squared() > 0.3 * 0.3 {
                        Mode::WALK
                    } else {
                        Mode::IDLE
                    };
                    if mode != modes[index] {
                        (modes[index], since[index]) = (mode, *step + 1);
                    }
                }
            }
        }
        waiting
    });
    gates::let_out(model, state, waiting.concat());
}

impl Journey {
    /// The usual case, with no navmesh: notes that a walker has gained on a goal that it has yet to reach.
    #[inline(always)]
    fn goes_on(&mut self, model: &Model, id: usize, position: Vec3, step: u32) -> bool {
        let Some(goal) = model.goal(id).filter(|_| self.stage == Stage::ToGoal) else { return false };
        let to_slot = (flat(goal - position) + model.arrival_slots[id]).length();
        let gains = to_slot < self.nearest - GAIN && to_slot > ARRIVAL_TOLERANCE;
        if gains {
            (self.nearest, self.gained) = (to_slot, step);
        }
        gains
    }

    fn follow_path(&mut self, params: &GroupParams, body: &Body, position: Vec3, dt: f32) {
        let Some(path) = &params.path else { return };
        // Progress only moves forward, and by little, so a path may cross itself.
        let window = 2.0 * body.max_speed * dt + 0.5;
        self.along = path.nearest(params.project(position), self.along, self.along + window);
        // A mount cuts a sharp corner so widely that it would never pass it, and would circle the point ahead.
        let ahead = params.path_look_ahead(body.speed);
        if params.mount.is_some()
            && path.point(self.along + ahead).distance(params.project(position)) < 0.6 * ahead
        {
            self.along += window;
        }
        if params.path_loop {
            self.along %= path.length().max(1e-3);
        } else if self.along + ahead >= path.length() {
            self.stage = Stage::ToGoal;
        }
    }

    /// Whether an agent is at its arrival slot, or as near as it will get. `offset` leads to the goal, and `slot`
    /// from there.
    #[inline]
    fn has_arrived(&mut self, model: &Model, id: usize, offset: Vec2, slot: Vec2, step: u32) -> bool {
        let (body, to_slot) = (&model.bodies[id], (offset + slot).length());
        if to_slot < self.nearest - GAIN {
            (self.nearest, self.gained) = (to_slot, step);
        }
        let stalled = (step - self.gained) as f32 * model.dt;
        let within = |scale: f32, radii: f32| {
            offset.length() <= scale * model.arrival_radii[body.goal as usize] + radii * body.radius
        };
        to_slot <= ARRIVAL_TOLERANCE
            || (stalled > PATIENCE && within(1.0, 0.4))
            || (stalled > LONG_PATIENCE && within(2.0, 4.0))
    }
}
