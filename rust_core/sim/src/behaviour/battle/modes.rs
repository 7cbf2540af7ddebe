//! The modes that soldiers show while no duel or order controls them.

use crowdsim_scene::Mode;
use crowdsim_scene::math::flat;
use crowdsim_simd::Workers;

use super::archery::SHOOT_TIME;
use super::{BattleStep, runs_of};
use crate::model::battle::rules::RELEASE_DISTANCE;
use crate::state::battle::soldier::Duty;

impl BattleStep<'_> {
    /// Sets the modes of an army's soldiers, and takes those who have reached their slots back into the ranks.
    pub(super) fn update_modes(&mut self, index: usize, workers: &Workers) {
        let (model, now, army) = (self.model, self.now, &mut self.battle.armies[index]);
        if army.heard_at.iter().all(|&step| step <= now) {
            army.heard_at.clear();
        }
        let (army, battle, agents) = (&self.battle.armies[index], &*self.battle, &*self.agents);
        let has_foes = !model.rules.foes[army.team].is_empty();
        let shooting = army.volley.is_some_and(|step| now < step + model.clock.steps_in(SHOOT_TIME));
        let waits = self.battle.director.pace == Some(0.0);
        let shown = match army.stance {
            _ if shooting => Mode::SHOOT,
            Mode::HOLD | Mode::CHEER if army.route.has_destination() => Mode::MARCH,
            Mode::CHEER => Mode::CHEER,
            _ if has_foes && army.enemy.is_none() && !army.route.has_destination() => Mode::VICTORY,
            Mode::MARCH if !has_foes && !army.route.has_destination() => Mode::IDLE,
            Mode::MARCH | Mode::CHARGE if waits || army.attacks() && army.shoots(model) => Mode::HOLD,
            stance => stance,
        };
        let unranked = army.battalions.is_empty() && matches!(shown, Mode::IDLE | Mode::VICTORY);
        let may_press = matches!(shown, Mode::MARCH | Mode::CHARGE | Mode::HOLD) && !army.withdraws();
        let is_fighting = self.battle.director.has_met();
        let change = |id: usize| {
            let (soldier, present) = (&battle.soldiers[id], agents.mode[id]);
            let has_rejoined = soldier.duty == Duty::Rejoining && {
                let place = army.anchor_of(soldier).to_world(soldier.slot + soldier.jitter).0;
                model.world.flat_offset(flat(agents.position[id]), place).length() < 0.8
            };
            let duty = if has_rejoined { Duty::Ranked } else { soldier.duty };
            let mode = match duty {
                _ if battle.cavalry.sets_mode(id, present) => present,
                Duty::Rejoining if shown != Mode::VICTORY => Mode::REJOIN,
                // A soldier that steers individually, with no enemy, is marching for as long as it walks.
                Duty::Free if unranked && agents.velocity[id].length() > 0.5 => Mode::MARCH,
                Duty::Ranked if may_press && army.battalions[soldier.battalion as usize].pressing > 0.0 => {
                    Mode::PRESS
                }
                Duty::Free if may_press && is_fighting && soldier.enemy_distance < RELEASE_DISTANCE => {
                    Mode::PRESS
                }
                Duty::Ranked | Duty::Rejoining | Duty::Free => shown,
                _ => present,
            };
            // An order takes a moment to reach every soldier.
            let changes = mode != present
                && army.steps_until_heard(id, now) == 0
                && now >= army.ramp.start + model.clock.steps_in(0.5 * model.bodies[id].reaction_lag());
            (changes || has_rejoined).then_some((id, duty, if changes { mode } else { present }))
        };
        let changes = workers.map(runs_of(army.ids.clone()), |ids| Vec::from_iter(ids.filter_map(change)));
        for (id, duty, mode) in changes.into_iter().flatten() {
            self.battle.soldiers[id].duty = duty;
            self.agents.set_mode(id, mode, now);
        }
    }
}
