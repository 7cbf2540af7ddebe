//! Soldiers: enemies pair off, duel, die and find the next opponent. One record owns each duel.

use crowdsim_geometry::Ease;
use glam::Vec3;

use crate::event::Log;
use crate::math::flat;
use crate::plan::Plan;
use crate::point_tree::PointTree;
use crate::state::{NOBODY, Poses, State};
use crate::step::{Intent, Manner, steer};
use crate::{Cast, Event, EventKind, Kind, Mode, Scene, Workers};

const NOTICE: f32 = 6.0;
const DEATH: f32 = 1.5;

pub struct Rules {
    teams: Vec<Option<usize>>,
    strength: Vec<f32>,
    reach: Vec<f32>,
}

impl Rules {
    pub fn new(scene: &Scene, cast: &Cast) -> Self {
        Self {
            teams: cast
                .groups
                .iter()
                .map(|group| (group.kind == Kind::Soldier).then_some(group.team))
                .collect(),
            strength: scene.groups.iter().map(|group| group.strength()).collect(),
            reach: scene.groups.iter().map(|group| group.reach()).collect(),
        }
    }

    pub fn groups_fight(&self, a: usize, b: usize) -> bool {
        matches!((self.teams[a], self.teams[b]), (Some(a), Some(b)) if a != b)
    }
}

#[derive(Clone, Copy, Debug)]
struct Duel {
    fighters: [usize; 2],
    phase: Mode,
    deadline: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Battle {
    duels: Vec<Duel>,
    enemy: Vec<i32>,
}

impl Battle {
    pub fn new(_: &Scene, plan: &Plan, poses: &mut Poses, _: &mut Log) -> Self {
        let mut battle = Self::default();
        for id in soldiers(plan) {
            poses.mode[id] = Mode::MARCH;
            battle.enemy.resize(id + 1, NOBODY);
        }
        battle
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.duels[..]) + size_of_val(&self.enemy[..])
    }

    pub fn intent(&self, plan: &Plan, state: &State, id: usize) -> Intent {
        let (poses, body) = (&state.poses, &plan.bodies[id]);
        let to =
            |other: i32| plan.world.offset(poses.position[id], poses.position[other as usize]).with_y(0.0);
        let moving = |want: Vec3| Intent {
            want,
            top: want.length().max(body.speed),
            manner: Manner::Straight,
            ..Intent::STILL
        };
        match poses.mode[id] {
            Mode::MARCH if self.enemy[id] == NOBODY => {
                steer::blend(plan, state, id, &plan.profile(id).weights)
            }
            Mode::MARCH => moving(to(self.enemy[id]).normalize_or_zero() * body.speed),
            Mode::APPROACH => moving(steer::arrive(to(poses.target[id]) / 2.0, body.max_speed, plan.dt)),
            Mode::DUEL => Intent { look: flat(to(poses.target[id])), manner: Manner::Firm, ..Intent::STILL },
            _ => Intent { manner: Manner::Firm, ..Intent::STILL },
        }
    }
}

fn soldiers(plan: &Plan) -> impl Iterator<Item = usize> {
    plan.profiles
        .iter()
        .filter(|profile| profile.kind == Kind::Soldier)
        .flat_map(|profile| profile.ids.clone())
}

pub type Nearby<'a> = &'a (dyn Fn(usize, &mut dyn FnMut(usize)) + Sync);

pub fn decide(plan: &Plan, state: &mut State, _: Nearby, _: &Workers, log: &mut Log) {
    let State { step, poses, battle, .. } = state;
    let (now, group) = (*step + 1, |id: usize| usize::from(plan.bodies[id].group));
    let after = |seconds| now + plan.clock.steps_in(seconds);
    if step.is_multiple_of(4) {
        let tree = PointTree::new(
            soldiers(plan).filter(|&id| poses.active(id)).map(|id| (id as u32, poses.position[id])),
        );
        let mut pairs = Vec::new();
        for id in soldiers(plan).filter(|&id| poses.mode[id] == Mode::MARCH) {
            let hostile = |other: u32| plan.rules.groups_fight(group(id), group(other as usize));
            battle.enemy[id] =
                tree.nearest(poses.position[id], f32::MAX, hostile).map_or(NOBODY, |found| found.0 as i32);
            let free = tree.nearest(poses.position[id], NOTICE, |other| {
                hostile(other) && poses.mode[other as usize] == Mode::MARCH
            });
            pairs.extend(free.map(|(other, distance)| (distance.to_bits(), id, other as usize)));
        }
        pairs.sort_unstable();
        for (_, a, b) in pairs {
            if poses.mode[a] == Mode::MARCH && poses.mode[b] == Mode::MARCH {
                battle.duels.push(Duel { fighters: [a, b], phase: Mode::APPROACH, deadline: after(6.0) });
                for (id, other) in [(a, b), (b, a)] {
                    poses.set_mode(id, Mode::APPROACH, now);
                    poses.target[id] = other as i32;
                }
            }
        }
    }
    battle.duels.retain_mut(|duel| {
        let [a, b] = duel.fighters;
        let key = plan.bodies[a].key.at(now);
        let gap = flat(plan.world.offset(poses.position[a], poses.position[b])).length()
            - plan.bodies[a].radius
            - plan.bodies[b].radius;
        if duel.phase == Mode::APPROACH && gap <= plan.rules.reach[group(a)] {
            (duel.phase, duel.deadline) = (Mode::DUEL, after(2.0 + 3.0 * key.unit()));
            duel.fighters.iter().for_each(|&id| poses.set_mode(id, Mode::DUEL, now));
        } else if duel.phase == Mode::DUEL && now >= duel.deadline {
            let [sa, sb] = duel.fighters.map(|id| plan.rules.strength[group(id)]);
            let [winner, loser] = if key.unit() < sa / (sa + sb) { [a, b] } else { [b, a] };
            *duel = Duel { fighters: [winner, loser], phase: Mode::DYING, deadline: after(DEATH) };
            poses.set_mode(winner, Mode::VICTORY, now);
            poses.set_mode(loser, Mode::DYING, now);
            let place = plan.world.global(poses.position[loser]);
            log.events.push(Event {
                step: now,
                kind: EventKind::Death,
                place,
                agent: loser as u32,
                other: winner as i32,
            });
        } else if duel.phase == Mode::DYING {
            let time = (now - poses.since[b]) as f32 * plan.dt / DEATH;
            poses.angles[b].x = -std::f32::consts::FRAC_PI_2 * Ease::Accelerate.at((1.6 * time).min(1.0));
        }
        if now >= duel.deadline {
            poses.set_mode(a, Mode::MARCH, now);
            poses.set_mode(b, if duel.phase == Mode::DYING { Mode::DEAD } else { Mode::MARCH }, now);
            (poses.target[a], poses.target[b]) = (NOBODY, NOBODY);
        }
        now < duel.deadline
    });
}
