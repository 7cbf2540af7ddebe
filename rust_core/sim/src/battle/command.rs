//! Orders to armies.

use std::sync::Arc;

use crowdsim_geometry::{Curve, Ease};
use glam::{Vec2, Vec3};

use super::army::{Army, Ramp, Route};
use super::{Duty, Field};
use crate::Mode;
use crate::formation::Shape;
use crate::math::{heading, level};
use crate::scene::{Action, Order};
use crate::world::World;

/// How far a retreat with no `to` goes, in metres.
const RETREAT: f32 = 30.0;
/// Seconds that a change of speed takes unless the order says.
const SPEED_CHANGE: f32 = 1.5;

/// An order, in local coordinates.
pub struct Command {
    action: Option<Action>,
    to: Option<Vec3>,
    pub path: Option<Curve>,
    facing: Option<Vec2>,
    shape: Option<Arc<Shape>>,
    speed: Option<f32>,
    over: Option<f32>,
    ease: Ease,
}

impl Command {
    pub fn new(order: &Order, world: &World) -> Self {
        let points: Vec<Vec3> = order.path().iter().map(|&point| world.local(point).with_y(0.0)).collect();
        let to = order.to().or(order.path().last().copied()).map(|point| world.local(point));
        Self {
            action: order.action().or(to.map(|_| Action::March)),
            to,
            path: (!points.is_empty()).then(|| Curve::through(&points, false)),
            facing: order.facing().map(|degrees| heading(degrees.to_radians())),
            shape: Shape::of_order(order).map(Arc::new),
            speed: order.speed(),
            over: order.over(),
            ease: order.ease().ease(),
        }
    }
}

impl Field<'_> {
    /// Gives the army at `index` the order that is cue number `cue`.
    pub(super) fn command(&mut self, index: usize, cue: usize, command: &Command) {
        match command.action {
            Some(Action::Volley) => self.volley(index, command.to),
            Some(Action::Rout) => self.battle.armies[index].routs_from = Some(self.now),
            Some(action) => self.take_stance(index, action, cue, command),
            None => {}
        }
        let (plan, now, army) = (self.plan, self.now, &mut self.battle.armies[index]);
        army.route.facing = command.facing.or(army.route.facing);
        let natural = match command.action {
            Some(Action::Hold | Action::Cheer) if command.to.is_none() => Some(0.0),
            Some(Action::Charge) => Some(army.paces[1]),
            Some(Action::Volley | Action::Rout) | None => None,
            Some(_) => Some(army.paces[0]),
        };
        if let Some(speed) = command.speed.or(natural) {
            let carriers = army.battalions.iter().map(|battalion| &battalion.carrier).filter(|_| army.broken);
            let present = carriers
                .map(|carrier| carrier.velocity.length())
                .reduce(f32::max)
                .unwrap_or(army.carrier.velocity.length());
            let fastest =
                plan.bodies[army.ids.clone()].iter().map(|body| body.max_speed).fold(f32::MAX, f32::min);
            army.speeds = [present, speed.min(fastest)];
            army.ramp = Ramp {
                start: now,
                steps: plan.clock.steps_in(command.over.unwrap_or(SPEED_CHANGE)),
                ease: command.ease,
            };
        }
        let gathers =
            matches!(command.action, Some(Action::Regroup | Action::Retreat)) || command.to.is_some();
        let loose = army.broken || army.muster.loose > 0 || command.action == Some(Action::Regroup);
        if command.shape.is_some() || (gathers && loose && command.action != Some(Action::Volley)) {
            let unranked = || Arc::new(Shape::square());
            army.shape = Some(command.shape.clone().or(army.shape.take()).unwrap_or_else(unranked));
            let ahead = if loose { army.natural_facing(plan) } else { army.carrier.ahead };
            let furthest = army.form(plan, ahead, self.poses, &mut self.battle.soldiers);
            army.start_morph(plan, furthest, command.over, command.ease, now);
        }
    }

    fn take_stance(&mut self, index: usize, action: Action, cue: usize, command: &Command) {
        let army = &mut self.battle.armies[index];
        army.stance = match action {
            Action::March => Mode::MARCH,
            Action::Charge => Mode::CHARGE,
            Action::Retreat => Mode::RETREAT,
            Action::Cheer => Mode::CHEER,
            _ => Mode::HOLD,
        };
        let centre = army.muster.centre;
        let away = army.enemy.map_or(-army.carrier.ahead, |(enemy, _)| {
            self.plan.world.flat_offset(enemy, centre).normalize_or_zero()
        });
        let goal = command.to.or((action == Action::Retreat).then(|| level(centre + away * RETREAT)));
        let along = command.path.as_ref().map(|path| path.nearest(level(centre), 0.0, path.length()));
        (army.route, army.detour) = (Route { cue: Some(cue), along, goal, facing: None }, None);
        if action == Action::Regroup {
            army.routs_from = None;
            for soldier in &mut self.battle.soldiers[army.ids.clone()] {
                if matches!(soldier.duty, Duty::Routed | Duty::Apart) {
                    soldier.duty = Duty::Free;
                }
                // They take heart: only further losses count against them.
                soldier.shock = 0.0;
            }
            army.forgiven = army.dead;
        }
    }
}

impl Army {
    /// The way to face when it forms afresh: where it is bound, or else at the enemy.
    pub fn natural_facing(&self, plan: &crate::plan::Plan) -> Vec2 {
        let aim = self.aim(plan).or(self.enemy.map(|enemy| enemy.0));
        let way = aim.and_then(|aim| plan.world.flat_offset(self.muster.centre, aim).try_normalize());
        let ordered = self.route.facing.filter(|_| !self.route.leads_on());
        ordered.or(way).unwrap_or(self.carrier.ahead.normalize_or(Vec2::Y))
    }
}
