//! An agent's desired velocity, as a weighted blend of steering behaviours (Reynolds, 1999).

use crowdsim_scene::math::{flat, heading, level, right_of};
use crowdsim_scene::{Kind, Weights};
use glam::{Vec2, Vec3};

use crate::behaviour::intent::Intent;
use crate::behaviour::navigation::route::{is_led, point_in_lane};
use crate::behaviour::navigation::{dead_ends, route};
use crate::model::Model;
use crate::model::body::Body;
use crate::model::group::{BoxContainer, GroupParams};
use crate::state::State;
use crate::state::brains::SteeringBias;
use crate::state::journey::Stage;
use crate::state::navigation::Followed;

/// Metres from its place within which a walker steps there without turning.
pub const SHORT_STEP: f32 = 0.5;
/// Metres from the centre of its walking group beyond which an agent stops keeping abreast.
const SEPARATED: f32 = 2.5;
/// The tangents of a wandering flyer's widest swerve and steepest climb.
pub const AIR_SWERVE: f32 = 0.8;
pub const WANDER_CLIMB: f32 = 0.4;
/// An agent turns away from a wall of its box at this many turning radii, or this share of the way to the middle.
pub const BOX_MARGIN: Vec3 = Vec3::new(4.0, 2.0, 4.0);
pub const BOX_SHARE: f32 = 0.6;

/// Where a wandering agent's aim has drifted to, from -1 to 1 on each axis.
#[inline(always)]
pub fn wander_drift(model: &Model, body: &Body, step: u32) -> Vec3 {
    body.seed.drift(step as f32 * model.dt * 0.5)
}

/// The velocity that comes to rest at `offset`, going no faster than `speed`.
#[inline]
fn arrive(params: &GroupParams, offset: Vec3, speed: f32, dt: f32) -> Vec3 {
    let (distance, braking) = (offset.length(), params.braking(speed));
    // Most agents are far from the goal, and can skip the second square root.
    let speed =
        if speed * speed < braking * distance { speed } else { speed.min((2.0 * braking * distance).sqrt()) };
    offset * (speed / distance.max(1e-6)).min(5.0).min(0.5 / dt)
}

/// The blend of an agent's behaviours by these weights.
#[inline]
pub fn blend(model: &Model, state: &State, id: usize, weights: &Weights) -> Intent {
    let (body, params) = (&model.bodies[id], model.params_of(id));
    let (position, velocity) = (state.agents.position[id], state.agents.velocity[id]);
    let mut agent = Steering {
        model,
        state,
        id,
        body,
        params,
        position,
        velocity,
        sum: Vec3::ZERO,
        pull: 0.0,
        is_volatile: params.keyed,
        short_step: None,
    };
    let bias = if params.has_brain { state.brains.bias(model, id) } else { &SteeringBias::NONE };
    if bias.weight > 0.0 {
        agent.add(bias.sum / bias.weight, bias.weight);
    }
    if !is_led(model, state, id) {
        match state.journeys[id].stage {
            Stage::OnPath => agent.follow_path(weights.path),
            Stage::ToGoal | Stage::Returning => agent.seek_goal(weights.goal),
            Stage::Arrived => {}
        }
    }
    if params.blends || weights.wander > 0.0 {
        agent.wander(weights.wander);
        agent.gather();
        if params.reacts {
            agent.is_volatile = true;
            agent.follow_leader(weights.leader);
            agent.pursue(weights.pursue);
            agent.escape(weights);
        }
        params.container.inspect(|container| agent.stay_inside(container));
    }
    let desired = agent.sum / agent.pull.max(1e-9);
    let top_speed = if params.kind.walks() {
        desired.length().max(body.speed).min(body.max_speed)
    } else {
        body.max_speed
    };
    let keeps_facing = agent.short_step == Some(agent.pull);
    Intent {
        desired,
        top_speed,
        look: if keeps_facing { heading(state.agents.angles[id].y) } else { Vec2::ZERO },
        pull: agent.pull,
        flocking: [
            weights.separation,
            weights.cohesion * bias.flocking[0],
            weights.alignment * bias.flocking[1],
        ],
        lasts: agent.lasts(),
        ..Intent::STILL
    }
}

/// One agent, and the weighted sum of the velocities that its behaviours have asked for.
struct Steering<'a> {
    model: &'a Model,
    state: &'a State,
    id: usize,
    body: &'a Body,
    params: &'a GroupParams,
    position: Vec3,
    velocity: Vec3,
    sum: Vec3,
    pull: f32,
    /// Whether the desired velocity may change quickly, so that the intent cannot be kept.
    is_volatile: bool,
    /// The weight of the goal, if it is only a short step away.
    short_step: Option<f32>,
}

impl Steering<'_> {
    #[inline(always)]
    fn add(&mut self, velocity: Vec3, weight: f32) {
        let velocity = if self.params.kind.walks() { velocity } else { self.turning(velocity) };
        self.sum += velocity * weight;
        self.pull += weight;
    }

    /// Whether the intent can be kept for some steps. A flyer holds its steering force, so hard steering would
    /// overshoot.
    fn lasts(&self) -> bool {
        let held = self.model.steps_between_searches(false) as f32 * self.model.dt;
        let gentle = self.params.kind.walks() || self.pull * self.params.max_force * held < self.body.speed;
        gentle && !self.is_volatile && self.params.kind != Kind::Soldier
    }

    /// A flyer asked to go backwards or straight up would only brake: it is asked to turn, or to spiral, instead.
    #[inline(always)]
    fn turning(&self, wanted: Vec3) -> Vec3 {
        let (ahead, across) = (flat(self.velocity), flat(wanted));
        let steep = wanted.y * wanted.y > across.length_squared();
        if ahead.dot(across) >= 0.0 && !steep { wanted } else { Self::turned(wanted, self.forward(), steep) }
    }

    fn turned(wanted: Vec3, ahead: Vec2, steep: bool) -> Vec3 {
        let across = flat(wanted);
        let side = right_of(ahead) * if ahead.perp_dot(across) >= 0.0 { 1.0 } else { -1.0 };
        let way = if ahead.dot(across) < 0.0 { side } else { across.normalize_or(ahead) };
        let way = if steep { (way + ahead).normalize_or(ahead) } else { way };
        level(way * across.length().max(wanted.y.abs())).with_y(wanted.y).clamp_length_max(wanted.length())
    }

    #[inline]
    fn forward(&self) -> Vec2 {
        flat(self.velocity).try_normalize().unwrap_or_else(|| heading(self.state.agents.angles[self.id].y))
    }

    fn offset_to(&self, point: Vec3) -> Vec3 {
        self.params.project(self.model.world.offset(self.position, point))
    }

    #[inline]
    fn seek_goal(&mut self, weight: f32) {
        let (model, routes) = (self.model, &self.state.routes);
        let Some(offset) = route::to_goal(model, routes, self.id, self.position) else { return };
        let offset = dead_ends::toward(model, self.state, self.id).unwrap_or(offset)
            + level(route::arrival_slot(model, routes, self.id));
        let held = self.body.speed * model.dt * model.steps_between_intents(self.params) as f32;
        self.is_volatile |=
            route::to_corner(routes, self.id, self.position).is_some_and(|bend| bend < 3.0 * held);
        let near = self.body.speed * (1.0 + self.body.speed / self.params.braking(self.body.speed))
            + 2.0 * self.body.radius
            + self.params.goal_radius;
        self.is_volatile |= offset.length_squared() < near * near;
        let walks_out = route::leaves(self.params, routes, self.id) && self.params.exit_rate.is_none();
        let velocity = if walks_out || self.params.kind == Kind::Bird {
            offset.normalize_or_zero() * self.body.speed
        } else {
            arrive(self.params, offset, self.body.speed, self.model.dt)
        };
        let settles = self.params.kind == Kind::Walker && !walks_out && self.params.moving_goal.is_none();
        if settles && offset.length_squared() < SHORT_STEP * SHORT_STEP {
            self.short_step = Some(weight);
        }
        self.add(self.in_walking_group(velocity, offset.length()), weight);
    }

    /// A velocity, changed so as to keep abreast of the agent's walking group while `left` metres are to go.
    #[inline]
    fn in_walking_group(&self, velocity: Vec3, left: f32) -> Vec3 {
        let (members, agents) = (self.model.walking_group(self.id), &self.state.agents);
        let walks_along = |other: usize| agents.active(other) && agents.mode[other] == agents.mode[self.id];
        if members.len() == 1 || !members.clone().all(walks_along) {
            return velocity;
        }
        let (ahead, speed) = (flat(velocity).normalize_or_zero(), self.body.speed);
        let offsets = members.clone().map(|other| flat(self.offset_to(agents.position[other])));
        // Each member keeps the side that it is on, so that no two need cross.
        let rank = offsets.clone().filter(|offset| offset.dot(right_of(ahead)) < 0.0).count();
        let (middle, place) =
            (offsets.sum::<Vec2>() / members.len() as f32, self.model.place_in_walking_group(self.id, rank));
        let along = (middle.dot(ahead) + place.y).clamp(-0.4 * speed, 0.25 * speed);
        let aside = (1.5 * (middle.dot(right_of(ahead)) + place.x)).clamp(-0.3 * speed, 0.3 * speed);
        // A separated walking group only matches its pace.
        let aside = if middle.length() < SEPARATED { aside } else { 0.0 };
        velocity + level(ahead * along + right_of(ahead) * aside) * (left - 1.0).clamp(0.0, 1.0)
    }

    /// The direction of the detour to a target, times its length. None if the agent can go straight.
    #[inline]
    fn detour(&self, lead: Followed) -> Option<Vec3> {
        self.state.detours.get(self.id)?.toward(self.model, lead, self.position)
    }

    /// Heads for a point further along, in the agent's own lane of the path.
    fn follow_path(&mut self, weight: f32) {
        let Some(path) = &self.params.path else { return };
        self.is_volatile = true;
        let along = self.state.journeys[self.id].along + self.params.path_look_ahead(self.body.speed);
        let straight = || self.offset_to(point_in_lane(self.model, self.id, path, along));
        let velocity =
            self.detour(Followed::Path).unwrap_or_else(straight).normalize_or_zero() * self.body.speed;
        self.add(self.in_walking_group(velocity, f32::MAX), weight);
    }

    /// Adds the velocity that the agent last chose for gathering.
    fn gather(&mut self) {
        if let Some(gathering) = &self.params.gathering {
            self.is_volatile = true;
            self.add(self.state.gather_velocities[self.id], gathering.weight);
        }
    }

    /// Heads for a point that drifts about a circle ahead.
    #[inline(always)]
    fn wander(&mut self, weight: f32) {
        if weight > 0.0 {
            let drift = wander_drift(self.model, self.body, self.state.step);
            let ahead = self.forward();
            // A ground agent takes up a new heading at once, so needs less of a swerve.
            let swerve = if self.params.kind.walks() { 0.25 } else { AIR_SWERVE };
            let way = self
                .params
                .project(level(ahead + right_of(ahead) * drift.x * swerve).with_y(drift.y * WANDER_CLIMB));
            self.add(way.normalize_or_zero() * self.body.speed, weight);
        }
    }

    /// Keeps pace some way behind the leader, and steps out of its way.
    fn follow_leader(&mut self, weight: f32) {
        let agents = &self.state.agents;
        let Some(leader) = self.params.leader.filter(|&leader| leader != self.id && agents.active(leader))
        else {
            return;
        };
        let (spacing, ahead) = (self.params.spacing, heading(agents.angles[leader].y));
        let to_leader = self.offset_to(agents.position[leader]);
        // Followers share a patch that is big enough for them all.
        let patch = spacing * 0.6 * (self.params.ids.len() as f32 - 1.0).sqrt();
        let offset = to_leader - level(ahead) * (spacing + self.model.bodies[leader].radius + patch);
        let gap = offset.normalize_or_zero() * (offset.length() - patch).max(0.0);
        let mut velocity =
            self.params.project(agents.velocity[leader]) + arrive(self.params, gap, self.body.max_speed, 0.5);
        let (in_front, aside) = (-flat(to_leader).dot(ahead), -flat(to_leader).dot(right_of(ahead)));
        if (0.0..2.0 * agents.velocity[leader].length()).contains(&in_front) && aside.abs() < spacing {
            velocity = level(right_of(ahead) * self.body.speed.copysign(aside));
        }
        if let Some(way) = self.detour(Followed::Leader) {
            let (way, distance) = way.normalize_and_length();
            let catching_up = arrive(
                self.params,
                way * (distance - spacing - 2.0 * patch).max(0.0),
                self.body.max_speed,
                0.5,
            );
            // A follower that is cut off keeps coming, even if the leader stands.
            velocity = way * agents.velocity[leader].length().max(0.5 * self.body.speed) + catching_up;
        }
        self.add(velocity.clamp_length_max(self.body.max_speed), weight);
    }

    /// The offset to where another agent will be when this one could get there, predicting at most 2 s ahead.
    fn intercept(&self, other: i32) -> Option<Vec3> {
        let other = usize::try_from(other).ok().filter(|&other| self.state.agents.active(other))?;
        let offset = self.offset_to(self.state.agents.position[other]);
        let theirs = self.params.project(self.state.agents.velocity[other]);
        // Never predict so far that an approaching agent seems to have passed.
        let time = (offset.length() / (self.body.max_speed + theirs.length()).max(1e-3)).min(2.0);
        Some(offset + theirs * time)
    }

    fn pursue(&mut self, weight: f32) {
        if let Some(offset) =
            self.params.pursue.and_then(|_| self.intercept(self.state.agents.target[self.id]))
        {
            let way = self.detour(Followed::Target).unwrap_or(offset);
            self.add(way.normalize_or_zero() * self.body.max_speed, weight);
        }
    }

    /// Flees a place and evades a threat, the harder the nearer they are.
    fn escape(&mut self, weights: &Weights) {
        let place = self.params.flee.map(|place| self.offset_to(place));
        for (offset, weight) in
            [(place, weights.flee), (self.intercept(self.state.journeys[self.id].threat), weights.evade)]
        {
            let Some(offset) = offset else { continue };
            let alarm = 1.0 - offset.length() / self.params.alarm_distance;
            if alarm > 0.0 {
                let away = (-offset).normalize_or(level(self.forward()));
                self.add(away * self.body.max_speed * (4.0 * alarm).min(1.0), weight * alarm);
            }
        }
    }

    /// Turns away from the walls of the box, early enough to miss them.
    #[inline(always)]
    fn stay_inside(&mut self, container: &BoxContainer) {
        let turn = self.params.turning_radius(self.body.speed).max(self.params.spacing);
        let margin = (container.half * BOX_SHARE).min(BOX_MARGIN * turn).max(Vec3::splat(1e-3));
        let from_centre =
            self.position + self.velocity * (turn / self.body.speed.max(1e-3)) - container.centre;
        if self.params.project(from_centre).abs().cmple(container.half - margin).all() {
            return;
        }
        self.is_volatile = true;
        let depth =
            self.params.project(((from_centre.abs() - container.half) / margin + 1.0).max(Vec3::ZERO));
        let urgency = depth.length();
        if urgency > 0.0 {
            let inward = -depth.copysign(from_centre) / urgency;
            // Bend the present course, as a wall would, and only in the end head straight in.
            let way = (level(self.forward()) + inward * (0.5 + 1.5 * urgency)).normalize_or(inward);
            self.add(way * self.body.speed, (3.0 * urgency * urgency).min(20.0));
        }
    }
}
