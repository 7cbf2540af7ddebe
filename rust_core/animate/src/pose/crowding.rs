//! Keeping a soldier's body, hands and weapon out of the neighbours, in ranks and in a press.

use crowdsim_character::{Biped, Transform, human};
use crowdsim_scene::{Mode, down_time};
use glam::Vec3;

use super::Pose;
use super::limb::{easy_reach, reach};
use crate::ease::ramp;
use crate::look::Variant;
use crate::performance::blend::Performer;
use crate::performance::trajectory::Trajectory;
use crate::performance::window::PoseContext;
use crate::sample::{ActionKind, ModeState};

/// The radius and the height of the person for whom metres are given here.
const USUAL: [f32; 2] = [0.3, 1.75];
/// Metres from a neighbour's root at which a soldier begins to shrink away, and has done so fully.
const TOO_CLOSE: [f32; 2] = [0.95, 0.6];
/// The most metres that the hips then move, and the nearest that a hand comes to that root.
const SHRINK: f32 = 0.13;
const CLEARANCE: f32 = 0.42;
/// Metres to the side of a weapon's line at which someone begins to be in its way, and is wholly so.
const IN_LINE: [f32; 2] = [0.75, 0.35];
/// The cosine of the bearing from which someone is behind the weapon.
const BEHIND: f32 = -0.35;
/// Metres. Anything shorter is a bare hand.
const SHORTEST_WEAPON: f32 = 0.25;
/// Metres within which neighbours are looked for.
const RANGE: f32 = 2.0;
/// Seconds in which a neighbour who falls stops being in the way.
const FADE_OUT: f32 = 0.2;

struct Neighbour {
    /// Level, in the soldier's model space.
    way: Vec3,
    /// In metres of the usual person.
    distance: f32,
    /// From 0 to 1: how far it is in the way of the body, and of the weapon, which is meant for an opponent.
    weights: [f32; 2],
}

/// Who is close to one soldier.
#[derive(Default)]
pub struct Crowding {
    neighbours: Vec<Neighbour>,
    /// The soldier's size against the usual person's.
    scale: f32,
    /// From 0 to 1: how far its arms are free of any blow or shot of its own.
    freedom: f32,
}

impl Crowding {
    /// Finds nobody unless the agent is a soldier. `rides` says whether an agent is mounted.
    pub fn find(
        &mut self,
        agent: &Performer,
        modes: &[(ModeState, f32)],
        pose: &Pose,
        rides: impl Fn(usize) -> bool,
    ) {
        self.neighbours.clear();
        if agent.body.clip_set.attacks.is_empty() {
            return;
        }
        let (trajectory, context) = (agent.trajectory, agent.trajectory.context);
        self.scale = (agent.playback.radius / USUAL[0]).max(agent.body.size / USUAL[1]);
        let own = trajectory.actions().filter(|it| matches!(it.kind, ActionKind::Attack | ActionKind::Shot));
        self.freedom = own.map(|it| ramp(context.seconds_since(it.step).abs(), 0.3, 0.95)).product();
        // An earlier frame still lists those who have just fallen.
        let earlier = &context.samples[trajectory.after(context.now, -FADE_OUT - context.interval).0];
        let back = pose.rotation.inverse();
        earlier.near(pose.position).for_each(|id| {
            let offset =
                trajectory.offset(pose.position, Trajectory { id, ..trajectory }.current_root().position);
            if offset.length_squared() < RANGE * RANGE && id != trajectory.id && !rides(id) {
                let weight = standing(context, id) * ramp(offset.length(), RANGE, 0.85 * RANGE);
                let as_opponent: f32 =
                    modes.iter().filter(|it| it.0.target == id as i32).map(|it| it.1).sum();
                self.neighbours.push(Neighbour {
                    way: (back * offset).with_y(0.0).normalize_or_zero(),
                    distance: offset.length() / self.scale,
                    weights: [weight, weight * (1.0 - as_opponent)],
                });
            }
        });
    }

    /// How far the hips move away, before the feet are planted.
    pub fn shrinking(&self) -> Vec3 {
        let away = |it: &Neighbour| -it.way * (it.weights[1] * ramp(it.distance, TOO_CLOSE[0], TOO_CLOSE[1]));
        self.neighbours.iter().map(away).sum::<Vec3>().clamp_length_max(1.0) * (SHRINK * self.scale)
    }

    /// Draws the hands back, and stands the weapon upright if anyone is in its way.
    pub fn tuck_arms(&self, variant: &Variant, biped: &Biped, joints: &mut [Transform], weight: f32) {
        let weight = weight * self.freedom;
        if self.neighbours.is_empty() || weight == 0.0 {
            return;
        }
        for arm in human::ARMS.map(|shoulder| shoulder + 1) {
            self.draw_back(biped, joints, arm, weight);
        }
        let Some(ends) = variant.limbs().weapons[1] else { return };
        let [grip, tip] = ends.map(|end| end.on(&biped.skeleton.global(joints, end.joint)) / self.scale);
        let reach = grip.z + grip.distance(tip);
        let in_the_way = |it: &Neighbour| {
            let at = it.way * it.distance;
            let ahead = ramp((at.x - grip.x).abs(), IN_LINE[0], IN_LINE[1])
                * ramp(it.distance, reach + 0.7, reach + 0.2);
            it.weights[1] * ramp(it.way.z, BEHIND, 0.15) * ahead.max(ramp(it.distance, TOO_CLOSE[0], 0.75))
        };
        let raised =
            self.neighbours.iter().filter(|it| it.way.z > BEHIND).map(in_the_way).fold(0.0, f32::max);
        if raised > 0.0 && grip.distance(tip) > SHORTEST_WEAPON {
            biped.aim_thumb(joints, 1, Vec3::Y, 1.2, raised * weight);
        }
    }

    /// `arm` is the role of an upper arm.
    fn draw_back(&self, biped: &Biped, joints: &mut [Transform], arm: usize, weight: f32) {
        let at = |role: usize| Some(biped.skeleton.global(joints, biped.humanoid.map()[role]?).translation);
        let Some(hand) = at(arm + 2) else { return };
        let pull = |it: &Neighbour| {
            let depth = hand.dot(it.way) / self.scale - it.distance + CLEARANCE;
            let aside = || hand.cross(it.way).y.abs() / self.scale;
            (depth > 0.0).then(|| -it.way * (depth * it.weights[0] * ramp(aside(), 0.45, 0.25)))
        };
        let pull = self.neighbours.iter().filter_map(pull).sum::<Vec3>().clamp_length_max(0.3)
            * (weight * self.scale);
        if pull != Vec3::ZERO
            && let Some((shoulder, elbow)) = at(arm).zip(at(arm + 1))
        {
            let (end, length) = (hand - shoulder, shoulder.distance(elbow) + elbow.distance(hand));
            let wanted = easy_reach(end + pull.clamp_length_max(0.6 * end.length()), end, length);
            let target = end.lerp(wanted, ramp(pull.length() / self.scale, 0.0, 0.05));
            reach(biped, joints, arm, shoulder + target, |bend| bend);
            biped.reattach(joints);
        }
    }
}

/// From 0 to 1: how far an agent is on its feet.
fn standing(context: &PoseContext, id: usize) -> f32 {
    let state = context.frames.0[1].modes[id];
    let falling = || ramp(context.seconds_since(state.since), FADE_OUT, 0.0);
    match state.mode {
        _ if !state.present => 0.0,
        Mode::DOWN => falling() + ramp(down_time(state.since) - context.seconds_since(state.since), 0.6, 0.1),
        Mode::DYING => falling(),
        mode => f32::from(mode != Mode::DEAD),
    }
}
