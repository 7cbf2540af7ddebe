//! The clips that one body plays: which clips each mode uses, and how they blend with speed.

use std::sync::OnceLock;

use crowdsim_character::{Biped, Clip, Mixer, Playing, Skeleton, Transform, motions};
use crowdsim_scene::{Agent, Kind, Mode, REAR_TIME};
use glam::Vec3;

use super::gait::{Cadence, FootPlacement, Gait};
use super::layer_clip::LayerClip;
use super::quadruped::Quadruped;
use super::rearing;
use super::retargeter::Retargeter;
use super::seating::{self, Seating};
use crate::ease::ramp;

/// The share of a wing's or a tail's rate that does not depend on speed.
pub const STEADY_BEAT: f32 = 0.45;

/// What a clip is for.
#[derive(Clone, Copy)]
pub enum ClipRole {
    Idle,
    /// A quick loop on the spot, such as clapping, or getting on or off a seat.
    Lively,
    /// A clip that its body seldom or never plays.
    Spare,
    /// A clip that plays once now and then, and starts and ends in an idle.
    Gesture,
    Gait,
    /// `event_time` is in seconds into the clip.
    Action {
        event_time: f32,
    },
    Death,
}

/// A clip that is played on the spot.
pub struct IdleClip {
    pub clip: Clip,
    pub placements: [FootPlacement; 2],
    /// Whether its feet stay where they are, and so can be planted.
    pub keeps_feet: bool,
    /// For a seated clip: the metres from the floor to the seat that it was made on.
    pub seat: f32,
    role: ClipRole,
}

/// A clip that is timed to an event.
pub struct ActionClip {
    pub clip: Clip,
    /// Seconds into the clip at which the event falls.
    pub event_time: f32,
    /// Whether it leaps or spins, and so must move the feet.
    pub lunges: bool,
    /// The hand that strikes: 0 is the left.
    pub side: usize,
}

pub struct DeathClip {
    pub clip: Clip,
    /// Where the body ends up.
    pub middle: Vec3,
}

/// The clips of one mode, as indices: its choice of idles, of walks and of runs.
#[derive(Clone, Default)]
pub struct ModeClips {
    idles: Vec<usize>,
    gaits: [Vec<usize>; 2],
    /// Whether the idle keeps playing through slow steps, as in a duel.
    holds_idle: bool,
    /// Whether a flyer has a clip for gliding or drifting.
    pub glides: bool,
    /// The gaits in which a flyer turns hard to the left and right, if it has any.
    turns: [Option<usize>; 2],
    /// Whether they differ from the body's usual clips.
    pub is_special: bool,
    /// Whether its idle plays once, with its own travel, and nothing else plays.
    pub plays_once: bool,
    pub is_seated: bool,
}

/// The parameters of the locomotion blend at some velocity.
#[derive(Clone, Copy)]
pub struct Pace {
    pub speed: f32,
    /// Metres forward in a cycle.
    pub stride: f32,
    /// From 0 to 1: the size of the steps against a full stride, and the weight of the run against the walk.
    pub stepping: f32,
    pub running: f32,
}

impl ModeClips {
    /// The weight of the gaits against the idle.
    pub fn gait_weight(&self, pace: Pace) -> f32 {
        pace.stepping
            * f32::from(!self.plays_once)
            * if self.holds_idle { ramp(pace.speed, 1.0, 1.8) } else { 1.0 }
    }
}

#[derive(Default)]
pub struct ClipSet {
    idles: Vec<IdleClip>,
    gaits: Vec<Gait>,
    /// By mode.
    modes: Vec<ModeClips>,
    pub attacks: Vec<ActionClip>,
    pub blocks: Vec<ActionClip>,
    pub hits: Vec<ActionClip>,
    pub shots: Vec<ActionClip>,
    pub brandishes: Vec<Clip>,
    pub deaths: Vec<DeathClip>,
    pub seating: Option<Seating>,
    /// Whether the body is a spectator's, and so takes no steps.
    pub stays: bool,
    /// By the scene's layers.
    pub layers: Vec<Option<LayerClip>>,
    /// The gait between the walk and the run, which only four legs use.
    trot: Option<usize>,
    pub cadence: Cadence,
    /// The stride of a full step, and the strides over which a walk becomes a run. For a non-biped these are speeds.
    full_stride: f32,
    run_transition: [f32; 2],
    /// Of [`ClipSet::clips`]. A body whose motion is matched may never need it.
    mixer: OnceLock<Mixer>,
}

/// Picks a choice by the lowest 16 of some random bits.
pub fn pick<T>(choices: &[T], bits: u64) -> &T {
    &choices[(((bits & 0xffff) * choices.len() as u64) >> 16) as usize]
}

impl ClipSet {
    pub fn new(retargeter: &mut Retargeter) -> Self {
        let mut all = Self::default();
        let kind = retargeter.group.kind();
        let usual = if kind.walks() { all.add_walking(retargeter) } else { all.add_flying(retargeter) };
        all.modes = vec![usual; retargeter.modes.len()];
        if kind == Kind::Soldier {
            let guard = all.add_idles(retargeter.action("guard"), retargeter.biped);
            for mode in [Mode::APPROACH, Mode::DUEL, Mode::PRESS, Mode::VICTORY]
                .into_iter()
                .filter(|_| !guard.is_empty())
            {
                let clips = &mut all.modes[usize::from(mode.0)];
                (clips.idles, clips.holds_idle, clips.is_special) =
                    (guard.clone(), matches!(mode, Mode::DUEL | Mode::PRESS), true);
            }
            all.add_fighting(retargeter);
        }
        if kind.walks() {
            let cheer = all.add_idles(retargeter.action("cheer"), retargeter.biped);
            for mode in [Mode::CHEER, Mode::VICTORY].into_iter().filter(|_| !cheer.is_empty()) {
                let clips = &mut all.modes[usize::from(mode.0)];
                (clips.idles, clips.is_special) = (cheer.clone(), true);
            }
        }
        (all.seating, all.stays) = (Seating::new(retargeter), kind == Kind::Spectator);
        if all.stays {
            all.idles.iter_mut().for_each(|idle| idle.role = ClipRole::Spare);
        }
        for mode in 0..all.modes.len() {
            all.add_mode(retargeter, mode);
        }
        all.add_charge_modes(retargeter);
        if all.stays {
            all.modes[usize::from(Mode::HOLD.0)] = all.modes[usize::from(Mode::STAND.0)].clone();
        }
        all.layers =
            (0..retargeter.scene.played_layers().len()).map(|index| retargeter.layer(index)).collect();
        all
    }

    fn add_walking(&mut self, retargeter: &mut Retargeter) -> ModeClips {
        let (mut idle, mut deaths) = (retargeter.action("idle"), retargeter.action("death"));
        idle.extend(idle.is_empty().then(|| retargeter.rest_clip()));
        deaths.extend(deaths.is_empty().then(|| retargeter.topple(&idle[0])));
        // The simulation picks among the lengths, so each character of a mix needs a clip for each.
        let lengths = retargeter.scene.deaths(retargeter.group);
        let count = if lengths.len() > 1 { lengths.len() } else { deaths.len() };
        for (clip, duration) in deaths.into_iter().cycle().zip(lengths.into_iter().cycle()).take(count) {
            let last = &clip.poses[clip.poses.len() - 1];
            let middle =
                retargeter.biped.map_or(Vec3::ZERO, |biped| biped.humanoid.pelvis(&biped.skeleton, last));
            self.deaths
                .push(DeathClip { clip: Clip { duration, cycle: None, ..clip }, middle: middle.with_y(0.0) });
        }
        let [mut walk, mut run] = ["walk", "run"].map(|action| retargeter.action(action));
        walk.extend(walk.is_empty().then(|| run.first().unwrap_or(&idle[0]).clone()));
        run.extend(run.is_empty().then(|| walk[0].clone()));
        let gaits = [walk, run].map(|clips| self.add_gaits(clips, retargeter.biped));
        if retargeter.biped.is_none() {
            self.trot = self.add_gaits(retargeter.action("trot"), None).first().copied();
        }
        let [walk, run] = [0, 1].map(|which| &self.gaits[gaits[which][0]]);
        let [slow, fast] = [walk, run].map(|gait| gait.clip.cycle.map_or(0.0, |cycle| cycle.speed));
        (self.cadence, self.full_stride, self.run_transition) = match retargeter.biped {
            Some(Biped { leg, .. }) => {
                let (cadence, run_transition) = walk.tempo(*leg);
                (cadence, (0.8 * walk.stride).min(1.3 * leg), run_transition)
            }
            None => {
                let between = (slow + fast).max(0.01) / 2.0;
                (
                    Cadence { per_second: 1.0, per_metre: 0.0 },
                    (0.4 * slow).max(0.01),
                    [0.9 * between, 1.1 * between],
                )
            }
        };
        ModeClips { idles: self.add_idles(idle, retargeter.biped), gaits, ..ModeClips::default() }
    }

    fn add_flying(&mut self, retargeter: &mut Retargeter) -> ModeClips {
        let actions =
            if retargeter.group.kind() == Kind::Fish { ["swim", "drift"] } else { ["flap", "glide"] };
        let [mut beats, mut rest] = actions.map(|action| retargeter.action(action));
        let glides = !rest.is_empty();
        beats.extend(beats.is_empty().then(|| retargeter.rest_clip()));
        rest.extend(rest.is_empty().then(|| retargeter.rest_clip()));
        let rate = 1.0 / beats[0].duration.max(0.02);
        self.cadence = Cadence { per_second: STEADY_BEAT * rate, per_metre: 0.0 };
        let beats = self.add_gaits(beats, None);
        let turns = ["turn_left", "turn_right"]
            .map(|action| self.add_gaits(retargeter.action(action), None).first().copied());
        ModeClips {
            idles: self.add_idles(rest, None),
            gaits: [beats.clone(), beats],
            glides,
            turns,
            ..ModeClips::default()
        }
    }

    fn add_fighting(&mut self, retargeter: &mut Retargeter) {
        let (biped, shoots) = (retargeter.biped, retargeter.group.bow_range() > 0.0);
        let mut actions = |action: &str, built_in: f32, guess: &dyn Fn(&Clip) -> f32| {
            let is_own = retargeter.has_own(action);
            let timed = |clip: Clip| ActionClip {
                event_time: if is_own { guess(&clip) } else { built_in },
                lunges: action == "attack" && biped.is_some_and(|biped| lunges(&clip, biped)),
                side: biped.filter(|_| is_own).map_or(1, |biped| striking_hand(&clip, biped)),
                clip: Clip { cycle: None, ..clip },
            };
            retargeter.action(action).into_iter().map(timed).collect::<Vec<_>>()
        };
        let quickest = |clip: &Clip| biped.map_or(clip.duration / 2.0, |biped| quickest_hand(clip, biped));
        self.attacks = actions("attack", motions::BLOW_TIME, &quickest);
        self.blocks = actions("block", motions::BLOW_TIME, &|clip| 0.4 * clip.duration);
        self.hits = actions("hit", motions::BLOW_TIME, &|clip| 0.1 * clip.duration);
        if shoots {
            self.shots = actions("shoot", motions::ARROW_RELEASE_TIME, &quickest);
        }
        self.brandishes =
            retargeter.action("brandish").into_iter().map(|clip| Clip { cycle: None, ..clip }).collect();
    }

    /// A spearman's brace, or a mount's rear.
    fn add_charge_modes(&mut self, retargeter: &mut Retargeter) {
        let (mode, clips) = if retargeter.group.spears() && retargeter.group.kind() == Kind::Soldier {
            (Mode::BRACE, retargeter.action("brace"))
        } else if retargeter.biped.is_none() && retargeter.scene.is_cavalry(retargeter.group) {
            let (skeleton, standing) =
                (retargeter.skeleton, &self.idles[self.modes[0].idles[0]].clip.poses[0]);
            let generated = || Some(rearing::generated(skeleton, &self.quadruped(skeleton)?, standing));
            let clip = retargeter.action("rear").into_iter().next().or_else(generated);
            (Mode::REAR, Vec::from_iter(clip.map(|clip| Clip { duration: REAR_TIME, cycle: None, ..clip })))
        } else {
            return;
        };
        if !clips.is_empty() {
            let (idles, plays_once) = (self.add_idles(clips, retargeter.biped), mode == Mode::REAR);
            self.idles[idles[0]..]
                .iter_mut()
                .filter(|_| plays_once)
                .for_each(|it| it.role = ClipRole::Lively);
            let clips = &mut self.modes[usize::from(mode.0)];
            (clips.idles, clips.is_special, clips.holds_idle, clips.plays_once) =
                (idles, true, true, plays_once);
        }
    }

    /// A mode's own clip replaces the walk or the run if it takes steps, and otherwise the idle.
    fn add_mode(&mut self, retargeter: &mut Retargeter, mode: usize) {
        let (gaits, mut idles) = retargeter.mode(mode);
        let (number, sitter) = (Mode(mode as u8), retargeter.biped.filter(|_| self.seating.is_some()));
        let is_seated = number.is_seated() || retargeter.user_mode(mode).is_some_and(|it| it.seated());
        if let Some(biped) = sitter {
            idles.iter_mut().filter(|_| is_seated).for_each(|clip| biped.move_to_seat(clip, |_| 1.0));
            if idles.is_empty() {
                idles = seating::built_in(retargeter, biped, number);
            }
            if is_seated && idles.is_empty() && number > Mode::SIT {
                self.modes[mode] = self.modes[usize::from(Mode::SIT.0)].clone();
            }
            self.modes[mode].is_seated = is_seated;
        }
        self.modes[mode].is_special |= !(gaits.is_empty() && idles.is_empty());
        self.modes[mode].plays_once =
            !idles.is_empty() && retargeter.user_mode(mode).is_some_and(|it| it.once());
        let is_run =
            |clip: &Clip| clip.cycle.and_then(|cycle| cycle.contacts).is_some_and(|[left, _]| left[1] < 0.42);
        let (runs, walks): (Vec<Clip>, Vec<Clip>) = gaits.into_iter().partition(is_run);
        for (which, clips) in [walks, runs].into_iter().enumerate().filter(|(_, clips)| !clips.is_empty()) {
            self.modes[mode].gaits[which] = self.add_gaits(clips, retargeter.biped);
            self.modes[mode].turns = [None; 2];
        }
        if !idles.is_empty() {
            self.modes[mode].idles =
                self.add_idles(idles, retargeter.biped.filter(|_| !self.modes[mode].plays_once));
            let is_lively = matches!(number, Mode::CLAP | Mode::CLAP_SEATED | Mode::CHEER);
            for idle in &mut self.idles[self.modes[mode].idles[0]..] {
                idle.seat = sitter.map_or(0.0, |biped| biped.seat_under(&idle.clip.poses[0]));
                idle.role = match self.stays {
                    true if is_lively => ClipRole::Lively,
                    false if number.is_of_spectators() => ClipRole::Spare,
                    _ => idle.role,
                };
            }
        }
    }

    fn add_gaits(&mut self, clips: Vec<Clip>, biped: Option<&Biped>) -> Vec<usize> {
        let first = self.gaits.len();
        self.gaits.extend(clips.into_iter().map(|clip| Gait::new(clip, biped)));
        (first..self.gaits.len()).collect()
    }

    fn add_idles(&mut self, clips: Vec<Clip>, biped: Option<&Biped>) -> Vec<usize> {
        let first = self.idles.len();
        for clip in clips {
            let placements = [0, 1].map(|side| {
                biped.map_or(FootPlacement::default(), |biped| FootPlacement::of(biped, &clip.poses[0], side))
            });
            let is_still = |biped: &Biped, pose: &[Transform], side: usize| {
                let foot = biped.humanoid.leg(side)[2];
                let flat = placements[side].place.with_y(biped.t_pose[foot].translation.y);
                biped.skeleton.global(pose, foot).translation.distance(flat) < 0.12 * biped.leg
                    && (biped.rotation_from_t_pose(pose, foot) * Vec3::Y).y > 0.6
            };
            let keeps_feet = biped
                .is_some_and(|b| clip.poses.iter().all(|pose| is_still(b, pose, 0) && is_still(b, pose, 1)));
            self.idles.push(IdleClip { clip, placements, keeps_feet, seat: 0.0, role: ClipRole::Idle });
        }
        (first..self.idles.len()).collect()
    }

    pub fn for_mode(&self, mode: Mode) -> &ModeClips {
        self.modes.get(usize::from(mode.0)).unwrap_or(&self.modes[0])
    }

    pub fn idle(&self, clips: &ModeClips, choice: u64) -> &IdleClip {
        &self.idles[*pick(&clips.idles, choice >> 24)]
    }

    /// The walk and the run.
    pub fn gaits(&self, clips: &ModeClips, choice: u64) -> [&Gait; 2] {
        [0, 1].map(|which| &self.gaits[*pick(&clips.gaits[which], choice >> 40)])
    }

    /// A gait, by the index that a [`Quadruped`] has for it.
    pub fn gait(&self, index: usize) -> &Gait {
        &self.gaits[index]
    }

    /// The legs and the usual gaits of a four-legged body.
    pub fn quadruped(&self, skeleton: &Skeleton) -> Option<Quadruped> {
        let usual = &self.modes[0];
        let gaits = [usual.gaits[0][0]].into_iter().chain(self.trot).chain([usual.gaits[1][0]]);
        let gaits: Vec<_> = gaits.map(|index| (index, &self.gaits[index].clip)).collect();
        Quadruped::new(skeleton, &self.idles[usual.idles[0]].clip, &gaits)
    }

    /// The gait for a hard turn: to the left for a positive change of yaw.
    pub fn turn(&self, clips: &ModeClips, yaw: f32) -> Option<&Gait> {
        clips.turns[usize::from(yaw < 0.0)].map(|index| &self.gaits[index])
    }

    /// `velocity` is in model space, and `sustained` is the speed over a longer time.
    pub fn pace(&self, velocity: Vec3, sustained: f32) -> Pace {
        let rate = self.cadence.at((velocity * Agent::EFFORT).length());
        let stride = velocity.z.max(0.0) / rate;
        let running =
            ramp(sustained / self.cadence.at(sustained), self.run_transition[0], self.run_transition[1]);
        Pace { speed: velocity.length(), stride, stepping: ramp(stride, 0.0, self.full_stride), running }
    }

    /// The index of one of [`ClipSet::clips`], and the phase of a time in it.
    pub fn locate(&self, clip: &Clip, time: f32) -> (usize, f32) {
        (self.clips().position(|other| std::ptr::eq(other, clip)).unwrap_or(0), clip.phase(time))
    }

    /// A time in one of its clips, as a part of a blend.
    pub fn playing(&self, clip: &Clip, time: f32, weight: f32) -> Playing {
        let (clip, phase) = self.locate(clip, time);
        Playing { clip, phase, weight }
    }

    /// Fills `pose` with a blend of its clips.
    pub fn blend(&self, playing: &[Playing], pose: &mut Vec<Transform>) {
        self.mixer.get_or_init(|| Mixer::new(&Vec::from_iter(self.clips()))).blend(playing, pose);
    }

    /// Fills `pose` with one of its clips at a time.
    pub fn sample(&self, clip: &Clip, time: f32, pose: &mut Vec<Transform>) {
        self.blend(&[self.playing(clip, time, 1.0)], pose);
    }

    /// Every clip.
    pub fn clips(&self) -> impl Iterator<Item = &Clip> {
        self.roles().map(|(clip, _)| clip)
    }

    /// Every clip, with its role.
    pub fn roles(&self) -> impl Iterator<Item = (&Clip, ClipRole)> {
        let actions = [&self.attacks, &self.blocks, &self.hits, &self.shots].into_iter().flatten();
        let [of_gait, of_sitting] =
            if self.stays { [ClipRole::Spare, ClipRole::Lively] } else { [ClipRole::Gait, ClipRole::Idle] };
        let sitting = self.seating.iter().flat_map(|it| [&it.sit_down].into_iter().chain(&it.stand_up));
        (self.idles.iter().map(|idle| (&idle.clip, idle.role)))
            .chain(sitting.map(move |clip| (clip, of_sitting)))
            .chain(self.gaits.iter().map(move |gait| (&gait.clip, of_gait)))
            .chain(actions.map(|timed| (&timed.clip, ClipRole::Action { event_time: timed.event_time })))
            .chain(self.brandishes.iter().map(|clip| (clip, ClipRole::Gesture)))
            .chain(self.deaths.iter().map(|death| (&death.clip, ClipRole::Death)))
    }
}

/// The pose of a clip into which a hand moves furthest, and how far.
fn quickest_move(clip: &Clip, Biped { skeleton, humanoid, .. }: &Biped, side: usize) -> (usize, f32) {
    let at = |index: usize| {
        humanoid.hand(side).map_or(Vec3::ZERO, |hand| skeleton.global(&clip.poses[index], hand).translation)
    };
    let moves = (1..clip.poses.len()).map(|index| (index, at(index).distance(at(index - 1))));
    moves.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
}

/// The right hand, unless the left goes clearly further. A shield arm can be the quicker for a moment.
fn striking_hand(clip: &Clip, Biped { skeleton, humanoid, .. }: &Biped) -> usize {
    let travel = |side: usize| {
        let place = |pose: &[Transform]| {
            humanoid.hand(side).map_or(Vec3::ZERO, |it| skeleton.global(pose, it).translation)
        };
        clip.poses.windows(2).map(|pair| place(&pair[0]).distance(place(&pair[1]))).sum::<f32>()
    };
    usize::from(travel(0) <= 1.5 * travel(1))
}

/// When a blow lands: just after the hand is at its quickest.
fn quickest_hand(clip: &Clip, biped: &Biped) -> f32 {
    let index = quickest_move(clip, biped, striking_hand(clip, biped)).0;
    clip.duration * index as f32 / (clip.poses.len() - 1).max(1) as f32
}

/// Whether the hips go further than planted feet could follow, or turn away.
fn lunges(clip: &Clip, biped: &Biped) -> bool {
    let Biped { skeleton, humanoid, leg, .. } = biped;
    let (start, facing) =
        (humanoid.pelvis(skeleton, &clip.poses[0]), humanoid.facing(skeleton, &clip.poses[0]));
    clip.poses.iter().any(|pose| {
        humanoid.pelvis(skeleton, pose).distance(start) > 0.7 * leg
            || humanoid.facing(skeleton, pose).dot(facing) < -0.5
    })
}
