//! Keyframed groups, such as a hand-keyed shark. Other agents avoid them, and they avoid nothing.

use std::f32::consts::{PI, TAU};

use crowdsim_geometry::Keys;
use crowdsim_scene::GRAVITY;
use crowdsim_scene::math::{flat, right_of, yaw_of};
use glam::{Quat, Vec2, Vec3};

use super::air::flight::{MAX_ROLL, ROLLING};
use crate::model::Model;
use crate::model::keyed::KinematicGroup;
use crate::state::State;

/// Seconds either side over which the banking force is averaged, which smooths the corners of the keys.
const BANKING_WINDOW: f64 = 0.25;
/// Metres a second below which a move has no direction.
const STILL: f32 = 0.01;
/// A waiting agent turns toward its next move at most this many seconds before it sets off.
const MAX_ANTICIPATION: f32 = 2.0;

/// What the keys ask of a group at the end of a step.
#[derive(PartialEq)]
pub struct KinematicSample {
    group: usize,
    middle: Vec3,
    /// Radians: the facing, and how far that has turned since the start.
    yaw: Option<[f32; 2]>,
    force: Vec3,
    /// The next move of a waiting group, or zero.
    coming: Vec2,
}

impl KinematicGroup {
    pub fn sample(&self, model: &Model, step: u32) -> KinematicSample {
        let seconds = f64::from(step + 1) / model.clock.step_rate;
        let yaw = |keys: &Keys| {
            [keys.at(seconds).x, (keys.at(seconds) - keys.at(0.0)).x].map(|it| it.to_radians() as f32)
        };
        let level_move = |from: f64, to: f64| flat((self.at.at(to) - self.at.at(from)).as_vec3());
        let waits = self.facing.is_none()
            && level_move(seconds - f64::from(model.dt), seconds).length() <= STILL * model.dt;
        let anticipation = f64::from((PI / model.groups[self.group].turn_rate).min(MAX_ANTICIPATION));
        KinematicSample {
            coming: if waits { level_move(seconds, seconds + anticipation) } else { Vec2::ZERO },
            group: self.group,
            middle: model.world.local(self.at.at(seconds)),
            yaw: self.facing.as_ref().map(yaw),
            force: self.at.force(seconds, BANKING_WINDOW).as_vec3(),
        }
    }

    /// Each agent's id, and its velocity in the step.
    fn moves<'a>(
        &'a self,
        model: &'a Model,
        state: &'a State,
        sample: &'a KinematicSample,
    ) -> impl Iterator<Item = (usize, Vec3)> {
        let (params, turn) =
            (&model.groups[self.group], Quat::from_rotation_y(sample.yaw.map_or(0.0, |yaw| yaw[1])));
        params.ids.clone().zip(&self.offsets).filter(|(id, _)| state.agents.active(*id)).map(
            move |(id, &offset)| {
                let (from, mut to) = (state.agents.position[id], sample.middle + turn * offset);
                if params.kind.walks() {
                    to = model.world.stand(to).unwrap_or(to);
                }
                (id, model.world.offset(from, to) / model.dt)
            },
        )
    }

    /// Gives a group that starts in motion its velocity and facing.
    pub fn set_off(&self, model: &Model, state: &mut State) {
        let sample = self.sample(model, 0);
        for (id, velocity) in self.moves(model, state, &sample).collect::<Vec<_>>() {
            let start = self.facing.as_ref().map(|keys| keys.at(0.0).x.to_radians() as f32);
            let yaw = start.or((flat(velocity).length() > STILL).then(|| yaw_of(flat(velocity))));
            (state.agents.velocity[id], state.agents.angles[id].y) =
                (velocity, yaw.unwrap_or(state.agents.angles[id].y));
        }
    }
}

/// Where the keys put their agents in this step: the id, position, velocity and angles of each.
pub fn placements(model: &Model, state: &State) -> Vec<(usize, [Vec3; 3])> {
    let mut placements = Vec::new();
    for kinematic in &model.keyed.kinematic_groups {
        let (sample, params) = (kinematic.sample(model, state.step), &model.groups[kinematic.group]);
        let most = params.turn_rate * model.dt;
        for (id, velocity) in kinematic.moves(model, state, &sample) {
            let (mut angles, (ahead, speed)) =
                (state.agents.angles[id], flat(velocity).normalize_and_length());
            let way = if speed > STILL { ahead } else { sample.coming };
            if let Some([yaw, _]) = sample.yaw {
                angles.y = yaw;
            } else if way.length() > 1e-3 {
                angles.y += ((yaw_of(way) - angles.y + PI).rem_euclid(TAU) - PI).clamp(-most, most);
            }
            if !params.kind.walks() && velocity.length() > STILL {
                let pitch = libm::atan2f(-velocity.y, speed).clamp(-params.max_pitch, params.max_pitch);
                let lean = libm::atan2f(flat(sample.force).dot(right_of(ahead)), GRAVITY) * params.banking;
                angles.x += (pitch - angles.x).clamp(-most, most);
                angles.z += (lean.clamp(-MAX_ROLL, MAX_ROLL) - angles.z) * (ROLLING * model.dt).min(1.0);
            }
            placements.push((
                id,
                [model.world.wrapped(state.agents.position[id] + velocity * model.dt), velocity, angles],
            ));
        }
    }
    placements
}
