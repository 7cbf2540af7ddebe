//! How armies and battalions move, and when they release their ranks.

use crowdsim_geometry::{Curve, Ease};
use crowdsim_scene::math::{flat, level};
use crowdsim_scene::{Mode, OnArrival};
use crowdsim_simd::Workers;
use glam::Vec2;

use super::BattleStep;
use super::front::stand_off;
use crate::model::Model;
use crate::model::battle::rules::RELEASE_DISTANCE;
use crate::model::orders::OrderAction;
use crate::state::battle::Battle;
use crate::state::battle::anchor::Anchor;
use crate::state::battle::army::Army;
use crate::state::battle::ranks::Battalion;
use crate::state::battle::soldier::Duty;

/// Metres from the enemy at which an army splits into battalions, between bounds.
pub const SPLIT_DISTANCE: f32 = 20.0;
/// The cosine of the turn beyond which ranks turn about rather than wheel.
const ABOUT_TURN: f32 = -0.5;
/// Metres from its goal at which an army has arrived.
const ARRIVAL_DISTANCE: f32 = 0.15;

impl Army {
    /// Whether the army is advancing, so that its pace decides when the lines meet.
    pub fn is_advancing(&self) -> bool {
        matches!(self.stance, Mode::MARCH | Mode::CHARGE) && self.stats.standing > 0
    }

    /// Whether the army has bows, and halts because the enemy is well in range.
    pub fn shoots(&self, model: &Model) -> bool {
        let combat = &model.rules.combat[self.group];
        self.stance == Mode::MARCH && self.enemy.is_some_and(|enemy| combat.halts_at(enemy.1))
    }

    pub fn path<'a>(&self, model: &'a Model) -> Option<&'a Curve> {
        match self.route.order.map(|order| &model.orders[order].action) {
            Some(OrderAction::Command(command)) => command.path.as_ref(),
            _ => model.groups[self.group].path.as_ref(),
        }
    }

    /// The look-ahead along the path, in metres. Wide ranks wheel slowly, so look further.
    fn look_ahead(&self) -> f32 {
        2.0 + 0.8 * self.anchor.wheel_radius
    }

    /// The point of the route that the army heads for.
    pub fn aim(&self, model: &Model) -> Option<Vec2> {
        let on_path =
            self.route.along.zip(self.path(model)).map(|(along, path)| path.point(along + self.look_ahead()));
        let centre = level(self.anchor.centre());
        on_path.or(self.route.goal.map(|goal| centre + model.world.offset_to_goal(centre, goal))).map(flat)
    }

    /// Advances along the route, and returns whether the army has just arrived.
    fn follow_route(&mut self, model: &Model) -> bool {
        let centre = self.anchor.centre();
        if let Some((along, path)) = self.route.along.zip(self.path(model)) {
            let along = path.nearest(level(centre), along, along + self.look_ahead());
            let goes_on = path.is_closed() || along + self.look_ahead() < path.length();
            self.route.along = goes_on.then_some(along % path.length().max(1e-3));
        }
        let there = self.route.along.is_none()
            && self.aim(model).is_some_and(|aim| aim.distance(centre) < ARRIVAL_DISTANCE);
        if there {
            self.route.goal = None;
        }
        there
    }
}

/// Wheels toward a point and goes there, slowly while it is off to one side, and stops there.
fn head_for(anchor: &mut Anchor, offset: Vec2, speed: f32, wheel_speed: f32, dt: f32) {
    let (way, distance) = offset.normalize_and_length();
    let speed = speed.min((2.0 * distance).sqrt());
    let in_line = way.dot(anchor.ahead);
    if distance < anchor.sidestep() && !anchor.follows_trail() {
        // The last few steps are taken sideways, rather than wheel for them.
        anchor.drive(Vec2::ZERO, way * speed, wheel_speed, dt);
    } else if anchor.follows_trail() {
        // A column turns only as it goes.
        let way = if distance < anchor.wheel_radius { way } else { anchor.ahead };
        anchor.drive(offset, way * speed, anchor.velocity.length(), dt);
    } else {
        anchor.drive(way, anchor.ahead * speed * (3.0 * in_line - 1.8).clamp(0.0, 1.0), wheel_speed, dt);
    }
}

/// How an army is to move in one step.
#[derive(Clone, Copy)]
struct MarchParams {
    speed: f32,
    /// The remaining speed of an army that is slowing to an ordered halt.
    halting: f32,
    /// The speed at which ranks follow their front rank into the fight.
    rushing: f32,
    /// The speed of the outer flank in a wheel.
    wheeling: f32,
    /// Whether the army advances on the enemy when it has no destination.
    advances: bool,
    dt: f32,
}

impl Battalion {
    /// Closes on the nearest enemy, to `stand_off` metres.
    fn advance(&mut self, model: &Model, march: MarchParams, stand_off: f32) {
        let anchor = &mut self.anchor;
        let Some((enemy, distance)) = self.enemy.filter(|_| march.advances) else {
            return anchor.drive(Vec2::ZERO, anchor.ahead * march.halting, march.wheeling, march.dt);
        };
        // A battalion does not push on while its front rank is blocked.
        let room = if distance < RELEASE_DISTANCE { (1.5 - self.front_lag).clamp(0.0, 1.0) } else { 1.0 };
        let to_enemy = model.world.flat_offset(anchor.centre(), self.detour.unwrap_or(enemy));
        let gap = if self.detour.is_some() { f32::MAX } else { distance - stand_off };
        let top_speed = if self.loose > 0 { march.rushing } else { march.speed };
        let speed = room * top_speed.min((2.0 * gap.clamp(0.0, 1e4)).sqrt());
        let beyond_front = to_enemy.dot(anchor.ahead) + anchor.pivot.y;
        if self.detour.is_none() && beyond_front > 0.7 * distance && !anchor.follows_trail() {
            // Straight on, which keeps neighbouring battalions side by side.
            anchor.drive(Vec2::ZERO, anchor.ahead * speed, march.wheeling, march.dt);
        } else {
            let facing = if distance > RELEASE_DISTANCE { to_enemy } else { Vec2::ZERO };
            anchor.drive(facing, to_enemy.normalize_or_zero() * speed, march.wheeling / 2.0, march.dt);
        }
    }
}

impl BattleStep<'_> {
    /// Splits an army near the enemy, releases ranks, and re-forms the army when the fight has moved off.
    pub(super) fn update_formation(&mut self, index: usize, workers: &Workers) {
        let (model, now) = (self.model, self.now);
        let (army, soldiers) = (&mut self.battle.armies[index], &mut self.battle.soldiers);
        if army.battalions.is_empty() {
            return;
        }
        let distance = army.enemy.map_or(f32::MAX, |enemy| enemy.1);
        let release = match army.stance {
            _ if army.withdraws() => 0.0,
            Mode::MARCH | Mode::CHARGE if self.battle.director.is_dashing(model) => {
                RELEASE_DISTANCE.max(distance.min(SPLIT_DISTANCE))
            }
            Mode::MARCH | Mode::CHARGE => RELEASE_DISTANCE,
            _ => RELEASE_DISTANCE / 2.0,
        };
        let (breaks, forms) =
            if army.attacks() { (SPLIT_DISTANCE, 1.5 * SPLIT_DISTANCE) } else { (release, 2.0 * release) };
        if distance < breaks && !army.is_split {
            army.split(soldiers);
        }
        let scattered = army.is_split || 2 * army.stats.loose > army.stats.standing;
        let has_reason_to_form =
            army.enemy.is_some() || army.route.has_destination() || army.stance == Mode::HOLD;
        if scattered && distance > forms && has_reason_to_form && army.stats.fighting == 0 {
            let furthest = army.form(model, army.natural_facing(model), self.agents, soldiers);
            army.start_morph(model, furthest / 2.0, None, Ease::Decelerate, now);
        } else {
            self.rotate_ranks(index, release, workers);
        }
    }

    /// Moves an army's anchors on by one step.
    pub(super) fn advance(&mut self, index: usize) {
        let (model, now, pace) = (self.model, self.now, self.battle.director.pace);
        let army = &mut self.battle.armies[index];
        if army.battalions.is_empty() || army.stats.standing == 0 {
            return;
        }
        army.morph_left = 1.0 - army.morph.at(now);
        let speed = pace
            .filter(|_| army.is_advancing())
            .map_or(army.speed(now) * model.groups[army.group].speed_scale, |pace| army.speed_at_pace(pace));
        // The army waits for stragglers.
        let speed = speed * (1.6 - army.stats.lag / 2.0).clamp(0.25, 1.0);
        let march = MarchParams {
            speed,
            halting: if army.speeds[1] == 0.0 { speed } else { 0.0 },
            rushing: if pace.is_none() && speed > 0.0 { speed.max(0.8 * army.paces[1]) } else { speed },
            wheeling: 0.6 * army.paces[1],
            advances: army.is_advancing() && !army.shoots(model),
            dt: model.dt,
        };
        let order_acceleration = army.order_acceleration(model, now);
        army.anchor.order_acceleration = order_acceleration;
        if army.is_split {
            army.battalions
                .iter_mut()
                .for_each(|battalion| battalion.anchor.order_acceleration = order_acceleration);
            let stand_off =
                if pace.is_some() { RELEASE_DISTANCE - 1.0 } else { stand_off(model, army.group) };
            return army
                .battalions
                .iter_mut()
                .for_each(|battalion| battalion.advance(model, march, stand_off));
        }
        if army.follow_route(model) {
            self.end_route(index);
        }
        self.advance_as_one(index, march);
    }

    fn advance_as_one(&mut self, index: usize, march: MarchParams) {
        let (model, army) = (self.model, &mut self.battle.armies[index]);
        let centre = army.anchor.centre();
        let to_enemy = army.enemy.map(|enemy| model.world.flat_offset(centre, enemy.0));
        let offset = army.aim(model).map(|aim| aim - centre).or(to_enemy.filter(|_| march.advances));
        // A waypoint is passed at full speed.
        let passing =
            army.detour.map(|point| point - centre).or(offset.filter(|_| army.route.along.is_some()));
        let offset = offset.map(|offset| passing.map_or(offset, |way| way.normalize_or_zero() * 1e4));
        let facing =
            offset.or(army.route.facing).or(to_enemy.filter(|_| army.shoots(model))).unwrap_or_default();
        let in_line = facing.try_normalize().map_or(1.0, |way| way.dot(army.anchor.ahead));
        if in_line < ABOUT_TURN && offset.is_none_or(|offset| offset.length() > army.anchor.sidestep()) {
            // Halt first, or slots would be reassigned while the new front is still walking backwards.
            army.anchor.drive(Vec2::ZERO, Vec2::ZERO, march.wheeling, march.dt);
            if army.anchor.velocity == Vec2::ZERO {
                army.turn_about(model, self.agents, &mut self.battle.soldiers, self.now);
            }
        } else if let Some(offset) = offset {
            head_for(&mut army.anchor, offset, march.speed, march.wheeling, march.dt);
        } else {
            if army.anchor.follows_trail() && in_line < 0.999 {
                army.anchor.straighten();
            }
            army.anchor.drive(facing, army.anchor.ahead * march.halting, march.wheeling, march.dt);
        }
    }

    fn end_route(&mut self, index: usize) {
        let army = &mut self.battle.armies[index];
        if army.route.order.is_some() {
            // A charge goes on to find the enemy; any other order ends in standing there.
            if matches!(army.stance, Mode::MARCH | Mode::RETREAT) {
                army.stance = Mode::HOLD;
            }
        } else if self.model.groups[army.group].on_arrival == OnArrival::Leave {
            let leaving: Vec<usize> = army
                .battalions
                .drain(..)
                .flat_map(|battalion| battalion.members().collect::<Vec<_>>())
                .collect();
            for id in leaving {
                (self.agents.present[id], self.battle.soldiers[id].duty) = (false, Duty::Detached);
            }
        }
    }
}

type March<'a> = (glam::Vec3, Option<(&'a crowdsim_geometry::Curve, f32)>, Option<glam::Vec3>);

impl Battle {
    /// Where a soldier's army is, its path and how far along that, and its goal.
    pub fn army_route<'a>(&self, model: &'a Model, id: usize) -> Option<March<'a>> {
        let army = self.army_of(model, id)?;
        Some((
            crowdsim_scene::math::level(army.anchor.centre()),
            army.path(model).zip(army.route.along),
            army.route.goal,
        ))
    }
}
