//! Armies, battalions and soldiers.
//!
//! A distant army moves as one anchor that its ranks follow. Near the enemy its battalions take over, and each releases
//! its front rank as individuals, which pair off in duels. Soldiers always walk to their targets, with the same
//! avoidance as other agents, so a change of level never makes one jump.

pub mod archery;
pub mod carrying;
pub mod cavalry;
pub mod command;
pub mod director;
pub mod duel;
pub mod duel_ground;
pub mod enemy_search;
pub mod front;
pub mod hits;
pub mod march;
pub mod modes;
pub mod morale;
pub mod pairing;
pub mod soldier;

use std::f32::consts::FRAC_PI_2;
use std::ops::Range;

use crowdsim_geometry::Ease;
use crowdsim_scene::math::{heading, level};
use crowdsim_scene::{Event, EventKind, Kind, Mode};
use crowdsim_simd::{CHUNK, Workers};
use glam::Vec3;

use super::perception::Nearby;
use crate::model::Model;
use crate::model::battle::rules::CombatParams;
use crate::model::orders::Command;
use crate::state::State;
use crate::state::agents::{AgentStates, NOBODY};
use crate::state::battle::Battle;
use crate::state::battle::army::Army;
use crate::state::battle::soldier::Duty;
use crate::state::log::Log;
use hits::{Effect, Hit};

/// Steps between the slower updates: enemy search, pairing and morale.
const THINK_EVERY: u32 = 4;
/// The share of a death that is the fall.
const FALL_SHARE: f32 = 0.6;

/// A battle, with all that a step may change.
struct BattleStep<'a> {
    model: &'a Model,
    agents: &'a mut AgentStates,
    battle: &'a mut Battle,
    log: &'a mut Log,
    /// The step that is being made.
    now: u32,
}

fn battle_step<'a>(model: &'a Model, state: &'a mut State, log: &'a mut Log) -> BattleStep<'a> {
    BattleStep { model, agents: &mut state.agents, battle: &mut state.battle, log, now: state.step + 1 }
}

/// Applies an order, by index, to its army.
pub fn command(
    model: &Model,
    state: &mut State,
    order: usize,
    (command, due): (&Command, &[(usize, u32)]),
    log: &mut Log,
) {
    if let Some(army) = state.battle.armies.iter().position(|army| army.group == model.orders[order].group) {
        if command.recalls() {
            state.ordered[state.battle.armies[army].ids.clone()].fill(false);
        }
        let Army { ids, heard_at, velocity_before_order, anchor, .. } = &mut state.battle.armies[army];
        *velocity_before_order = anchor.velocity;
        *heard_at = vec![u32::MAX; if due.is_empty() { 0 } else { ids.len() }];
        due.iter().for_each(|&(id, step)| heard_at[id - ids.start] = heard_at[id - ids.start].min(step));
        // Those behind the start of a front hear it at once.
        heard_at.iter_mut().filter(|step| **step == u32::MAX).for_each(|step| *step = 0);
        battle_step(model, state, log).command(army, order, command);
    }
}

/// Sends a group's army after its goal, which keys have moved, unless it has orders of its own.
pub fn follow_goal(model: &Model, state: &mut State, group: usize) {
    let armies = state.battle.armies.iter_mut();
    for army in
        armies.filter(|army| army.group == group && army.shape.is_some() && army.route.order.is_none())
    {
        army.route.goal = model.goal(army.ids.start);
    }
}

/// Removes an agent that is about to vanish from the ranks, if it is a soldier.
pub fn withdraw(model: &Model, state: &mut State, id: usize, log: &mut Log) {
    if model.params_of(id).kind == Kind::Soldier {
        battle_step(model, state, log).set_duty(id, Duty::Detached);
    }
}

/// Hits any ground agent, and says what came of it. Nothing does if the agent is absent, dead or lying already.
pub fn hit(model: &Model, state: &mut State, id: usize, hit: Hit, log: &mut Log) -> Option<Effect> {
    battle_step(model, state, log).hit(id, hit)
}

/// Puts a soldier in a mode, or kills any ground agent. A duel that loses a fighter ends by itself.
pub fn put_in_mode(model: &Model, state: &mut State, id: usize, mode: Mode, log: &mut Log) {
    let mut battle_step = battle_step(model, state, log);
    match mode {
        Mode::DYING | Mode::DEAD => battle_step.kill(id, NOBODY, Vec3::ZERO),
        Mode::ROUT => battle_step.rout(id),
        Mode::MARCH if !matches!(battle_step.battle.soldiers[id].duty, Duty::Detached | Duty::Routed) => {}
        _ => {
            battle_step.set_duty(id, if mode == Mode::MARCH { Duty::Free } else { Duty::Detached });
            battle_step.agents.set_mode(
                id,
                if mode == Mode::IDLE { Mode::HOLD } else { mode },
                battle_step.now,
            );
        }
    }
}

/// The decide phase for soldiers.
pub fn decide(model: &Model, state: &mut State, nearby: Nearby, workers: &Workers, log: &mut Log) {
    let thinks = state.step.is_multiple_of(THINK_EVERY);
    let mut battle_step = battle_step(model, state, log);
    let armies = 0..battle_step.battle.armies.len();
    if thinks && !armies.is_empty() {
        let enemies = battle_step.find_enemies(workers);
        battle_step.direct();
        battle_step.find_arrow_victims(&enemies);
        for army in armies.clone() {
            battle_step.update_morale(army, nearby);
            if model.groups[battle_step.battle.armies[army].group].mount.is_some() {
                battle_step.update_cavalry(army, &enemies);
            } else {
                battle_step.update_formation(army, workers);
                battle_step.brace(army, &enemies);
            }
            battle_step.shoot_at_will(army);
        }
        battle_step.pair_off(&enemies, workers);
        battle_step.make_room(nearby, workers);
        battle_step.find_detours(workers);
        armies.clone().for_each(|army| battle_step.update_modes(army, workers));
    }
    battle_step.direct_wins();
    battle_step.update_arrows();
    let mut duels = std::mem::take(&mut battle_step.battle.duels);
    duels.retain_mut(|duel| battle_step.fight(duel));
    battle_step.battle.duels = duels;
    battle_step.ride();
    battle_step.update_falls();
    armies.for_each(|army| battle_step.advance(army));
}

impl<'a> BattleStep<'a> {
    fn combat(&self, id: usize) -> &'a CombatParams {
        &self.model.rules.combat[usize::from(self.model.bodies[id].group)]
    }

    /// The step that is some seconds from now.
    fn after(&self, seconds: f32) -> u32 {
        self.now + self.model.clock.steps_in(seconds)
    }

    fn log_event(&mut self, kind: EventKind, place: Vec3, agent: usize, other: i32) {
        self.log.events.push(Event {
            step: self.now,
            kind,
            place: self.model.world.global(place),
            agent: agent as u32,
            other,
        });
    }

    /// Changes a soldier's duty to one outside the ranks, which close the gap.
    fn set_duty(&mut self, id: usize, duty: Duty) {
        let Battle { soldiers, armies, .. } = self.battle;
        let soldier = soldiers[id];
        if soldier.duty.in_ranks() {
            armies[usize::from(soldier.army)].battalions[soldier.battalion as usize].remove(
                id,
                self.model.params_of(id).spacing,
                soldiers,
            );
        }
        (soldiers[id].duty, soldiers[id].detour, self.agents.angles[id].x) = (duty, None, 0.0);
    }

    fn may_die(&self, id: usize) -> bool {
        let params = self.model.params_of(id);
        !self.combat(id).survives
            && (params.kind != Kind::Soldier || self.battle.director.may_lose(params.team))
    }

    /// Starts an agent's death. `push` is added to its velocity.
    fn kill(&mut self, id: usize, by: i32, push: Vec3) {
        let (params, position) = (self.model.params_of(id), self.agents.position[id]);
        if params.kind == Kind::Soldier {
            self.set_duty(id, Duty::Fallen);
            self.battle.armies[usize::from(self.battle.soldiers[id].army)].dead += 1;
            self.battle.director.count_death(params.team);
        }
        // The agent twists as it falls on its back, and lies along the slope.
        let (body, upright) = (&self.model.bodies[id], self.agents.angles[id]);
        let twist = (0.5 * FALL_SHARE * self.model.death(id) * params.turn_rate).min(1.2)
            * body.seed.named("twist").signed();
        let (yaw, length) = (upright.y + twist, 5.0 * body.radius);
        let head = self.model.world.stand(position - level(heading(yaw) * length));
        let slope = libm::atanf(head.map_or(0.0, |head| (head.y - position.y) / length).clamp(-1.0, 1.0));
        self.battle.falling.push((id as u32, [upright, Vec3::new(slope - FRAC_PI_2, yaw, 0.0)]));
        self.throw(id, by, push, Mode::DYING);
        self.log_event(EventKind::Death, position, id, by);
    }

    fn update_falls(&mut self) {
        let (agents, now, model) = (&mut *self.agents, self.now, self.model);
        self.battle.falling.retain(|&(id, [upright, lying])| {
            let (id, gone) = (id as usize, now - agents.since[id as usize]);
            let steps = model.clock.steps_in(model.death(id));
            agents.angles[id] = upright
                .lerp(lying, Ease::Accelerate.at((gone as f32 / (FALL_SHARE * steps as f32)).min(1.0)));
            if gone >= steps {
                agents.set_mode(id, Mode::DEAD, now);
                agents.target[id] = NOBODY;
            }
            gone < steps
        });
    }
}

/// Those of `ids` that pass a test, in order. Few of a large army do, so all the threads look.
fn ids_where(ids: Range<usize>, workers: &Workers, test: impl Fn(usize) -> bool + Sync) -> Vec<usize> {
    workers.map(runs_of(ids), |run| Vec::from_iter(run.filter(|&id| test(id)))).concat()
}

/// Ids in jobs, for work that takes little time for each.
fn runs_of(ids: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    ids.clone().step_by(4 * CHUNK).map(move |first| first..ids.end.min(first + 4 * CHUNK))
}
