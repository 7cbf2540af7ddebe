//! Posing agents one after another.

use crowdsim_character::{Biped, Playing, Transform, human};
use crowdsim_scene::Mode;
use glam::{EulerRot, Quat, Vec3};

use super::aim::{Aim, Victim};
use super::crowding::Crowding;
use super::fallen::FallPoser;
use super::feet::FootPlanter;
use super::head::Gaze;
use super::layers::lay_over;
use super::person::{PersonPoser, own_bearing};
use super::{Pose, paws, recoil, step_over};
use crate::clips::gait::Cadence;
use crate::clips::quadruped::Quadruped;
use crate::ease::ramp;
use crate::look::assignment::Assignment;
use crate::look::{Body, Variant, VariantLibrary};
use crate::performance::blend::{GroundMotion, Performance, Performer};
use crate::performance::gaze::{Sight, sights};
use crate::performance::trajectory::Trajectory;
use crate::sample::prefetch_gaits;
use crate::stage::animal::Animal;
use crate::stage::roster::Roster;

/// How far a standing agent may shift its weight from between its feet, as a share of its height.
const WEIGHT_SHIFT: f32 = 0.027;
/// The radians that a sitter leans, for each height by which it would shift its weight.
const SEATED_LEAN: f32 = 3.0;
/// The share of a slope across its path that an animal leans with. Its legs take up the rest.
const ROLL_WITH_SLOPE: f32 = 0.2;

/// Poses agents, and owns the buffers that this needs.
pub struct Poser<'a> {
    library: &'a VariantLibrary,
    /// By agent id.
    assignments: &'a [Assignment],
    roster: &'a Roster,
    /// If not, only the root and the leading clip are worked out.
    pub(super) with_joints: bool,
    pub(super) performance: Performance<'a>,
    playing: Vec<Playing>,
    pub(super) scratch: Vec<Transform>,
    /// The joints of a rider's mount.
    pub(super) mount: Vec<Transform>,
    staged: Pose,
    /// The agent's blows that are under way.
    pub(super) aims: Vec<Aim>,
    crowding: Crowding,
}

/// From 0 to 1: how far a body is alive, and how far it is free of any blow.
#[derive(Clone, Copy)]
pub(super) struct Composure {
    alive: f32,
    calm: f32,
}

impl<'a> Poser<'a> {
    pub fn new(
        library: &'a VariantLibrary,
        assignments: &'a [Assignment],
        roster: &'a Roster,
        with_joints: bool,
    ) -> Self {
        let (performance, playing, scratch, staged, aims, crowding, mount) = Default::default();
        Self {
            library,
            assignments,
            roster,
            with_joints,
            performance,
            playing,
            scratch,
            staged,
            aims,
            crowding,
            mount,
        }
    }

    pub fn pose(&mut self, agent: &Performer<'a>, pose: &mut Pose) {
        let (trajectory, root) = (agent.trajectory, agent.trajectory.current_root());
        (pose.present, pose.planted) =
            (trajectory.context.frames.0[0].modes[trajectory.id].present, [false; 2]);
        (pose.position, pose.rotation) = (root.position, Quat::from_rotation_y(root.yaw));
        pose.joints.clear();
        let variant = self.library.variant_of(self.assignments[trajectory.id].look as usize);
        let fall = FallPoser::of(trajectory, self.roster).filter(|_| pose.present);
        if !pose.present {
            pose.leading = (0, 0.0);
        } else if fall.as_ref().is_none_or(FallPoser::needs_clips) {
            self.aims.clear();
            match &variant.pair {
                Some(pair) => self.pose_mounted(agent, pair, pose),
                None => self.pose_animated(agent, pose),
            }
        }
        if self.with_joints {
            // No clip moves the joints of props.
            let rest = variant.skeleton().joints.iter().map(|joint| joint.rest);
            pose.joints.extend(rest.skip(pose.joints.len()));
        }
        match fall {
            Some(fall) if self.with_joints => fall.pose_joints(variant, pose, &mut self.scratch),
            Some(fall) => fall.place_instance(pose),
            None => {}
        }
    }

    fn pose_animated(&mut self, agent: &Performer<'a>, pose: &mut Pose) {
        let Performer { trajectory, body, playback, .. } = agent;
        self.performance.start(agent);
        if self.with_joints {
            let (library, assignments) = (self.library, self.assignments);
            let rides = |id: usize| library.variant_of(assignments[id].look as usize).is_mounted();
            self.crowding.find(agent, &self.performance.modes, pose, rides);
        }
        let composure = match playback.beat(body) {
            Some(cadence) => self.pose_flyer(agent, cadence, pose),
            None => self.pose_ground_agent(agent, pose),
        };
        if self.with_joints {
            self.add_layers(agent, &mut pose.joints, composure.alive);
            if let Some((biped, _)) = &body.legs {
                self.look(agent, biped, pose, composure.alive * (0.3 + 0.7 * composure.calm));
                if let Some(falls) = self.roster.falls.as_ref().filter(|_| composure.alive > 0.0) {
                    step_over::lift_feet(pose, biped, *trajectory, (falls, &self.roster.ground));
                }
            }
            self.variant_of(trajectory.id).inspect(|variant| variant.close_hands(&mut pose.joints));
            if let Some((biped, _)) = &body.legs {
                let variant = self.variant_of(trajectory.id);
                variant.inspect(|it| self.crowding.tuck_arms(it, biped, &mut pose.joints, composure.alive));
                self.aims.iter().for_each(|aim| aim.apply(biped, &mut pose.joints, composure.alive));
            }
        }
        recoil::add(agent, pose, composure.alive);
    }

    /// Sets the joints and the leading clip from the clips that have been chosen.
    pub(super) fn blend(&mut self, body: &Body, pose: &mut Pose) {
        let clips = &body.clip_set;
        if self.with_joints {
            let entries = self.performance.entries.iter().filter(|entry| entry.weight > 0.0);
            self.playing.clear();
            self.playing.extend(entries.map(|entry| clips.playing(entry.clip, entry.time, entry.weight)));
            clips.blend(&self.playing, &mut pose.joints);
        }
        self.performance.dominant().inspect(|entry| pose.leading = clips.locate(entry.clip, entry.time));
    }

    fn pose_flyer(&mut self, agent: &Performer<'a>, cadence: Cadence, pose: &mut Pose) -> Composure {
        let (([from, to], part), id) = (&agent.trajectory.context.frames, agent.trajectory.id);
        let [pitch, roll] = [0, 1].map(|i| from.leans[id][i] * (1.0 - part) + to.leans[id][i] * part);
        pose.rotation = Quat::from_euler(EulerRot::YXZ, agent.trajectory.current_root().yaw, pitch, roll);
        self.performance.fly(agent, cadence);
        self.blend(agent.body, pose);
        // With muscles, the clips only pick the shared pose of an instance.
        let bends = [from, to].map(|frame| frame.bends.get(id).filter(|_| agent.playback.has_muscles));
        if let ([Some(from), Some(to)], true) = (bends, self.with_joints) {
            agent.body.spine().pose(&from.mix(to, *part), &mut pose.joints);
        }
        Composure { alive: 1.0, calm: 1.0 }
    }

    /// The stage moves a body that has one, except as far as a mode's own clips, a blow or a death take over.
    pub(super) fn pose_ground_agent(&mut self, agent: &Performer<'a>, pose: &mut Pose) -> Composure {
        let (Performer { trajectory, body, .. }, usual) = (agent, self.performance.usual_weight(agent.body));
        let is_staged = body.matching.is_some() || body.quadruped.is_some();
        let is_busy = trajectory.actions().next().is_some()
            || trajectory.context.frames.0[1].modes[trajectory.id].mode.fallen();
        // A stadium's instances need nothing of the legs, which are most of the work.
        if !self.with_joints
            && body.clip_set.stays
            && body.legs.is_some()
            && !is_busy
            && trajectory.is_still()
        {
            pose.position += pose.rotation * self.performance.stay(agent);
            self.blend(body, pose);
            return Composure { alive: 1.0, calm: 1.0 };
        }
        if is_staged && usual >= 1.0 && !is_busy && self.pose_staged(agent, pose) {
            return Composure { alive: 1.0, calm: 1.0 };
        }
        let mut staged = std::mem::take(&mut self.staged);
        (staged.position, staged.rotation) = (pose.position, pose.rotation);
        let composure = self.pose_from_clips(agent, pose);
        let weight = usual * composure.alive * composure.calm;
        if is_staged && weight > 0.0 && self.pose_staged(agent, &mut staged) {
            mix(&mut pose.joints, &staged.joints, weight);
            body.legs
                .iter()
                .filter(|_| self.with_joints)
                .for_each(|(biped, _)| biped.reattach(&mut pose.joints));
            pose.planted = staged.planted.map(|is_planted| is_planted && weight >= 1.0);
            pose.leading = if weight > 0.5 { staged.leading } else { pose.leading };
        }
        self.staged = staged;
        composure
    }

    /// False if the stage has no state for it, as on the frame on which it appears between two ticks.
    fn pose_staged(&mut self, agent: &Performer<'a>, pose: &mut Pose) -> bool {
        let (Performer { trajectory, body, seed, .. }, roster) = (*agent, self.roster);
        let states = trajectory.context.states.each_ref();
        if let Some(quadruped) = &body.quadruped {
            let [Some(now), Some(next)] = states.map(|it| roster.animal(it, trajectory.id)) else {
                return false;
            };
            self.pose_animal(agent, quadruped, [now, next], pose);
            return true;
        }
        let [Some(now), Some(next)] = states.map(|it| roster.person(it, trajectory.id)) else { return false };
        let (Some(matching), Some(legs)) = (&body.matching, &body.legs) else { return false };
        let person = PersonPoser { agent, matching, legs, ground: &roster.ground, states: [now, next] };
        let usual = body.clip_set.for_mode(Default::default());
        pose.leading = match person.in_cycle() {
            Some((runs, phase)) => {
                let clip = &body.clip_set.gaits(usual, seed.bits())[usize::from(runs)].clip;
                body.clip_set.locate(clip, phase * clip.duration)
            }
            None => {
                let clip = &body.clip_set.idle(usual, seed.bits()).clip;
                body.clip_set.locate(clip, agent.time_after(clip, 0.0))
            }
        };
        if self.with_joints {
            pose.planted = person.pose(self.weight_shift(agent), &mut pose.joints);
        }
        true
    }

    fn pose_animal(
        &mut self,
        agent: &Performer<'a>,
        quadruped: &Quadruped,
        states @ [now, next]: [&Animal; 2],
        pose: &mut Pose,
    ) {
        let (Performer { trajectory, body, seed, .. }, ground) = (*agent, &self.roster.ground);
        let mix = |from: f32, to: f32| from + (to - from) * trajectory.context.now.1;
        let (phase, amplitude) = (
            mix(now.phase, next.phase + f32::from(next.phase < now.phase)),
            mix(now.amplitude, next.amplitude),
        );
        self.performance.entries.clear();
        let idle = &body.clip_set.idle(body.clip_set.for_mode(Default::default()), seed.bits()).clip;
        self.performance.add(idle, agent.time_after(idle, 0.0), 1.0 - amplitude);
        for (index, gait) in quadruped.gaits.iter().enumerate() {
            let (clip, weight) =
                (&body.clip_set.gait(gait.gait).clip, mix(now.weights[index], next.weights[index]));
            self.performance.add(clip, (phase + gait.start) * clip.duration, amplitude * weight);
        }
        self.blend(body, pose);
        let (tilt, lift) = ground.align(pose.position, Vec3::ZERO, 0.35 * body.size);
        let (axis, ahead) = (tilt.to_scaled_axis(), pose.rotation * Vec3::Z);
        let tilt = Quat::from_scaled_axis(axis - ahead * (axis.dot(ahead) * (1.0 - ROLL_WITH_SLOPE)));
        (pose.rotation, pose.position.y) = (tilt * pose.rotation, pose.position.y + lift);
        if self.with_joints {
            paws::plant(pose, (&body.skeleton, quadruped), states, &trajectory, ground);
        }
    }

    fn pose_from_clips(&mut self, agent: &Performer<'a>, pose: &mut Pose) -> Composure {
        let (Performer { trajectory, body, seed, .. }, ground, facing) =
            (*agent, &self.roster.ground, pose.rotation);
        prefetch_gaits(&trajectory.context.samples, trajectory.id);
        let GroundMotion { death, death_time, locomotion } = self.performance.walk(agent, facing);
        self.blend(body, pose);
        let (alive, calm) =
            locomotion.as_ref().map_or((0.0, 1.0), |it| (1.0 - it.death_weight, 1.0 - it.action_weight));
        let (seated, seat_shift) =
            (self.performance.posture.depth(), locomotion.as_ref().map_or(Vec3::ZERO, |it| it.seat_shift));
        if !self.with_joints {
            // A shared pose has the usual seat, so the whole instance is raised or lowered.
            pose.position += facing * seat_shift;
        }
        if let (Some(motion), Some((biped, legs)), true) = (locomotion, &body.legs, self.with_joints) {
            let (pace, lock) = (motion.pace, motion.foot_lock);
            let shift = self.weight_shift(agent) * (lock * (1.0 - pace.stepping) * calm);
            let lunge = (self.take_aim(agent) + self.crowding.shrinking()) * lock;
            body.skeleton.transform_roots(
                &mut pose.joints,
                &Transform::at(shift * (1.0 - seated) + seat_shift + lunge),
            );
            // Soldiers march in step, and only their bearing tells two of a kind apart.
            let own = seated.max(f32::from(!body.clip_set.attacks.is_empty()) * alive * calm);
            if own > 0.0 || body.clip_set.stays {
                let turn = match body.clip_set.stays {
                    true => {
                        alive
                            * (self.assignments[trajectory.id].spectators_bearing()
                                + 0.25 * own_bearing(seed))
                    }
                    false => {
                        seated * Vec3::Y.cross(shift) * (SEATED_LEAN / body.size) + own * own_bearing(seed)
                    }
                };
                if let Some(spine) = biped.humanoid.map()[human::TRUNK[1]] {
                    biped.turn(&mut pose.joints, spine, Quat::from_scaled_axis(turn));
                }
            }
            let planter = FootPlanter {
                trajectory,
                ground,
                biped,
                soles: &legs.soles,
                clip_set: &body.clip_set,
                choice: agent.choice,
                root: trajectory.current_root(),
                facing,
                phase: motion.phase,
                pace,
                seated,
                seat_lift: seat_shift.y,
            };
            pose.planted = planter.plant(&mut pose.joints, motion.feet, lock, alive - lock);
        }
        // A dead body lies along the slope, and a creature that is not a biped stands along it.
        let lying = ramp(death_time, 0.0, 0.7 * death.clip.duration);
        let tilted = if body.legs.is_some() { lying } else { 1.0 };
        if tilted > 0.0 {
            let (tilt, lift) = ground.align(pose.position, facing * death.middle * lying, 0.35 * body.size);
            pose.rotation = Quat::IDENTITY.lerp(tilt, tilted) * facing;
            pose.position.y += lift * tilted;
        }
        Composure { alive, calm }
    }

    /// Aims each blow that is under way, and gives how far the hips move to reach.
    pub(super) fn take_aim(&mut self, agent: &Performer) -> Vec3 {
        for swing in self.performance.swings.iter().filter(|swing| swing.weight > 0.0) {
            let Some((id, kind)) = swing.event.victim else { continue };
            let Some((own, variant)) = self.variant_of(agent.trajectory.id).zip(self.variant_of(id as usize))
            else {
                continue;
            };
            let victim = Victim { id: id as usize, variant, seed: self.roster.seeds[id as usize], kind };
            self.aims.extend(Aim::new(agent, own, swing, victim, &mut self.scratch));
        }
        self.aims.iter().map(Aim::lunge).sum()
    }

    pub(super) fn add_layers(&mut self, agent: &Performer, joints: &mut [Transform], alive: f32) {
        let (context, body) = (agent.trajectory.context, agent.body);
        for rule in &agent.playback.layers {
            let (weight, age) = rule.weight(agent.index, context.seconds, &self.performance.modes, |it| {
                context.seconds_since(it)
            });
            if let Some(layer) = body.clip_set.layers[rule.index].as_ref().filter(|_| weight * alive > 0.0) {
                layer.clip.sample(agent.time_after(&layer.clip, age), &mut self.scratch);
                lay_over(
                    joints,
                    (layer, &self.scratch),
                    weight * alive,
                    &body.skeleton,
                    body.legs.as_ref().map(|it| &it.0),
                );
            }
        }
    }

    pub(super) fn variant_of(&self, id: usize) -> Option<&'a Variant> {
        Some(self.library.variant_of(self.assignments.get(id)?.look as usize))
    }

    pub(super) fn look(&self, agent: &Performer, biped: &Biped, pose: &mut Pose, weight: f32) {
        let (Performer { trajectory, body, .. }, mut gaze) = (agent, Gaze::default());
        sights(agent, &self.performance.modes, |sight, share| {
            let of_agent = |id: usize, height: f32, lag: f32| {
                let (other, path) = (self.variant_of(id)?, Trajectory { id, ..*trajectory });
                let root = if lag > 0.0 {
                    path.root(path.after(path.context.now, -lag))
                } else {
                    path.current_root()
                };
                // A flyer's root is its middle.
                let stands = other.body.legs.is_some() || other.body.quadruped.is_some();
                Some(root.position + Vec3::Y * (height * other.size() * f32::from(stands)))
            };
            let point = match sight {
                Sight::Point(point) => Some(point),
                Sight::Agent(id, height) => of_agent(id, height, 0.0),
                Sight::Watched(id, lag) => of_agent(id, 0.9, lag),
            };
            let Some(point) = point else { return };
            let way = pose.rotation.inverse() * trajectory.offset(pose.position, point);
            gaze.add(way - Vec3::Y * (0.9 * body.size), body.size, share * weight);
        });
        let chatting =
            self.performance.modes.iter().filter(|it| matches!(it.0.mode, Mode::CHAT | Mode::SPEAK));
        gaze.attention = chatting.map(|it| it.1).sum();
        gaze.apply(&mut pose.joints, biped, &body.eyes);
    }

    /// Agents with the same look shift their weight in different directions, so that neighbours are not taken for copies.
    fn weight_shift(&self, agent: &Performer) -> Vec3 {
        match self.assignments[agent.trajectory.id].twins_before % 7 {
            0 => Vec3::ZERO,
            place => {
                Quat::from_rotation_y(place as f32 * std::f32::consts::FRAC_PI_3)
                    * Vec3::X
                    * (WEIGHT_SHIFT * agent.body.size)
            }
        }
    }
}

fn mix(joints: &mut [Transform], others: &[Transform], part: f32) {
    joints.iter_mut().zip(others).for_each(|(joint, other)| *joint = joint.mix(other, part));
}
