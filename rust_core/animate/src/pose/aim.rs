//! Aiming a blow, so that the weapon meets the victim's body or shield whatever their sizes.
//!
//! Where the weapon would be on the event and where the victim will be are both known from their clips. The swing is
//! moved by the difference, so it keeps its shape: the hips lunge, the trunk leans, and the arm does the rest.

use crowdsim_character::ik::{self, arc};
use crowdsim_character::{Biped, Transform, human, lane_level};
use crowdsim_scene::{Mode, Seed};
use glam::{Quat, Vec3};

use super::limb::easy_reach;
use crate::ease::ramp;
use crate::look::Variant;
use crate::look::limbs::JointPoint;
use crate::look::targets::Preference;
use crate::performance::actions::action_clip;
use crate::performance::blend::{Performer, Swing};
use crate::performance::trajectory::Trajectory;
use crate::sample::ActionKind;

/// The stretch of a weapon that strikes, from its grip to its tip.
const EDGE: [f32; 2] = [0.7, 0.95];
/// The share of the arm's and the weapon's length that is used before the body follows.
const EASY_REACH: f32 = 0.85;
/// The furthest lunge in leg lengths, and the most radians that the trunk leans and twists.
const MAX_LUNGE: f32 = 0.45;
const MAX_LEAN: f32 = 0.6;
const MAX_TWIST: f32 = 0.5;
/// Seconds to each side of the blow within which the aim allows for all else that has moved the arm.
const EXACT: f32 = 0.25;
/// The cosine of the sharpest bend of an elbow, 145 degrees.
const ELBOW_LIMIT: f32 = -0.82;

#[derive(Clone, Copy)]
pub struct Victim<'a> {
    pub id: usize,
    pub variant: &'a Variant,
    pub seed: Seed,
    /// How it takes the blow.
    pub kind: ActionKind,
}

/// One blow, in the striker's model space.
pub struct Aim {
    /// The shoulder, the elbow and the wrist.
    arm: [usize; 3],
    /// The point of the weapon that strikes, where the clip has it on the event, and where it must be.
    edge: JointPoint,
    unaimed: Vec3,
    /// Where the clip alone has that point now.
    played: Vec3,
    target: Vec3,
    lunge: Vec3,
    /// Of the trunk, as an axis times radians.
    lean: Vec3,
    weight: f32,
    exactness: f32,
}

impl Aim {
    /// None if the striker has no such arm, or the victim no surface.
    pub fn new(
        agent: &Performer,
        own: &Variant,
        swing: &Swing,
        victim: Victim,
        scratch: &mut Vec<Transform>,
    ) -> Option<Self> {
        let (biped, side) = (own.biped()?, swing.action.side);
        let [upper, fore, hand] = [1, 2, 3].map(|bone| biped.humanoid.map()[human::ARMS[side] + bone]);
        let (arm, [grip, tip]) = ([upper?, fore?, hand?], own.limbs().weapons[side]?);
        own.body.clip_set.sample(&swing.action.clip, swing.action.event_time, scratch);
        biped.skeleton.transform_roots(scratch, &Transform::at(own.rise()));
        let [shoulder, elbow, wrist] = arm.map(|joint| biped.skeleton.global(scratch, joint).translation);
        let holder = biped.skeleton.global(scratch, tip.joint);
        let [near, far] = [grip, tip].map(|point| point.on(&holder));
        // Blows fall a little apart, and mostly below where the clip has them.
        let scatter =
            agent.seed.named("aim").at(swing.event.step).cube() * Vec3::new(0.1, 0.08, 0.0) - Vec3::Y * 0.08;
        let wanted = near.lerp(far, EDGE[0]) + scatter * own.body.size;
        let target = choose_target(agent, swing, victim, [shoulder, wanted], scratch)?;

        let way = target - shoulder;
        let [from, to] = [near, far].map(|point| point.distance(shoulder));
        let edge = grip.mix(tip, ((way.length() - from) / (to - from).max(1e-3)).clamp(EDGE[0], EDGE[1]));
        let unaimed = edge.on(&holder);
        own.body.clip_set.sample(&swing.action.clip, swing.time, scratch);
        let played = edge.on(&biped.skeleton.global(scratch, tip.joint)) + own.rise();
        let reach = shoulder.distance(elbow) + elbow.distance(wrist) + wrist.distance(unaimed);
        let (short, ahead) =
            ((way.length() - EASY_REACH * reach).max(0.0), way.with_y(0.0).normalize_or(Vec3::Z));
        // An edit can move the victim far off, and then the clip plays as it is.
        let in_range = ramp(way.with_y(0.0).length() - reach, 1.5 * own.body.size, own.body.size);
        let lunge = if own.pair.is_some() { 0.0 } else { (0.6 * short).min(MAX_LUNGE * biped.leg) };
        let lean = ((short - 0.7 * lunge) / (0.25 * own.body.size)).min(MAX_LEAN);
        let twist =
            0.5 * unaimed.with_y(0.0).normalize_or_zero().cross(target.with_y(0.0).normalize_or_zero()).y;
        Some(Self {
            arm,
            edge,
            unaimed,
            played,
            target,
            lunge: ahead * lunge,
            lean: Vec3::Y.cross(ahead) * lean + Vec3::Y * twist.clamp(-MAX_TWIST, MAX_TWIST),
            weight: swing.weight * in_range,
            exactness: ramp(swing.since.abs(), EXACT, 0.0),
        })
    }

    /// How far the hips move, before the feet are planted.
    pub fn lunge(&self) -> Vec3 {
        self.lunge * self.weight
    }

    pub fn apply(&self, biped: &Biped, joints: &mut [Transform], weight: f32) {
        let (weight, [upper, fore, hand]) = (self.weight * weight, self.arm);
        let edge = |joints: &[Transform]| self.edge.on(&biped.skeleton.global(joints, self.edge.joint));
        let at = |joints: &[Transform], joint: usize| biped.skeleton.global(joints, joint).translation;
        let turn = |joints: &mut [Transform], joint: usize, turn: Quat| {
            biped.turn(joints, joint, turn);
            biped.reattach(joints);
        };
        let now = edge(joints);
        let goal =
            now + (self.target - self.unaimed - self.lunge.lerp(now - self.played, self.exactness)) * weight;
        if let Some(spine) = biped.humanoid.map()[human::TRUNK[1]] {
            turn(joints, spine, Quat::from_scaled_axis(self.lean * weight));
        }
        let shoulder = at(joints, upper);
        // The whole arm swings on to the line of the goal, and then bends or stretches with the weapon at the same angle.
        turn(joints, upper, arc(edge(joints) - shoulder, goal - shoulder));
        for _ in 0..2 {
            let [elbow, wrist] = [fore, hand].map(|joint| at(joints, joint) - shoulder);
            let bones = [elbow.length(), elbow.distance(wrist)];
            let (pole, length) =
                (elbow.reject_from_normalized(wrist.normalize_or_zero()), bones[0] + bones[1]);
            let reach = easy_reach(wrist + part_way(goal - edge(joints), wrist), wrist, length);
            let [middle, end] = ik::two_bone(bones, reach, pole, ELBOW_LIMIT);
            let first = Quat::IDENTITY.lerp(arc(elbow, middle), (8.0 * weight).min(1.0));
            let second =
                Quat::IDENTITY.lerp(arc(first * (wrist - elbow), end - middle), (8.0 * weight).min(1.0));
            turn(joints, upper, first);
            turn(joints, fore, second);
            turn(joints, hand, (second * first).inverse());
            // What the arm could not do, the wrist does.
            let wrist = at(joints, hand);
            let blade = edge(joints) - wrist;
            turn(joints, hand, arc(blade, blade + part_way(goal - edge(joints), blade)));
        }
    }
}

/// As much of a move of a lever's end as keeps it well clear of its pivot, where it would flip. A weapon that is too long
/// for a close victim sinks in instead.
fn part_way(change: Vec3, lever: Vec3) -> Vec3 {
    change.clamp_length_max(0.35 * lever.length())
}

/// The point of the victim's surface, as it will be on the event, that is nearest to the striker's shoulder and to the
/// swing. The shield is preferred if it blocks, and otherwise the body.
fn choose_target(
    agent: &Performer,
    swing: &Swing,
    victim: Victim,
    [shoulder, wanted]: [Vec3; 2],
    scratch: &mut Vec<Transform>,
) -> Option<Vec3> {
    let (trajectory, body) = (agent.trajectory, &victim.variant.body);
    let reaction = action_clip(&body.clip_set, victim.seed, victim.kind, swing.event.step);
    let on_guard = || (&body.clip_set.idle(body.clip_set.for_mode(Mode::DUEL), victim.seed.bits()).clip, 0.0);
    let (clip, time) = reaction.map_or_else(on_guard, |(action, _)| (&action.clip, action.event_time));
    body.clip_set.sample(clip, time, scratch);
    let when = trajectory.after(trajectory.context.now, -swing.since);
    let [own, other] = [trajectory, Trajectory { id: victim.id, ..trajectory }].map(|path| path.root(when));
    let offset = Quat::from_rotation_y(-own.yaw) * trajectory.offset(own.position, other.position);
    let (turn, mut joints) = (Quat::from_rotation_y(other.yaw - own.yaw), Vec::new());
    body.skeleton.local_to_model(scratch, &mut joints);
    let (blocks, rise) = (reaction.is_some_and(|it| it.1), victim.variant.rise());
    let preference = Preference {
        near: [shoulder, wanted].map(|point| turn.inverse() * (point - offset) - rise),
        penalties: [blocks, !blocks].map(|is_avoided| f32::from(is_avoided) * 0.4 * agent.body.size),
        spread: 0.015 * agent.body.size,
    };
    let best = victim.variant.limbs().targets.best(lane_level(), &joints, &preference)?;
    Some(offset + turn * (best + rise))
}
