//! The phases of a step, in order: direct, perceive, decide, steer, avoid and move.
//!
//! Each reads what earlier phases wrote. Its parallel passes write only an agent's own entry, and the rest runs in a
//! fixed order, so threads cannot change the result.

use crowdsim_scene::Kind;
use crowdsim_scene::math::level;
use crowdsim_simd::Workers;

use crate::behaviour::battle::carrying;
use crate::behaviour::intent::{GroundIntents, Intent, IntentOverride, Intents};
use crate::behaviour::navigation::{arrival, dead_ends, detours, gates, jams, make_way, passages, route};
use crate::behaviour::perception::{Nearby, targets};
use crate::behaviour::steering::gathering;
use crate::behaviour::{
    arbitration, battle, blasts, brains, orders, recovery, run_over, spectators, state_machine, street,
};
use crate::model::Model;
use crate::motion::air::{AirAgents, depenetration::Depenetration};
use crate::motion::ground::GroundAgents;
use crate::motion::{ballistic, collision, integrate, kinematic, muscles, riding, root_motion};
use crate::state::State;
use crate::state::log::Log;

/// What phases hand to each other. None of it is state: a step with a neighbour search rebuilds it all.
pub struct Scratch {
    pub ground: GroundAgents,
    pub air: AirAgents,
    pub intents: Intents,
    depenetration: Depenetration,
    /// The agents that wait their turn or step aside until the next search.
    overrides: Vec<IntentOverride>,
}

impl Scratch {
    pub fn new(model: &Model) -> Self {
        let (intents, depenetration) = (Intents::new(model), Depenetration::default());
        Self {
            ground: GroundAgents::new(model),
            air: AirAgents::new(model),
            intents,
            depenetration,
            overrides: Vec::new(),
        }
    }

    /// Gives the orders of this step, and follows keyed goals.
    pub fn direct(model: &Model, state: &mut State, log: &mut Log) {
        muscles::recall_courses(state);
        orders::follow_goals(model, state);
        orders::give_orders(model, state, log);
    }

    /// Finds neighbours, targets and threats every few steps, and updates each agent's route.
    pub fn perceive(&mut self, model: &Model, state: &mut State, workers: &Workers, log: &mut Log) {
        let searches = |walks| state.step.is_multiple_of(model.steps_between_searches(walks));
        let (on_ground, in_air) = (searches(true), searches(false));
        carrying::choose(model, state, workers);
        if on_ground {
            gates::let_in(model, state);
            self.ground.search(model, state, workers);
            targets::pick_targets(model, state, workers);
            detours::update(model, state, workers);
        }
        if in_air {
            self.air.search(model, state, workers);
            dead_ends::update(model, state, workers, log);
        }
        for (group, params) in model.groups.iter().enumerate() {
            if state.step.is_multiple_of(model.steps_between_intents(params)) {
                // Spectators, and the soldiers of a carried army, need no intents.
                let needs_none = params.kind == Kind::Spectator || state.battle.carried(group).is_some();
                self.intents.lasting[params.ids.clone()].fill(needs_none);
            }
        }
        route::update(model, state, &self.intents.lasting, workers);
        jams::reroute(model, state);
    }

    /// Changes modes: arrivals, battles, hits, the user's modes, gathering, brains and street life.
    pub fn decide(&mut self, model: &Model, state: &mut State, workers: &Workers, log: &mut Log) {
        arrival::advance(model, state, &self.intents.lasting, workers);
        let nearby: Nearby = &|id, visit| {
            if model.params_of(id).kind.walks() {
                self.ground.neighbours.of(id).for_each(visit)
            } else {
                self.air.neighbours.of(id).for_each(visit)
            }
        };
        recovery::decide(model, state, log);
        battle::decide(model, state, nearby, workers, log);
        blasts::decide(model, state, log);
        run_over::decide(model, state, log);
        state_machine::decide(model, state, nearby, workers, log);
        spectators::decide(model, state);
        gathering::decide(model, state, nearby, workers);
        for id in brains::think(model, state, nearby, workers, log) {
            self.intents.lasting[id] = false;
        }
        street::decide(model, state, nearby, &mut self.intents.lasting);
    }

    /// Chooses each agent's intent. Agents that wait at a door or step aside then have theirs overridden.
    pub fn steer(&mut self, model: &Model, state: &mut State, workers: &Workers) {
        arbitration::choose_intents(model, state, &mut self.intents, workers);
        if state.step.is_multiple_of(model.search_every) {
            let intents =
                GroundIntents { model, packed: &self.intents.packed[0], neighbours: &self.ground.neighbours };
            self.overrides = passages::take_turns(intents, state);
            make_way::step_aside(intents, state, &mut self.overrides, workers);
        }
        for &IntentOverride { id, desired, look } in
            self.overrides.iter().filter(|it| state.agents.active(it.id) && !state.street.is_seated(it.id))
        {
            let (desired, body) = (level(desired), &model.bodies[id]);
            let top_speed = body.speed.max(desired.length()).min(body.max_speed);
            self.intents.set(model, state, id, Intent { desired, top_speed, look, ..Intent::STILL });
        }
        recovery::stagger(model, state, &mut self.intents);
        recovery::scatter(model, state, &mut self.intents);
    }

    /// Turns each intent into a velocity that avoids the neighbours and is within the body's limits.
    pub fn avoid(&mut self, model: &Model, state: &State, workers: &Workers) {
        self.ground.avoid(model, state, &self.intents, workers);
        riding::steer(model, state, &self.intents, &mut self.ground, workers);
        self.air.flock(model, state, &self.intents, workers);
    }

    /// Moves every agent, and then resolves collisions.
    pub fn advance(&mut self, model: &Model, state: &mut State, workers: &Workers) {
        let starts = collision::starts(model, state);
        let placements =
            [kinematic::placements(model, state), root_motion::placements(model, state)].concat();
        let thrown =
            ballistic::advance(model, state, &|id, visit| self.ground.neighbours.of(id).for_each(visit));
        integrate::move_agents(model, state, &self.ground, &self.air, workers);
        muscles::swim(model, state, workers);
        for (id, placement) in placements {
            [state.agents.position[id], state.agents.velocity[id], state.agents.angles[id]] = placement;
        }
        ballistic::place(model, state, &thrown);
        // A flyer near a solid checks for it on every step, so its intent never lasts.
        let last_velocity = |id: usize| (!self.intents.lasting[id]).then(|| self.air.last_velocity(id));
        collision::deflect_flyers(model, state, last_velocity, workers);
        let at_risk = self.air.at_risk(&state.agents.present, workers);
        self.depenetration.separate(model, &mut state.agents, &at_risk, workers);
        if let Some(starts) = starts {
            collision::resolve(model, state, &starts, workers);
        }
    }

    /// The neighbours of a ground agent. A flyer has none.
    pub fn ground_neighbours(&self, model: &Model, id: usize) -> impl Iterator<Item = usize> {
        model.params_of(id).kind.walks().then(|| self.ground.neighbours.of(id)).into_iter().flatten()
    }
}
