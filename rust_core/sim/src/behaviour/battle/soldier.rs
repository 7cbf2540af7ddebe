//! The desired velocity of one soldier, by duty.

use crowdsim_scene::Mode;
use crowdsim_scene::math::{flat, heading, level, right_of};
use glam::{Vec2, Vec3};

use super::front::{ELBOW_ROOM, PERSONAL_ROOM, is_busy, pressed_forward, stand_off};
use crate::behaviour::intent::{AvoidancePolicy, Intent};
use crate::behaviour::steering::blend;
use crate::model::Model;
use crate::model::battle::rules::RELEASE_DISTANCE;
use crate::model::body::Body;
use crate::state::State;
use crate::state::battle::Battle;
use crate::state::battle::army::Army;
use crate::state::battle::soldier::{Duty, Soldier};

/// The longest delay in following the formation, in seconds.
pub const MAX_REACTION_TIME: f32 = 0.3;
/// How fast a soldier closes the distance to its slot, per second.
pub const SLOT_GAIN: f32 = 1.6;
/// How far a soldier drifts out of line, in seconds of his march, and how many times a second.
pub const SWAY: f32 = 0.04;
pub const SWAY_RATE: f32 = 0.17;
/// With more than this many soldiers waiting for each fighter, they spread over this many metres more.
const CROWDED_RATIO: f32 = 1.5;
const CROWDED_DEPTH: f32 = 5.0;
/// In place of [`ELBOW_ROOM`], for a soldier who steps into a gap between two duels.
const SQUEEZE_ROOM: f32 = 1.45;
/// The same for one who is trading blows.
const FIGHTING_ROOM: f32 = 1.35;
/// Metres from the enemy at which routed soldiers stop running.
const SAFE_DISTANCE: f32 = 60.0;
/// The least and the most seconds that they run.
const ROUT_SECONDS: [f32; 2] = [12.0, 45.0];

const FIRM: Intent = Intent { avoidance: AvoidancePolicy::Firm, ..Intent::STILL };

fn moving_intent(desired: Vec2, body: &Body, avoidance: AvoidancePolicy) -> Intent {
    let desired = desired.clamp_length_max(body.max_speed);
    Intent {
        desired: level(desired),
        top_speed: desired.length().max(body.speed),
        avoidance,
        ..Intent::STILL
    }
}

impl Battle {
    /// The inspector's lines on a soldier and its army.
    pub fn explain(&self, model: &Model, id: usize) -> Vec<String> {
        let Some(army) = self.army_of(model, id) else { return Vec::new() };
        let duty = match self.soldiers[id].duty {
            Duty::Ranked if self.links(id).is_some_and(|links| links.front.is_none()) => {
                "keeps his place in the front rank"
            }
            Duty::Ranked => "keeps his place in the ranks",
            Duty::Rejoining => "goes back to the ranks",
            Duty::Free if army.enemy.is_some() => "looks for an opponent who is free, and room to fight",
            Duty::Free => "goes his own way",
            Duty::Fighting => "fights a duel",
            Duty::Routed => "runs away",
            Duty::Down { .. } => "has been knocked down",
            Duty::Detached | Duty::Fallen => "has stepped out of the ranks",
        };
        let enemy = army
            .enemy
            .map_or("no enemy is left".into(), |enemy| format!("the enemy is {:.1} m off", enemy.1));
        let goal =
            army.route.goal.map_or(String::new(), |goal| format!(" to {:.1}", model.world.global(goal)));
        let paced = if self.director.pace.is_some() { ", paced for a directed meeting" } else { "" };
        let (stance, losses, morale) =
            (model.population.mode_name(army.stance), 100.0 * self.losses(model, id), self.morale(model, id));
        vec![
            format!("duty: he {duty}, with morale {morale:.2}"),
            format!("army: {stance}{goal}{paced}; it has lost {losses:.0}%, and {enemy}"),
        ]
    }

    /// The intent of a soldier in a built-in mode.
    #[inline]
    pub fn intent(&self, model: &Model, state: &State, id: usize) -> Intent {
        let (soldier, body) = (&self.soldiers[id], &model.bodies[id]);
        let view = SoldierView {
            model,
            state,
            id,
            soldier,
            body,
            army: &self.armies[usize::from(soldier.army)],
            at: flat(state.agents.position[id]),
        };
        if !self.cavalry.riders.is_empty()
            && let Some(intent) = super::cavalry::intents::intent(model, state, id)
        {
            return intent;
        }
        let mut intent = match soldier.duty {
            Duty::Ranked | Duty::Rejoining | Duty::Free
                if view.army.steps_until_heard(id, state.step) > 0 =>
            {
                moving_intent(view.army.velocity_before_order, body, AvoidancePolicy::Passing)
            }
            _ if state.agents.mode[id] == Mode::SHOOT => Intent {
                look: view.army.volley_way,
                ..moving_intent(Vec2::ZERO, body, AvoidancePolicy::Straight)
            },
            Duty::Ranked | Duty::Rejoining => view.follow_slot(),
            Duty::Free => view.seek_fight(),
            Duty::Fighting if state.agents.mode[id] == Mode::APPROACH => {
                return view.give_room(view.approach(), [SQUEEZE_ROOM; 2]);
            }
            Duty::Fighting if state.agents.mode[id] == Mode::DUEL => {
                return view.give_room(view.fight(), [FIGHTING_ROOM; 2]);
            }
            Duty::Fighting => return view.fight(),
            Duty::Routed => view.flee(),
            Duty::Detached => moving_intent(Vec2::ZERO, body, AvoidancePolicy::Passing),
            Duty::Down { .. } | Duty::Fallen => return FIRM,
        };
        if soldier.gives_room_to[0] >= 0 {
            intent = view.give_room(intent, [PERSONAL_ROOM, ELBOW_ROOM]);
        }
        model.rules.heroes.iter().for_each(|&hero| view.keep_clear_of(hero, &mut intent));
        intent
    }
}

struct SoldierView<'a> {
    model: &'a Model,
    state: &'a State,
    id: usize,
    soldier: &'a Soldier,
    body: &'a Body,
    army: &'a Army,
    at: Vec2,
}

impl SoldierView<'_> {
    fn offset_to(&self, point: Vec2) -> Vec2 {
        self.model.world.flat_offset(self.at, point)
    }

    fn offset_to_agent(&self, other: i32) -> Option<Vec2> {
        Some(self.offset_to(flat(*self.state.agents.position.get(other as usize)?)))
    }

    #[inline]
    fn follow_slot(&self) -> Intent {
        if let Some(detour) = self.soldier.detour {
            return moving_intent(
                self.offset_to(detour).normalize_or_zero() * 0.8 * self.body.max_speed,
                self.body,
                AvoidancePolicy::Passing,
            );
        }
        let (anchor, mut slot) = (self.army.anchor_of(self.soldier), self.army.slot_of(self.soldier));
        if self.army.is_split {
            let pressing = self.army.battalions[self.soldier.battalion as usize].pressing;
            let seconds = self.state.step as f32 * self.model.dt;
            slot.y += pressing * pressed_forward(self.model, self.id, self.soldier.slot, seconds);
        }
        let (point, ahead) = anchor.to_world(slot);
        // Each soldier starts and stops a little late, and drifts in and out of line.
        let delay = MAX_REACTION_TIME * self.body.reaction_lag();
        let carried = anchor.velocity_at(slot, ahead, 2.0 * delay);
        let phase = self.state.step as f32 * self.model.dt * SWAY_RATE
            + (self.body.seed.bits() >> 8 & 0xff) as f32 / 64.0;
        let wave = ((phase - (phase as u32) as f32) - 0.5).abs() * 4.0 - 1.0;
        let offset = self.offset_to(point + carried.perp() * (SWAY * wave) - carried * (0.6 * delay));
        let far = offset.length_squared();
        let catching_up =
            if far < 0.03 * 0.03 && carried == Vec2::ZERO { Vec2::ZERO } else { offset * SLOT_GAIN };
        let hurry = if far > 4.0 * 4.0 { 0.8 * self.body.max_speed } else { 1.2 * self.body.speed };
        let desired = carried + catching_up.clamp_length_max(hurry);
        let in_place = far < 1.0 && desired.length_squared() < 0.6 * 0.6;
        let avoidance = if far < 1.0 { AvoidancePolicy::Straight } else { AvoidancePolicy::Passing };
        Intent {
            look: if in_place { ahead } else { Vec2::ZERO },
            ..moving_intent(desired, self.body, avoidance)
        }
    }

    fn seek_fight(&self) -> Intent {
        let (army, body) = (self.army, self.body);
        let Some(enemy) = self.offset_to_agent(self.soldier.enemy) else { return self.group_steering() };
        let (way, distance) = enemy.normalize_and_length();
        if army.withdraws() {
            return moving_intent(army.rear * army.paces[1], body, AvoidancePolicy::Passing);
        }
        let near = distance < RELEASE_DISTANCE;
        if army.battalions.is_empty() && !near && self.state.journeys[self.id].leads_on(self.model, self.id) {
            return self.group_steering();
        }
        let combat = &self.model.rules.combat[army.group];
        let pace = self.state.battle.director.pace;
        let stands = !army.is_advancing() || (army.stance == Mode::MARCH && combat.halts_at(distance));
        let director = &self.state.battle.director;
        let natural = if army.stance == Mode::CHARGE || director.is_dashing(self.model) {
            2.0
        } else if director.has_met() {
            1.5
        } else {
            1.0
        };
        let speed = army.speed_at_pace(pace.unwrap_or(natural)) * body.speed / army.paces[0].max(1e-3);
        if let Some(detour) = self.soldier.detour.filter(|_| !stands) {
            return moving_intent(
                self.offset_to(detour).normalize_or_zero() * speed,
                body,
                AvoidancePolicy::Passing,
            );
        }
        // A soldier with no opponent hangs back, and moves along the front to find room. Where many wait for each
        // fighter, they stand round in a deep ring instead.
        let spare = (army.stats.loose - army.stats.fighting) as f32 / (army.stats.fighting + 1) as f32;
        let is_crowded = spare > CROWDED_RATIO && army.stats.fighting > 0;
        let (nearest, depth) =
            (stand_off(self.model, army.group), if is_crowded { CROWDED_DEPTH } else { 0.3 });
        let waiting = if pace.is_some() { RELEASE_DISTANCE } else { nearest + depth * body.reaction_lag() };
        let content = is_crowded && (0.8 * nearest..waiting + 1.0).contains(&distance);
        let closing =
            if content { 0.0 } else { (distance - waiting).clamp(-0.6, if stands { 0.0 } else { speed }) };
        let outward = right_of(way).dot(self.at - army.stats.centre).signum();
        let sidling = if stands || is_crowded || pace.is_some() || distance > waiting + 1.0 {
            0.0
        } else {
            0.5 * outward
        };
        let desired = way * closing + right_of(way) * sidling;
        Intent {
            look: if desired.length() < 1.0 { way } else { Vec2::ZERO },
            ..moving_intent(desired, body, AvoidancePolicy::Passing)
        }
    }

    /// With no enemy: the group's own steering, unless the army has ranks or has been ordered to stand.
    fn group_steering(&self) -> Intent {
        if self.army.battalions.is_empty() && self.army.is_advancing() {
            blend::blend(self.model, self.state, self.id, &self.model.params_of(self.id).weights)
        } else {
            moving_intent(Vec2::ZERO, self.body, AvoidancePolicy::Passing)
        }
    }

    fn approach(&self) -> Intent {
        let agents = &self.state.agents;
        let (opponent, offset) = (
            self.offset_to_agent(agents.target[self.id]).unwrap_or_default(),
            self.offset_to(self.soldier.duel_position),
        );
        // Before a directed meeting each soldier times its own run.
        let meeting = self.state.battle.director.meeting(self.model);
        let left =
            meeting.map_or(0.0, |step| step.saturating_sub(self.state.step) as f32 * self.model.dt - 0.1);
        let speed = (self.body.max_speed * (1.0 - 0.25 * self.body.reaction_lag()))
            .min(offset.length() / left.max(1e-3));
        // A charge is stopped by the opponent, so it slows only for one who is not there yet.
        let is_met =
            self.soldier.charges && opponent.length() < 2.0 * offset.length() + 6.0 * self.body.radius;
        let desired = (offset * if is_met { 16.0 } else { 4.0 }).clamp_length_max(speed);
        let look = if offset.length() < 2.0 { opponent } else { Vec2::ZERO };
        // Facing an opponent, a soldier can run forwards, but only step back or aside.
        let ahead = desired.normalize_or_zero().dot(heading(agents.angles[self.id].y)).max(0.0);
        let fastest =
            if look == Vec2::ZERO { speed } else { self.body.speed + ahead * ahead * self.body.max_speed };
        let avoidance = if self.soldier.charges { AvoidancePolicy::Firm } else { AvoidancePolicy::Straight };
        Intent { look, ..moving_intent(desired.clamp_length_max(fastest), self.body, avoidance) }
    }

    fn fight(&self) -> Intent {
        let agents = &self.state.agents;
        let look = self.offset_to_agent(agents.target[self.id]).unwrap_or_default();
        if agents.mode[self.id] != Mode::DUEL {
            return Intent { look, ..FIRM };
        }
        let desired = (self.offset_to(self.soldier.duel_position) * 6.0).clamp_length_max(self.body.speed);
        Intent { look, ..moving_intent(desired, self.body, AvoidancePolicy::Firm) }
    }

    /// Bends an intent away from the nearest neighbours, by a multiple of their summed radii: for one who waits, and for one who fights.
    fn give_room(&self, intent: Intent, radii: [f32; 2]) -> Intent {
        let mut desired = flat(intent.desired);
        for other in self.soldier.gives_room_to.into_iter().rev().filter_map(|it| usize::try_from(it).ok()) {
            let (inward, distance) =
                self.offset_to(flat(self.state.agents.position[other])).normalize_and_length();
            let radii = radii
                [usize::from(is_busy(self.state.agents.mode[other], &self.state.battle.soldiers, other))];
            let room = distance - radii * (self.body.radius + self.model.bodies[other].radius);
            if self.state.agents.active(other) {
                desired -= inward * (desired.dot(inward) - (4.0 * room).max(-self.body.speed)).max(0.0);
            }
        }
        Intent { look: intent.look, ..moving_intent(desired, self.body, intent.avoidance) }
    }

    fn flee(&self) -> Intent {
        let (from_enemy, distance) = self
            .offset_to_agent(self.soldier.enemy)
            .map_or((Vec2::ZERO, f32::MAX), |enemy| (-enemy).normalize_and_length());
        // Toward the army's rear, round a close enemy, with a random spread.
        let away = (self.army.rear + from_enemy * 0.8 / (1.0 + distance / 6.0)).normalize_or(Vec2::Y);
        let way = (away + right_of(away) * 0.45 * self.body.seed.named("rout").signed()).normalize();
        let seconds = self.state.step.saturating_sub(self.state.agents.since[self.id]) as f32 * self.model.dt;
        let fading = |limit: f32| (limit * (1.0 + 0.3 * self.body.reaction_lag()) - seconds) / 4.0;
        let fright = ((SAFE_DISTANCE - distance) / 15.0)
            .min(fading(ROUT_SECONDS[1]))
            .max(fading(ROUT_SECONDS[0]))
            .clamp(0.0, 1.0);
        moving_intent(
            way * self.body.max_speed * (1.0 - 0.3 * self.body.reaction_lag()) * fright,
            self.body,
            AvoidancePolicy::Passing,
        )
    }

    /// Bends an intent round a hero's clear zone, or out of it.
    fn keep_clear_of(&self, hero: usize, intent: &mut Intent) {
        let rules = &self.model.rules;
        if hero == self.id
            || !self.state.agents.active(hero)
            || rules.combat[self.army.group].clear_zone > 0.0
        {
            return;
        }
        let (inward, distance) =
            self.offset_to(flat(self.state.agents.position[hero])).normalize_and_length();
        let room = distance
            - rules.combat[usize::from(self.model.bodies[hero].group)].clear_zone
            - self.body.radius
            - 0.2;
        let excess = flat(intent.desired - self.state.agents.velocity[hero]).dot(inward) - 2.0 * room;
        if excess > 0.0 {
            let mut desired: Vec3 = intent.desired - level(inward * excess);
            if self.soldier.duty == Duty::Routed {
                // A soldier that flees straight at the zone runs round it, on the side that it already leans to.
                let side =
                    right_of(inward).dot(flat(self.state.agents.velocity[self.id] + 0.2 * desired)).signum();
                desired = desired.reject_from_normalized(level(right_of(inward)))
                    + level(right_of(inward) * side) * intent.desired.length();
            }
            *intent =
                Intent { look: intent.look, ..moving_intent(flat(desired), self.body, intent.avoidance) };
        }
    }
}
