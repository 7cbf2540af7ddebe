//! How armies and battalions move, and when they let their ranks go.

use crowdsim_geometry::{Curve, Ease};
use glam::Vec2;

use super::army::Army;
use super::carrier::Carrier;
use super::{Duty, Field};
use crate::Mode;
use crate::math::{flat, level};
use crate::plan::Plan;
use crate::scene::OnArrival;
use crate::storyboard::Deed;

/// Metres from the enemy at which an army breaks into battalions, between bounds.
pub const BREAK_UP: f32 = 20.0;
/// Metres from the enemy at which a battalion lets its front rank go.
pub const RELEASE: f32 = 7.0;
/// Metres from the nearest enemy at which the ranks behind a fight stand.
const STAND_OFF: f32 = 3.5;
/// How many ranks a battalion has in the fight at once, unless the director needs more.
const RANKS_IN_FIGHT: f32 = 3.0;
/// The cosine of the turn beyond which ranks turn about rather than wheel.
const ABOUT_TURN: f32 = -0.5;
/// Metres from its goal at which an army is there.
const THERE: f32 = 0.15;

impl Army {
    fn path<'a>(&self, plan: &'a Plan) -> Option<&'a Curve> {
        match self.route.cue.map(|cue| &plan.cues[cue].deed) {
            Some(Deed::Command(command)) => command.path.as_ref(),
            _ => plan.profiles[self.group].path.as_ref(),
        }
    }

    /// How far along its path it looks, in metres. Wide ranks wheel slowly, so look further.
    fn foresight(&self) -> f32 {
        2.0 + 0.8 * self.carrier.sweep
    }

    /// The point of its route that it makes for.
    pub fn aim(&self, plan: &Plan) -> Option<Vec2> {
        let on_path =
            self.route.along.zip(self.path(plan)).map(|(along, path)| path.point(along + self.foresight()));
        let centre = level(self.carrier.centre());
        on_path.or(self.route.goal.map(|goal| centre + plan.world.offset_to_goal(centre, goal))).map(flat)
    }

    /// Moves its route on, and says whether it has just come to the end.
    fn follow_route(&mut self, plan: &Plan) -> bool {
        let centre = self.carrier.centre();
        if let Some((along, path)) = self.route.along.zip(self.path(plan)) {
            let along = path.nearest(level(centre), along, along + self.foresight());
            let goes_on = path.is_closed() || along + self.foresight() < path.length();
            self.route.along = goes_on.then_some(along % path.length().max(1e-3));
        }
        let there =
            self.route.along.is_none() && self.aim(plan).is_some_and(|aim| aim.distance(centre) < THERE);
        if there {
            self.route.goal = None;
        }
        there
    }
}

/// Wheels toward a point and goes there, slowly while it is off to one side, and stops there.
fn head_for(carrier: &mut Carrier, offset: Vec2, speed: f32, wheel_speed: f32, dt: f32) {
    let (way, distance) = offset.normalize_and_length();
    let speed = speed.min((2.0 * distance).sqrt());
    let in_line = way.dot(carrier.ahead);
    if distance < 2.0 + 0.3 * carrier.sweep && !carrier.winds() {
        // The last few steps are taken sideways, rather than wheel for them.
        carrier.drive(Vec2::ZERO, way * speed, wheel_speed, dt);
    } else if carrier.winds() {
        // A column turns only as it goes.
        let way = if distance < carrier.sweep { way } else { carrier.ahead };
        carrier.drive(offset, way * speed, carrier.velocity.length(), dt);
    } else {
        carrier.drive(way, carrier.ahead * speed * (3.0 * in_line - 1.8).clamp(0.0, 1.0), wheel_speed, dt);
    }
}

impl Field<'_> {
    /// Breaks an army up near the enemy, lets ranks go, and forms it again when the fight has moved off.
    pub(super) fn drill(&mut self, index: usize) {
        let (plan, now) = (self.plan, self.now);
        let (team, gate) = (self.battle.armies[index].team, self.battle.director.holds_back());
        let depth = RANKS_IN_FIGHT + self.battle.director.haste(plan, team);
        let (army, soldiers) = (&mut self.battle.armies[index], &mut self.battle.soldiers);
        if army.battalions.is_empty() {
            return;
        }
        let distance = army.enemy.map_or(f32::MAX, |enemy| enemy.1);
        let release = match army.stance {
            Mode::RETREAT => 0.0,
            Mode::MARCH | Mode::CHARGE if self.battle.director.dashes(plan) => {
                RELEASE.max(distance.min(BREAK_UP))
            }
            Mode::MARCH | Mode::CHARGE => RELEASE,
            _ => RELEASE / 2.0,
        };
        let threatened = distance < if army.attacks() { BREAK_UP } else { release };
        if threatened && !army.broken {
            army.break_up(soldiers);
        }
        let scattered = army.broken || army.muster.loose > 0;
        let has_business = army.enemy.is_some() || army.route.leads_on() || army.stance == Mode::HOLD;
        let clear = distance > if army.attacks() { 1.5 * BREAK_UP } else { 2.0 * release };
        if scattered && clear && has_business && army.muster.fighting == 0 {
            let furthest = army.form(plan, army.natural_facing(plan), self.poses, soldiers);
            army.start_morph(plan, furthest / 2.0, None, Ease::Decelerate, now);
        }
        if !army.broken {
            return;
        }
        let spacing = plan.profiles[army.group].spacing;
        for battalion in &mut army.battalions {
            let near = battalion.enemy.is_some_and(|enemy| enemy.1 < release + spacing / 2.0);
            // The last few do not stand by and watch.
            let last_few =
                army.stance != Mode::HOLD && battalion.members().nth(battalion.files.len() * 3 / 2).is_none();
            let wanted = last_few || (depth - 0.5) * battalion.files.len() as f32 >= battalion.loose as f32;
            if near && wanted && !gate && now >= battalion.next_peel && !battalion.is_empty() {
                battalion.peel(spacing, soldiers);
                battalion.next_peel = now + plan.clock.steps_in(1.0 / depth);
            }
        }
        // Those with nobody near to fight go back to the ranks, unless the ranks are about to fight themselves.
        for id in army.ids.clone() {
            if soldiers[id].duty == Duty::Free
                && let Some(battalion) = army.battalions.get_mut(soldiers[id].battalion as usize)
                && soldiers[id].enemy_distance > 1.6 * release
                && battalion.enemy.is_some_and(|enemy| enemy.1 > 1.3 * release)
            {
                battalion.join(id, spacing, soldiers);
            }
        }
    }

    /// Moves an army's frames on by one step.
    pub(super) fn advance(&mut self, index: usize) {
        let (plan, now, dt) = (self.plan, self.now, self.plan.dt);
        let pace = self.battle.director.pace;
        let army = &mut self.battle.armies[index];
        if army.battalions.is_empty() || army.muster.standing == 0 {
            return;
        }
        army.morph_left = 1.0 - army.morph.at(now);
        let shoots = army.stance == Mode::MARCH
            && army.enemy.is_some_and(|enemy| enemy.1 < 0.8 * plan.rules.arms[army.group].bow_range);
        let paced = pace.filter(|_| army.closes_in()).map(|pace| army.paced(pace));
        // It waits for stragglers.
        let speed = paced.unwrap_or(army.speed(now)) * (1.6 - army.muster.lag / 2.0).clamp(0.25, 1.0);
        let (attacks, wheel_speed) = (army.attacks() && !shoots, 0.6 * army.paces[1]);
        // Told to stand, it slows as the order says.
        let halting = if army.speeds[1] == 0.0 { speed } else { 0.0 };
        if army.broken {
            for battalion in &mut army.battalions {
                let carrier = &mut battalion.carrier;
                let Some((enemy, distance)) = battalion.enemy.filter(|_| attacks) else {
                    carrier.drive(Vec2::ZERO, carrier.ahead * halting, wheel_speed, dt);
                    continue;
                };
                let stand_off = if pace.is_some() { RELEASE - 1.0 } else { STAND_OFF };
                // It does not press on into those who hold its front rank up.
                let room = if distance < RELEASE { (1.5 - battalion.held_up).clamp(0.0, 1.0) } else { 1.0 };
                let speed = room * speed.min((2.0 * (distance - stand_off).max(0.0)).sqrt());
                let to_enemy = plan.world.flat_offset(carrier.centre(), battalion.detour.unwrap_or(enemy));
                let beyond_front = to_enemy.dot(carrier.ahead) + carrier.pivot.y;
                if battalion.detour.is_none() && beyond_front > 0.7 * distance && !carrier.winds() {
                    // Straight on, which keeps neighbouring battalions side by side.
                    carrier.drive(Vec2::ZERO, carrier.ahead * speed, wheel_speed, dt);
                } else {
                    let wheels = distance > RELEASE;
                    carrier.drive(
                        if wheels { to_enemy } else { Vec2::ZERO },
                        to_enemy.normalize_or_zero() * speed,
                        wheel_speed / 2.0,
                        dt,
                    );
                }
            }
            return;
        }
        if army.follow_route(plan) {
            self.end_route(index);
        }
        let army = &mut self.battle.armies[index];
        let aim = army.aim(plan).or(army.enemy.filter(|_| attacks).map(|enemy| enemy.0));
        let offset = aim.map(|aim| army.detour.unwrap_or(aim) - army.carrier.centre());
        let facing = offset
            .or(army.route.facing)
            .or(army.enemy.filter(|_| shoots).map(|enemy| enemy.0 - army.carrier.centre()))
            .unwrap_or_default();
        let far = offset.is_none_or(|offset| offset.length() > 2.0 + 0.3 * army.carrier.sweep);
        if far && facing.normalize_or_zero().dot(army.carrier.ahead) < ABOUT_TURN {
            // Halt first, or the ranks would be dealt while the new front is still walking backwards.
            army.carrier.drive(Vec2::ZERO, Vec2::ZERO, wheel_speed, dt);
            if army.carrier.velocity == Vec2::ZERO {
                army.turn_about(plan, self.poses, &mut self.battle.soldiers, now);
            }
        } else if let Some(offset) = offset {
            let offset = if army.route.along.is_some() || army.detour.is_some() {
                offset.normalize_or_zero() * 1e4
            } else {
                offset
            };
            head_for(&mut army.carrier, offset, speed, wheel_speed, dt);
        } else {
            if army.carrier.winds()
                && facing.normalize_or_zero().dot(army.carrier.ahead) < 0.999
                && facing != Vec2::ZERO
            {
                army.carrier.straighten();
            }
            army.carrier.drive(facing, army.carrier.ahead * halting, wheel_speed, dt);
        }
    }

    fn end_route(&mut self, index: usize) {
        let army = &mut self.battle.armies[index];
        if army.route.cue.is_some() {
            // A charge goes on to find the enemy; any other order ends in standing there.
            if matches!(army.stance, Mode::MARCH | Mode::RETREAT) {
                army.stance = Mode::HOLD;
            }
        } else if self.plan.profiles[army.group].on_arrival == OnArrival::Leave {
            let leaving: Vec<usize> = army
                .battalions
                .drain(..)
                .flat_map(|battalion| battalion.members().collect::<Vec<_>>())
                .collect();
            for id in leaving {
                (self.poses.present[id], self.battle.soldiers[id].duty) = (false, Duty::Apart);
            }
        }
    }
}

impl Army {
    /// Whether it is on the march, so that its pace decides when the lines meet.
    pub fn closes_in(&self) -> bool {
        matches!(self.stance, Mode::MARCH | Mode::CHARGE) && self.muster.standing > 0
    }
}
