//! The mode machine that every kind of agent shares: the user's modes, and orders that put agents in a mode.

use crate::battle::{self, Nearby};
use crate::event::Log;
use crate::expression::Expression;
use crate::plan::{Plan, Weights};
use crate::scene::{FromValue, UserMode};
use crate::state::State;
use crate::workers::CHUNK;
use crate::{Cast, Clock, Kind, Mode, Workers};

/// What a condition can ask about an agent.
pub const FACTS: &[&str] = &[
    "enemy_distance",
    "time",
    "frame",
    "mode_time",
    "speed",
    "x",
    "y",
    "z",
    "goal_distance",
    "neighbours",
    "losses",
    "morale",
    "index",
    "random",
];
/// The distance to an enemy or a goal that there is not.
const NO_DISTANCE: f32 = 1e9;
/// Metres within which others count as `neighbours`.
const NEAR: f32 = 2.0;
/// Steps between looks at the conditions.
const LOOK_EVERY: u32 = 4;

/// One of the user's modes, ready to run.
pub struct ModeRule {
    /// By group: whether its agents take the mode by themselves.
    open_to: Vec<bool>,
    enter: Option<Expression>,
    leave: Option<Expression>,
    steps: Option<u32>,
    weight: Option<f32>,
    pub speed: Option<f32>,
    /// In the order of [`Weights::NAMES`], where they take the place of the group's.
    weights: [Option<f32>; 10],
}

impl ModeRule {
    pub fn new(mode: &UserMode, cast: &Cast, clock: &Clock) -> Self {
        let compiled = |text: Option<String>| Expression::parse(&text?, FACTS).ok();
        let groups = mode.groups();
        Self {
            open_to: cast
                .groups
                .iter()
                .map(|group| groups.is_empty() || groups.contains(&group.name))
                .collect(),
            enter: compiled(mode.enter()),
            leave: compiled(mode.leave()),
            steps: mode.duration().map(|seconds| clock.steps_in(seconds)),
            weight: mode.weight(),
            speed: mode.speed(),
            weights: Weights::NAMES.map(|name| FromValue::from_value(mode.given(name))),
        }
    }

    /// The weights of an agent in this mode, whose group has the `usual` ones.
    pub fn weights(&self, usual: &Weights) -> Weights {
        let mut weights = *usual;
        for (weight, own) in weights.each().into_iter().zip(self.weights) {
            *weight = own.unwrap_or(*weight);
        }
        weights
    }

    /// Whether every soldier must know the nearest enemy.
    pub fn watches_enemy(&self) -> bool {
        self.enter.iter().chain(&self.leave).any(|condition| condition.uses(0))
    }
}

/// Puts an agent in a mode. One that is `ordered` outlasts the condition or the draw that would else end it.
pub fn put(plan: &Plan, state: &mut State, id: usize, mode: Mode, ordered: bool, log: &mut Log) {
    if !state.poses.active(id) {
        return;
    }
    state.ordered[id] = ordered;
    if plan.profile(id).kind == Kind::Soldier || mode.fallen() {
        battle::put_in_mode(plan, state, id, mode, log);
    } else {
        state.poses.set_mode(id, if mode == Mode::IDLE { Mode::HOLD } else { mode }, state.step + 1);
    }
}

/// Lets agents enter and leave the user's modes.
pub fn decide(plan: &Plan, state: &mut State, nearby: Nearby, workers: &Workers, log: &mut Log) {
    if plan.modes.is_empty() || !state.step.is_multiple_of(LOOK_EVERY) {
        return;
    }
    let jobs = (0..plan.bodies.len()).step_by(CHUNK).map(|first| first..plan.bodies.len().min(first + CHUNK));
    let changes = workers.map(jobs, |ids| {
        let awake = ids.filter(|&id| state.poses.active(id) && state.step >= plan.bodies[id].start);
        awake.filter_map(|id| Some((id, Mind { plan, state, nearby, id }.next_mode()?))).collect::<Vec<_>>()
    });
    for (id, mode) in changes.into_iter().flatten() {
        put(plan, state, id, mode, false, log);
    }
}

/// One agent, making up its mind.
struct Mind<'a> {
    plan: &'a Plan,
    state: &'a State,
    nearby: Nearby<'a>,
    id: usize,
}

impl Mind<'_> {
    /// The mode to change to, if any.
    fn next_mode(&self) -> Option<Mode> {
        let Self { plan, state, id, .. } = *self;
        let (mode, profile, body) = (state.poses.mode[id], plan.profile(id), &plan.bodies[id]);
        let own = Mode::own(profile.kind);
        let holds = |condition: &Expression| condition.holds(|fact| self.fact(fact));
        // Each agent's decision points fall at its own times.
        let period = (plan.clock.steps_in(profile.draw_every) / LOOK_EVERY).max(1);
        let decides =
            (u64::from(state.step / LOOK_EVERY) + (body.key.bits() >> 8)).is_multiple_of(period.into());
        if let Some(rule) = plan.mode_rule(mode) {
            let timed_out = rule.steps.is_some_and(|steps| state.step + 1 - state.poses.since[id] >= steps);
            if timed_out || rule.leave.as_ref().is_some_and(holds) {
                return Some(own);
            }
            let open_ended = rule.steps.is_none() && rule.leave.is_none() && !state.ordered[id];
            if open_ended && !rule.enter.as_ref().is_none_or(holds) {
                return Some(own);
            }
            if !(open_ended && rule.weight.is_some() && decides) {
                return None;
            }
        } else if state.ordered[id] && mode.holds_still() || !state.battle.at_liberty(id) {
            return None;
        }
        let open = (Mode::FIRST_OF_USER..).map(Mode).zip(&plan.modes).filter(|(_, rule)| {
            let comes_up = if rule.weight.is_some() { decides } else { rule.enter.is_some() };
            comes_up
                && rule.open_to[usize::from(body.group)]
                && rule.enter.as_ref().is_none_or(holds)
                && !rule.leave.as_ref().is_some_and(holds)
        });
        let (mut drawn, mut total) = (own, profile.own_weight);
        for (candidate, rule) in open {
            let Some(weight) = rule.weight else { return Some(candidate) };
            // Each takes the place of the draw so far with its share of the weight so far.
            total += weight;
            if body.key.named("mode").at(state.step).at(candidate.0).unit() * total < weight {
                drawn = candidate;
            }
        }
        (drawn != mode && (drawn != own || plan.mode_rule(mode).is_some())).then_some(drawn)
    }

    fn fact(&self, fact: usize) -> f32 {
        let Self { plan, state, id, .. } = *self;
        let (poses, position) = (&state.poses, state.poses.position[id]);
        let distance_to = |other: usize| plan.world.offset(position, poses.position[other]).length();
        match FACTS[fact] {
            "enemy_distance" => {
                let enemy = state.battle.enemy_of(id).or(usize::try_from(state.journeys[id].threat).ok());
                enemy.map_or(NO_DISTANCE, distance_to)
            }
            "time" => state.step as f32 * plan.dt,
            "frame" => plan.clock.frame_of(state.step) as f32,
            "mode_time" => state.step.saturating_sub(poses.since[id]) as f32 * plan.dt,
            "speed" => poses.velocity[id].length(),
            "x" => plan.world.global(position).x as f32,
            "y" => plan.world.global(position).y as f32,
            "z" => plan.world.global(position).z as f32,
            "goal_distance" => crate::step::way::to_goal(plan, &state.ways, id, position)
                .map_or(NO_DISTANCE, |way| way.length()),
            "neighbours" => {
                let mut count = 0.0;
                (self.nearby)(id, &mut |other| count += f32::from(u8::from(distance_to(other) < NEAR)));
                count
            }
            "losses" => 100.0 * state.battle.losses(plan, id),
            "morale" => state.battle.morale(plan, id),
            "index" => (id - plan.profile(id).ids.start) as f32,
            _ => plan.bodies[id].key.named("random").unit(),
        }
    }
}
