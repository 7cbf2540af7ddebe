//! Finding the enemy: by bounds while armies are far apart, and soldier by soldier once they are near.

use glam::{Vec2, Vec3};

use super::army::Muster;
use super::march::BREAK_UP;
use super::{Duty, Field};
use crate::Workers;
use crate::math::{flat, level};
use crate::plan::Plan;
use crate::point_tree::PointTree;
use crate::state::NOBODY;
use crate::workers::CHUNK;

/// Steps between looks for a way round obstacles. A multiple of the steps between thoughts.
const DETOUR_EVERY: u32 = 16;

/// The standing soldiers of each team, for the teams that anybody is near.
pub struct Scouts<'a> {
    plan: &'a Plan,
    trees: Vec<PointTree>,
}

impl Scouts<'_> {
    /// The nearest enemy of a team that `accept` takes, with his distance.
    pub fn nearest(
        &self,
        team: usize,
        from: Vec3,
        reach: f32,
        accept: impl Fn(usize) -> bool,
    ) -> Option<(usize, f32)> {
        let found = self.plan.rules.foes[team]
            .iter()
            .filter_map(|&foe| self.trees.get(foe)?.nearest(from, reach, |id| accept(id as usize)));
        found.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(id, distance)| (id as usize, distance))
    }
}

fn gap(a: &Muster, b: &Muster) -> f32 {
    (a.low - b.high).max(b.low - a.high).max(Vec2::ZERO).length()
}

impl<'a> Field<'a> {
    /// Tells every army, battalion and loose soldier where the nearest enemy is.
    pub(super) fn scout(&mut self, workers: &Workers) -> Scouts<'a> {
        let (plan, poses) = (self.plan, &*self.poses);
        let (armies, soldiers) = (&mut self.battle.armies, &mut self.battle.soldiers);
        workers.map(armies.iter_mut(), |army| army.count(plan, poses, soldiers));
        let mut close = plan.modes.iter().any(|rule| rule.watches_enemy());
        for index in 0..armies.len() {
            let army = &armies[index];
            let foes = armies.iter().filter(|other| {
                other.muster.standing > 0 && plan.rules.foes[army.team].contains(&other.team)
            });
            let from = if army.muster.standing > 0 { army.muster } else { Muster::default() };
            let enemy = foes
                .map(|other| (other.muster.centre, gap(&from, &other.muster)))
                .min_by(|a, b| a.1.total_cmp(&b.1));
            let near = enemy
                .is_some_and(|enemy| enemy.1 < (1.5 * BREAK_UP).max(plan.rules.arms[army.group].bow_range));
            close |= enemy.is_some()
                && (near || army.muster.standing + army.dead < army.ids.len() || army.muster.loose > 0);
            armies[index].enemy = enemy;
        }
        let mut scouts = Scouts { plan, trees: Vec::new() };
        if close {
            scouts.trees = workers.map(0..plan.cast.teams.len(), |team| {
                let ids = armies.iter().filter(|army| army.team == team).flat_map(|army| army.ids.clone());
                PointTree::new(
                    ids.filter(|&id| poses.present[id] && soldiers[id].duty.stands())
                        .map(|id| (id as u32, poses.position[id])),
                )
            });
        }
        let everybody = plan.modes.iter().any(|rule| rule.watches_enemy());
        for army in armies.iter_mut() {
            let team = army.team;
            let look = |id: usize| scouts.nearest(team, poses.position[id], f32::MAX, |_| true);
            if close
                || army.broken
                || army.muster.loose > 0
                || army.muster.standing + army.dead < army.ids.len()
            {
                workers.map(
                    soldiers[army.ids.clone()].chunks_mut(CHUNK).zip(army.ids.clone().step_by(CHUNK)),
                    |(soldiers, first)| {
                        for (id, soldier) in (first..).zip(soldiers) {
                            let looks =
                                soldier.duty != Duty::Fallen && (everybody || !soldier.duty.in_ranks());
                            let found = if looks { look(id) } else { None };
                            (soldier.enemy, soldier.enemy_distance) = found
                                .map_or((NOBODY, f32::MAX), |(enemy, distance)| (enemy as i32, distance));
                        }
                    },
                );
            }
            workers.map(army.battalions.iter_mut(), |battalion| {
                let nearest = battalion.edge().filter_map(look).min_by(|a, b| a.1.total_cmp(&b.1));
                battalion.enemy = nearest.map(|(enemy, distance)| (flat(poses.position[enemy]), distance));
            });
            let ranks = army.battalions.iter().filter_map(|battalion| Some(battalion.enemy?.1));
            let loose = soldiers[army.ids.clone()]
                .iter()
                .filter(|soldier| close && soldier.duty.stands())
                .map(|soldier| soldier.enemy_distance);
            if let Some((_, distance)) = army.enemy.as_mut().filter(|_| close) {
                *distance = ranks.chain(loose).fold(f32::MAX, f32::min);
            }
        }
        scouts
    }

    /// Finds a way round for whoever has an obstacle between him and where he is bound.
    pub(super) fn find_detours(&mut self, workers: &Workers) {
        let (plan, poses, step) = (self.plan, &*self.poses, self.now - 1);
        if !plan.world.has_obstacles() {
            return;
        }
        let (armies, soldiers) = (&mut self.battle.armies, &mut self.battle.soldiers);
        for army in armies.iter_mut().filter(|army| army.muster.standing > 0) {
            let radius = plan.bodies[army.ids.start].radius;
            if step.is_multiple_of(DETOUR_EVERY) && !army.battalions.is_empty() {
                let height = army
                    .battalions
                    .iter()
                    .flat_map(|battalion| battalion.members())
                    .next()
                    .map_or(0.0, |id| poses.position[id].y);
                let way = |carrier: &super::carrier::Carrier, to: Vec2| {
                    plan.world.detour(
                        level(carrier.centre()).with_y(height),
                        level(to).with_y(height),
                        radius,
                        carrier.sweep.max(3.0),
                    )
                };
                let aim = army.aim(plan).or(army.enemy.filter(|_| army.attacks()).map(|enemy| enemy.0));
                army.detour = aim.filter(|_| !army.broken).and_then(|aim| way(&army.carrier, aim));
                for battalion in army.battalions.iter_mut().filter(|_| army.broken) {
                    battalion.detour = battalion.enemy.and_then(|enemy| way(&battalion.carrier, enemy.0));
                }
            }
            let army = &*army;
            workers.map(
                soldiers[army.ids.clone()].chunks_mut(CHUNK).zip(army.ids.clone().step_by(CHUNK)),
                |(soldiers, first)| {
                    for (id, soldier) in (first..).zip(soldiers) {
                        let position = poses.position[id];
                        let passed = soldier.detour.is_some_and(|point| point.distance(flat(position)) < 0.7);
                        if !passed && !(step + 4 * id as u32).is_multiple_of(DETOUR_EVERY) {
                            continue;
                        }
                        let to = match soldier.duty {
                            Duty::Ranked | Duty::Rejoining => Some(
                                level(army.carrier_of(soldier).place(army.place_of(soldier)).0)
                                    .with_y(position.y),
                            ),
                            Duty::Free => {
                                usize::try_from(soldier.enemy).ok().map(|enemy| poses.position[enemy])
                            }
                            _ => None,
                        };
                        let astray =
                            |to: &Vec3| soldier.duty == Duty::Free || flat(*to - position).length() > 1.5;
                        soldier.detour = to
                            .filter(astray)
                            .and_then(|to| plan.world.detour(position, to, plan.bodies[id].radius, 1.0));
                    }
                },
            );
        }
    }
}
