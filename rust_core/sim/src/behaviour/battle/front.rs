//! The ranks behind a fight. Each file keeps a soldier in the fight and replaces the fallen, the flanks send more to
//! widen the front, and the rest close up.

use crowdsim_scene::{Mode, Seed};
use crowdsim_simd::{CHUNK, Workers};
use glam::Vec2;

use super::duel_ground::STANCE;
use super::{BattleStep, THINK_EVERY, ids_where};
use crate::behaviour::perception::Nearby;
use crate::model::Model;
use crate::model::battle::rules::RELEASE_DISTANCE;
use crate::state::agents::NOBODY;
use crate::state::battle::duel::Phase;
use crate::state::battle::ranks::Battalion;
use crate::state::battle::soldier::{Duty, Soldier};

/// How far others keep from a fighter, as a multiple of their summed radii.
pub const ELBOW_ROOM: f32 = 1.85;
/// The same between those who wait behind a fight.
pub const PERSONAL_ROOM: f32 = 1.6;
/// Metres beyond either of those from which a neighbour may soon be in the way.
const SOON: f32 = 0.7;
/// Seconds between the releases of one file.
const RELEASE_EVERY: f32 = 0.5;
/// The most soldiers by which each flank extends the front.
const WING: usize = 6;
/// How many ranks close up behind a fight, the seconds that it takes, and their distance then, in diameters.
pub const PRESSING_RANKS: f32 = 8.0;
const PRESS_TIME: f32 = 2.0;
pub const PRESSED_SPACING: f32 = 1.7;
/// How far those ranks surge and fall back, in radii, and the seconds of one surge.
const SURGE: f32 = 0.6;
const SURGE_TIME: f32 = 2.2;

/// Whether an agent is trading blows, or standing over the loser.
pub fn is_busy(mode: Mode, soldiers: &[Soldier], id: usize) -> bool {
    mode != Mode::APPROACH && soldiers.get(id).is_some_and(|soldier| soldier.duty == Duty::Fighting)
}

/// Metres from the nearest enemy at which a group's soldiers wait: just behind their own fighters.
pub fn stand_off(model: &Model, group: usize) -> f32 {
    let diameter = 2.0 * model.bodies[model.groups[group].ids.start].radius;
    (1.0 + ELBOW_ROOM) * diameter + STANCE * model.rules.combat[group].reach
}

/// Metres ahead of its slot that a soldier stands in ranks that press. Surges run along the ranks and back through them.
pub fn pressed_forward(model: &Model, id: usize, slot: Vec2, seconds: f32) -> f32 {
    let (radius, spacing) = (model.bodies[id].radius, model.params_of(id).spacing.max(1e-3));
    let rank = (-slot.y / spacing).clamp(0.0, PRESSING_RANKS);
    let closing = rank * (spacing - PRESSED_SPACING * 2.0 * radius).clamp(0.0, spacing / 4.0);
    if rank == PRESSING_RANKS {
        return closing;
    }
    let phase = seconds / SURGE_TIME + 0.11 * (PRESSING_RANKS - rank) + 0.13 * slot.x.abs() / spacing;
    let surge = Seed::new(model.params_of(id).team as u64).drift(phase).x;
    closing + SURGE * radius * surge * (1.0 - rank / PRESSING_RANKS)
}

impl Battalion {
    /// Releases a soldier from each file that has too few in the fight. `each` is how many a file should have, and
    /// `wings` how many more the first file and the last should.
    fn feed_front(&mut self, each: usize, wings: [usize; 2], spacing: f32, soldiers: &mut [Soldier]) {
        if self.loose == 0 {
            return self.release_front_rank(spacing, soldiers);
        }
        let files = self.files.len();
        // Where the fight is not in front, no file ever has its soldiers in line with it.
        let most = (each + 1) * files + wings[0] + wings[1];
        for file in 0..files {
            let wing = usize::from(file == 0) * wings[0] + usize::from(file == files - 1) * wings[1];
            if self.files[file].loose < each + wing && self.loose < most {
                self.release_from(file, spacing, soldiers);
            }
        }
        self.even_out(spacing, soldiers);
    }
}

impl BattleStep<'_> {
    /// Feeds the fight where an enemy is within `release` metres, and takes back soldiers with no enemy near.
    pub(super) fn rotate_ranks(&mut self, index: usize, release: f32, workers: &Workers) {
        let (model, now, director) = (self.model, self.now, &self.battle.director);
        let (army, soldiers) = (&mut self.battle.armies[index], &mut self.battle.soldiers);
        let (spacing, extra) = (model.groups[army.group].spacing, director.extra_ranks(model, army.team));
        let (advances, last) = (army.is_advancing(), army.battalions.len() - 1);
        let is_engaged = army.is_split && !director.holds_back();
        for (place, battalion) in army.battalions.iter_mut().enumerate() {
            let is_within = |metres: f32| {
                is_engaged && battalion.enemy.is_some_and(|enemy| enemy.1 < metres + spacing / 2.0)
            };
            let (is_near, presses) =
                (is_within(release), is_within(RELEASE_DISTANCE) && director.has_met() && release > 0.0);
            let change = THINK_EVERY as f32 * model.dt / PRESS_TIME;
            battalion.pressing =
                (battalion.pressing + if presses { change } else { -change }).clamp(0.0, 1.0);
            if !is_near || now < battalion.next_release || battalion.is_empty() {
                continue;
            }
            let ranks = battalion.files.iter().map(|file| file.members.len()).sum::<usize>() as f32
                / battalion.files.len() as f32;
            // The last few soldiers do not stand by and watch.
            let each = 1 + extra.ceil() as usize + usize::from(advances && ranks <= 1.0);
            let wing = if advances && director.has_met() { (0.6 * ranks) as usize } else { 0 };
            let wings = [place == 0, place == last].map(|is_flank| usize::from(is_flank) * wing.min(WING));
            battalion.feed_front(each, wings, spacing, soldiers);
            battalion.next_release = now + model.clock.steps_in(RELEASE_EVERY);
        }
        if army.stats.loose == 0 {
            return;
        }
        let is_idle =
            |id: usize| soldiers[id].duty == Duty::Free && soldiers[id].enemy_distance >= 1.6 * release;
        for id in ids_where(army.ids.clone(), workers, is_idle) {
            let soldier = &mut soldiers[id];
            // The army may have re-formed, in fewer battalions, while the soldier was away.
            soldier.battalion = soldier.battalion.min(army.battalions.len() as u32 - 1);
            let battalion = &mut army.battalions[soldier.battalion as usize];
            if !army.is_split || battalion.enemy.is_some_and(|enemy| enemy.1 > 1.3 * release + spacing / 2.0)
            {
                battalion.join(id, spacing, soldiers);
            }
        }
    }

    /// Tells those around each duel which fighters to leave room for, and those who wait which neighbours.
    pub(super) fn make_room(&mut self, nearby: Nearby, workers: &Workers) {
        let (model, agents, battle) = (self.model, &*self.agents, &mut *self.battle);
        for id in battle.bystanders.drain(..) {
            battle.soldiers[id as usize].gives_room_to = [NOBODY; 3];
        }
        // Metres to spare.
        let room = |soldiers: &[Soldier], id: usize, other: i32| {
            let Ok(other) = usize::try_from(other) else { return SOON };
            let radii = if is_busy(agents.mode[other], soldiers, other) { ELBOW_ROOM } else { PERSONAL_ROOM };
            let apart = model.world.offset(agents.position[id], agents.position[other]).length();
            apart - radii * (model.bodies[id].radius + model.bodies[other].radius)
        };
        // Puts another agent among a soldier's tightest neighbours, if it is tighter than one of them.
        let consider = |soldiers: &[Soldier], id: usize, tightest: &mut [i32; 3], other: usize| {
            if agents.active(other) && !tightest.contains(&(other as i32)) {
                let own = room(soldiers, id, other as i32);
                if let Some(place) = tightest.iter().position(|&it| own < room(soldiers, id, it)) {
                    tightest[place..].rotate_right(1);
                    tightest[place] = other as i32;
                }
            }
        };
        let (soldiers, bystanders) = (&mut battle.soldiers, &mut battle.bystanders);
        let mut keep = |soldiers: &mut [Soldier], id: usize, tightest: [i32; 3]| {
            let before = std::mem::replace(&mut soldiers[id].gives_room_to, tightest);
            bystanders.extend((before[0] == NOBODY && tightest[0] != NOBODY).then_some(id as u32));
        };
        for duel in battle.duels.iter().filter(|duel| duel.phase != Phase::Approach) {
            for fighter in duel.fighters().filter(|&id| agents.active(id)) {
                nearby(fighter, &mut |id| {
                    if let Some(soldier) = soldiers.get(id).filter(|_| duel.fighters().all(|it| it != id)) {
                        let mut tightest = soldier.gives_room_to;
                        consider(soldiers, id, &mut tightest, fighter);
                        keep(soldiers, id, tightest);
                    }
                });
            }
        }
        // An army that is behind with a directed outcome crowds in.
        let is_hurried = |team: usize| battle.director.extra_ranks(model, team) > 0.0;
        for army in battle.armies.iter().filter(|army| army.stats.fighting > 0 && !is_hurried(army.team)) {
            let is_loose =
                |id: usize| matches!(soldiers[id].duty, Duty::Free | Duty::Fighting | Duty::Routed);
            let mut waiting = ids_where(army.ids.clone(), workers, is_loose);
            let files = army.battalions.iter().filter(|it| it.pressing > 0.0).flat_map(|it| &it.files);
            waiting.extend(
                files
                    .flat_map(|file| file.members.iter().take(PRESSING_RANKS as usize + 1))
                    .map(|&id| id as usize),
            );
            let found = workers.map(waiting.chunks(CHUNK / 4), |ids| {
                Vec::from_iter(ids.iter().filter(|&&id| agents.mode[id] != Mode::SHOOT).map(|&id| {
                    let mut tightest = soldiers[id].gives_room_to;
                    nearby(id, &mut |other| {
                        if agents.target[id] != other as i32 {
                            consider(soldiers, id, &mut tightest, other);
                        }
                    });
                    (id, tightest)
                }))
            });
            found.into_iter().flatten().for_each(|(id, tightest)| keep(soldiers, id, tightest));
        }
    }
}
