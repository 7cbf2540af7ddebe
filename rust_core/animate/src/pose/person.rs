//! The joints of a person whose motion is matched.

use std::f32::consts::TAU;

use crowdsim_character::capture::{Key, LEG};
use crowdsim_character::ik::arc;
use crowdsim_character::{Biped, BodyPose, FootTarget, Legs, Transform, human};
use crowdsim_scene::Seed;
use glam::{Quat, Vec3};

use crate::ease::{ramp, soft_limit};
use crate::ground::Ground;
use crate::look::Matching;
use crate::performance::blend::Performer;
use crate::stage::path::Heading;
use crate::stage::person::Person;

/// The furthest that the pelvis goes from the simulated root, in metres for a body of size 1.
const PELVIS_STRAY: f32 = 0.165;
/// Seconds in a breath, and the radians by which it lifts the chest.
const BREATH: [f32; 2] = [3.8, 0.014];
/// Seconds to each side over which the ground's height is averaged, so that a body glides up stairs.
const FLOOR_SMOOTHING: f32 = 0.3;
/// The widest swing of the arms, against the capture's. Long steps are also quick, and would whip the hands about.
const ARM_SWING: f32 = 0.88;
/// The most radians that a head tilts, any way. An actor who waits between takes stretches, and stares at the floor.
const HEAD_TILT: f32 = 0.28;

/// The turn of the trunk that a person habitually stands with, as an axis times an angle. It tells apart two who happen
/// to be playing the same capture.
pub fn own_bearing(seed: Seed) -> Vec3 {
    seed.at(11_u32).cube() * Vec3::new(0.04, 0.13, 0.03)
}

/// Changes the rotations of a neck and a head, in model space.
fn level_head(turns: &mut [Quat]) {
    let up = turns[1] * Vec3::Y;
    if up.y < 0.995 {
        let tilt = libm::acosf(up.y.max(-1.0));
        let excess = up.cross(Vec3::Y).normalize_or_zero() * (tilt - soft_limit(Vec3::Y * tilt, HEAD_TILT).y);
        turns
            .iter_mut()
            .zip([0.55, 1.0])
            .for_each(|(turn, share)| *turn = Quat::from_scaled_axis(share * excess) * *turn);
    }
}

pub struct PersonPoser<'a> {
    pub agent: &'a Performer<'a>,
    pub matching: &'a Matching,
    pub legs: &'a (Biped, Legs),
    pub ground: &'a Ground,
    /// On the ticks to each side of the time.
    pub states: [&'a Person; 2],
}

impl PersonPoser<'_> {
    /// Whether it walks or runs, and its phase, in the cycles that instances share. None if it stands.
    pub fn in_cycle(&self) -> Option<(bool, f32)> {
        let (database, now) = (&self.matching.database, self.states[0]);
        let frame = now.playhead.after(now.advance * self.agent.trajectory.context.now.1, database).frame;
        (now.velocity.with_y(0.0).length() > 0.3).then(|| database.frames[database.index(frame)].in_cycle)
    }

    /// Fills `joints`, with the weight shifted by `shift` while it stands. Says which feet are planted.
    pub fn pose(&self, shift: Vec3, joints: &mut Vec<Transform>) -> [bool; 2] {
        let Self {
            agent: Performer { trajectory, seed, .. },
            matching,
            legs: (biped, legs),
            states: [now, next],
            ..
        } = *self;
        let (part, size) = (trajectory.context.now.1, biped.leg / LEG);
        let amplitude = now.amplitude + (next.amplitude - now.amplitude) * part;
        let keys =
            now.playhead.after(now.advance * part, &matching.database).keys(&matching.database, amplitude);
        let (lower, mut turns) = (Key::sum_of_lower_bodies(keys.iter()), Key::sum_of_turns(keys.iter()));
        if amplitude > ARM_SWING {
            let (arms, neutral) = (human::ARMS[0]..human::ARMS[1] + 4, &matching.database.neutral);
            arms.for_each(|role| turns[role] = neutral[role].lerp(turns[role], ARM_SWING / amplitude));
        }

        // From the last tick's root to the model space of this time.
        let (root, (moved, risen)) = (trajectory.current_root(), trajectory.step());
        let ticked = trajectory.root((trajectory.context.now.0, 0.0));
        let (since, back) =
            (trajectory.offset(ticked.position, root.position), Heading::new(root.yaw).inverse());
        let to_model = |place: Vec3| back.turn(place - since.with_y(root.yaw - ticked.yaw));
        let own = to_model(now.root(size).lerp(next.root(size) + moved, part));
        let turn = Quat::from_rotation_y(own.y);
        let standing = ramp(now.velocity.lerp(next.velocity, part).with_y(0.0).length(), 0.5, 0.1);
        let pelvis = (own + turn * lower.pelvis * size + shift * standing).with_y(0.0);
        // The pelvis sinks with the square of a step's length.
        let upright = matching.database.upright;
        let height = (upright + (lower.pelvis.y - upright) * amplitude) * size;
        let mut body = BodyPose {
            turns: turns.map(|it| turn * it),
            pelvis: soft_limit(pelvis, PELVIS_STRAY * size).with_y(height),
        };

        let breaths =
            (trajectory.context.seconds / f64::from(BREATH[0] * (1.0 + 0.15 * seed.signed()))).fract() as f32;
        let breath = BREATH[1] * standing * libm::sinf(TAU * (breaths + seed.at(3_u32).unit()));
        body.turns[human::TRUNK[2]] *= Quat::from_xyzw(0.5 * breath, 0.0, 0.0, 1.0).normalize();
        let bearing = Quat::from_scaled_axis(own_bearing(*seed) * standing);
        body.turns[human::TRUNK[1]..human::ARMS[1] + 4].iter_mut().for_each(|turn| *turn = bearing * *turn);
        level_head(&mut body.turns[human::TRUNK[3]..=human::TRUNK[4]]);

        let is_uneven = self.ground.is_uneven();
        let feet = [0, 1].map(|side| now.feet[side].between(&next.feet[side], (moved, risen), part));
        let targets = [0, 1].map(|side| {
            let (foot, mut pose) = (&feet[side], lower.feet[side]);
            let place = to_model(foot.place);
            (pose.base, pose.yaw) = (place.with_y(foot.lift), place.y);
            if !is_uneven {
                return FootTarget { pose, rise: 0.0, tilt: Quat::IDENTITY };
            }
            let normal =
                Vec3::new(foot.slope.x, (1.0 - foot.slope.length_squared()).max(0.0).sqrt(), foot.slope.y);
            FootTarget { pose, rise: foot.rise - since.y, tilt: arc(Vec3::Y, back.turn(normal)) }
        });
        legs.stand(&mut body, &targets, if is_uneven { self.floor() - root.position.y } else { 0.0 });
        matching.driver.pose(&body, joints);
        feet.map(|foot| foot.is_planted)
    }

    /// The height of the simulated root, blurred in time.
    fn floor(&self) -> f32 {
        let trajectory = &self.agent.trajectory;
        let (middle, part) = trajectory.context.now;
        let reach = (FLOOR_SMOOTHING / trajectory.context.interval).max(1.0);
        let (mut sum, mut total) = (0.0, 0.0);
        for sample in middle.saturating_sub(reach as usize)
            ..(middle + reach as usize + 2).min(trajectory.context.samples.len())
        {
            let weight = (reach - (sample as f32 - middle as f32 - part).abs()).max(0.0);
            sum += weight * trajectory.context.samples[sample].roots[trajectory.id].position.y;
            total += weight;
        }
        sum / total
    }
}
