//! The steer phase: chooses which behaviour gives each agent its intent.

use crowdsim_scene::Kind;
use crowdsim_scene::brain::ModeRule;
use crowdsim_scene::math::{heading, level};
use crowdsim_simd::{CHUNK, Workers};
use glam::Vec2;

use super::facing::way_to_face;
use super::intent::{AvoidancePolicy, Intent, Intents};
use super::routine::{Outputs, Routine};
use super::state_machine::root_motion;
use super::steering::blend::blend;
use super::{steering, street};
use crate::model::Model;
use crate::spatial::all_true;
use crate::state::State;

/// Chooses and packs the intent of each agent whose last intent has expired.
pub fn choose_intents(model: &Model, state: &State, intents: &mut Intents, workers: &Workers) {
    let Intents { packed: [firsts, seconds], has_looks, flocking, lasting, renewed_at } = intents;
    let vehicles = model.world.traffic.at(state.step);
    let routines: Vec<Routine> =
        (0..model.groups.len()).map(|group| Routine::of_group(model, state, group)).collect();
    let flocking = flocking.chunks_mut(CHUNK).chain(std::iter::repeat_with(Default::default));
    let packed = firsts.chunks_mut(CHUNK).zip(seconds.chunks_mut(CHUNK));
    let jobs = packed.zip(lasting.chunks_mut(CHUNK)).zip(flocking.zip(renewed_at));
    let looks =
        workers.map(jobs.enumerate(), |(job, (((firsts, seconds), lasting), (flocking, renewed_at)))| {
            let (first, mut left, mut looks) = (job * CHUNK, Vec::new(), false);
            // A change of mode ends the agent's intent.
            for (lasts, &since) in lasting.iter_mut().zip(&state.agents.since[first..]) {
                *lasts &= since <= state.step;
            }
            if all_true(lasting) {
                return looks;
            }
            *renewed_at = state.step;
            for (_, ids) in
                model.groups_among(first..first + lasting.len()).filter(|(_, ids)| !ids.is_empty())
            {
                let (routine, run) = (
                    &routines[usize::from(model.bodies[ids.start].group)],
                    ids.start - first..ids.end - first,
                );
                let halves = [&mut firsts[run.clone()], &mut seconds[run.clone()]];
                routine.choose(
                    workers.level(),
                    ids,
                    Outputs { halves, lasting: &mut lasting[run] },
                    &mut left,
                );
                looks |= matches!(routine, Routine::Ranks(_));
            }
            for id in left {
                let index = id - first;
                let mut intent = intent(model, state, id);
                if model.params_of(id).face.is_some() && !state.street.is_busy(id) {
                    face_target(model, state, id, &mut intent);
                }
                street::walking::avoid_circles(model, state, id, &mut intent);
                steering::avoid_solids(model, state, id, &vehicles, &mut intent);
                [firsts[index], seconds[index]] =
                    intent.pack(model.params_of(id).kind.walks(), state.agents.velocity[id]);
                looks |= intent.look != Vec2::ZERO;
                lasting[index] = intent.lasts;
                if let Some(flocking) = flocking.get_mut(index) {
                    flocking[..3].copy_from_slice(&intent.flocking);
                }
            }
            looks
        });
    *has_looks |= looks.contains(&true);
}

/// One agent's intent, from its keys, its errand, its mode, its army or its steering behaviours.
#[inline]
pub fn intent(model: &Model, state: &State, id: usize) -> Intent {
    let (body, params) = (&model.bodies[id], model.params_of(id));
    if params.kind == Kind::Spectator {
        return Intent::STILL;
    }
    if body.is_seated && (params.stays_seated || state.step < body.start) {
        return Intent { avoidance: AvoidancePolicy::Firm, lasts: params.stays_seated, ..Intent::STILL };
    }
    if state.step < body.start {
        return Intent { top_speed: if params.kind.walks() { body.speed } else { 0.0 }, ..Intent::STILL };
    }
    let mode = state.agents.mode[id];
    if params.keyed
        && !mode.is_prone()
        && let Some(intent) = kinematic_intent(model, state, id)
    {
        return intent;
    }
    if let Some(intent) = street::walking::intent(model, state, id) {
        return intent;
    } else if let Some(rule) = model.mode_rule(mode) {
        return in_user_mode(model, state, id, rule);
    } else if params.kind == Kind::Soldier {
        return state.battle.intent(model, state, id);
    } else if mode.is_prone() {
        return Intent { avoidance: AvoidancePolicy::Firm, ..Intent::STILL };
    } else if mode.holds_still() {
        return Intent { top_speed: body.speed, ..Intent::STILL };
    }
    blend(model, state, id, &params.weights)
}

/// Turns a walker who stands toward its group's target.
fn face_target(model: &Model, state: &State, id: usize, intent: &mut Intent) {
    /// Metres a second.
    const STANDING: f32 = 0.1;
    if model.params_of(id).kind == Kind::Walker
        && intent.avoidance != AvoidancePolicy::Firm
        && intent.desired.length() < STANDING
    {
        intent.look = way_to_face(model, &state.agents, id).unwrap_or(intent.look);
        intent.lasts = false;
    }
}

/// An agent's intent in one of the user's own modes.
fn in_user_mode(model: &Model, state: &State, id: usize, rule: &ModeRule) -> Intent {
    let body = &model.bodies[id];
    if let Some((desired, _)) = root_motion(model, state, id) {
        return Intent {
            desired,
            top_speed: desired.length(),
            avoidance: AvoidancePolicy::Firm,
            ..Intent::STILL
        };
    }
    let intent = blend(model, state, id, &rule.weights(&model.params_of(id).weights));
    let Some(speed) = rule.speed.map(|speed| speed.min(body.max_speed)) else { return intent };
    let desired = (intent.desired * (speed / body.speed.max(1e-3))).clamp_length_max(body.max_speed);
    if model.params_of(id).kind.walks() {
        return Intent { desired, top_speed: desired.length().max(intent.top_speed), ..intent };
    }
    // A flyer with nothing to steer it takes up the speed along its present course.
    let course = state.agents.velocity[id].normalize_or(level(heading(state.agents.angles[id].y))) * speed;
    let pull = intent.pull.max(1.0);
    Intent {
        desired: course.lerp(desired, intent.pull / pull),
        pull,
        top_speed: (1.2 * speed).min(body.max_speed),
        ..intent
    }
}

/// The intent that neighbours should expect of a keyframed agent.
pub fn kinematic_intent(model: &Model, state: &State, id: usize) -> Option<Intent> {
    let desired = state.agents.velocity[id];
    let intent =
        Intent { desired, top_speed: desired.length(), avoidance: AvoidancePolicy::Firm, ..Intent::STILL };
    model.is_kinematic(id).then_some(intent)
}
