//! Pairing for duels. Free enemies pair off nearest first, each pair on ground of its own.

use std::collections::HashMap;

use crowdsim_scene::Mode;
use crowdsim_simd::{CHUNK, Workers};

use super::enemy_search::EnemyIndex;
use super::{BattleStep, ids_where};
use crate::model::battle::rules::RELEASE_DISTANCE;
use crate::state::battle::soldier::Duty;

/// Metres within which a free soldier takes on a free enemy, and a ranked enemy.
const ENGAGE_RANGE: f32 = RELEASE_DISTANCE + 3.0;
const ENGAGE_RANGE_IN_RANKS: f32 = 3.2;
/// How many times a soldier that lost its choice to a nearer soldier chooses again.
const ROUNDS: usize = 3;
/// With more than this many soldiers waiting for a fight, they take turns to look for one.
const MAX_SEEKERS: usize = 400;

impl BattleStep<'_> {
    pub(super) fn pair_off(&mut self, enemies: &EnemyIndex, workers: &Workers) {
        if self.battle.director.holds_back() {
            return;
        }
        let armies = self
            .battle
            .armies
            .iter()
            .filter(|army| !army.withdraws() && (army.is_split || army.stats.loose > 0));
        let eager = |id: usize| {
            let soldier = &self.battle.soldiers[id];
            soldier.duty == Duty::Free
                && self.model.params_of(id).mount.is_none()
                && self.agents.present[id]
                && self.now > self.model.bodies[id].start
                && soldier.enemy_distance < self.engage_range(id)
        };
        let mut seekers: Vec<usize> =
            armies.flat_map(|army| ids_where(army.ids.clone(), workers, eager)).collect();
        if seekers.is_empty() {
            return;
        }
        if seekers.len() > MAX_SEEKERS {
            seekers.retain(|&id| (self.model.bodies[id].seed.at(self.now).bits()).is_multiple_of(3));
        }
        let mut taken = self.taken_ground();
        for _ in 0..ROUNDS {
            let choices = workers.map(seekers.chunks(CHUNK / 8), |ids| {
                // Most soldiers have no room to fight. Finding that out in parallel leaves little for the serial pass.
                let choices = ids.iter().filter_map(|&id| self.choose(id, enemies));
                choices
                    .filter(|&(_, id, enemy)| self.find_ground(id, enemy, &taken).is_some())
                    .collect::<Vec<_>>()
            });
            let mut choices: Vec<_> = choices.into_iter().flatten().collect();
            choices.sort_unstable();
            seekers.clear();
            for (_, id, enemy) in choices {
                if self.battle.soldiers[id].duty != Duty::Free {
                    continue;
                } else if self.battle.soldiers[enemy].duty == Duty::Fighting {
                    seekers.push(id);
                } else if let Some(ground) = self.find_ground(id, enemy, &taken) {
                    taken.insert(ground);
                    let duel = self.start_duel(id, enemy, ground);
                    self.battle.duels.push(duel);
                }
            }
        }
        self.join_duels(enemies);
    }

    /// How far off a soldier looks for an opponent. A hero must see past its clear zone.
    fn engage_range(&self, id: usize) -> f32 {
        ENGAGE_RANGE + self.combat(id).clear_zone + self.combat(id).reach + 2.0 * self.model.bodies[id].radius
    }

    /// A soldier's choice of opponent, as its sort key: distance, own id, opponent.
    fn choose(&self, id: usize, enemies: &EnemyIndex) -> Option<(u32, usize, usize)> {
        let position = self.agents.position[id];
        let close = ENGAGE_RANGE_IN_RANKS + self.combat(id).clear_zone + 2.0 * self.model.bodies[id].radius;
        let army = |id: usize| &self.battle.armies[usize::from(self.battle.soldiers[id].army)];
        let open = |other: usize| {
            let at = position + self.model.world.offset(position, self.agents.position[other]);
            let in_reach = match self.battle.soldiers[other].duty {
                Duty::Free => true,
                Duty::Ranked | Duty::Rejoining | Duty::Detached => {
                    at.distance(position) < close + self.combat(other).clear_zone
                }
                _ => false,
            };
            let caught = !army(other).withdraws() || army(id).stance == Mode::CHARGE;
            in_reach
                && caught
                && self.model.params_of(other).mount.is_none()
                && self.model.world.is_clear(position, at)
        };
        let (enemy, distance) =
            enemies.nearest(self.model.params_of(id).team, position, self.engage_range(id), open)?;
        Some((distance.to_bits(), id, enemy))
    }

    /// Lets soldiers that found no free enemy join a duel that has room.
    fn join_duels(&mut self, enemies: &EnemyIndex) {
        if self.model.rules.combat.iter().all(|combat| combat.attackers < 2) {
            return;
        }
        let mut duels = std::mem::take(&mut self.battle.duels);
        let duel_of: HashMap<usize, usize> = duels
            .iter()
            .enumerate()
            .flat_map(|(index, duel)| duel.fighters().map(move |id| (id, index)))
            .collect();
        let armies: Vec<_> =
            self.battle.armies.iter().filter(|army| !army.withdraws()).map(|army| army.ids.clone()).collect();
        for id in armies.into_iter().flatten() {
            if self.battle.soldiers[id].duty != Duty::Free
                || !self.agents.present[id]
                || self.model.params_of(id).mount.is_some()
            {
                continue;
            }
            let position = self.agents.position[id];
            let open = |other: usize| {
                duel_of.get(&other).is_some_and(|&duel| self.has_room(&duels[duel], other))
                    && self.model.world.is_clear(position, self.agents.position[other])
            };
            if let Some((victim, _)) =
                enemies.nearest(self.model.params_of(id).team, position, ENGAGE_RANGE / 2.0, open)
            {
                self.join_duel(&mut duels[duel_of[&victim]], id, victim);
            }
        }
        self.battle.duels = duels;
    }
}
