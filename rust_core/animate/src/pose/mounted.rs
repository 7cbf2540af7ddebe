//! Posing a mount, and then its rider on it.

use crowdsim_scene::Mode;
use glam::Vec3;

use super::poser::Poser;
use super::{Pose, recoil};
use crate::ease::ramp;
use crate::look::Pair;
use crate::look::riding::Riding;
use crate::performance::blend::Performer;

impl<'a> Poser<'a> {
    /// The pose has its root already.
    pub(super) fn pose_mounted(&mut self, agent: &Performer<'a>, pair: &'a Pair, pose: &mut Pose) {
        let (Performer { trajectory, body, .. }, animal) =
            (*agent, Performer { body: &pair.mount.body, ..*agent });
        self.performance.start(&animal);
        self.pose_ground_agent(&animal, pose);
        let (mount, of_mount) =
            (std::mem::replace(&mut pose.joints, std::mem::take(&mut self.mount)), pose.leading);

        self.performance.start(agent);
        let free = self.performance.ride(agent);
        let speed = trajectory.velocity(trajectory.context.now).length();
        let (death, death_time) = agent.death();
        let action = self.performance.dominant().filter(|_| speed < 1.0 && death_time == 0.0);
        let of_rider = action.and_then(|it| Some((pair.index_of(it.clip)?, it.clip.phase(it.time))));
        self.blend(body, pose);
        (pose.leading, pose.planted) = (of_rider.unwrap_or(of_mount), [false; 2]);
        if self.with_joints {
            let charging =
                self.performance.modes.iter().filter(|it| it.0.mode == Mode::CHARGE).map(|it| it.1);
            let riding = Riding {
                gallop: Pair::gallop(speed),
                charge: charging.sum::<f32>() * ramp(speed, 2.0, 6.0),
                free,
            };
            let alive = 1.0 - ramp(death_time, 0.0, 0.2);
            pair.seat(&mut pose.joints, &mount, riding);
            self.add_layers(agent, &mut pose.joints, alive);
            if let Some((biped, _)) = &body.legs {
                // A gaze starts from the eyes of someone who stands on the root.
                let raised = Vec3::Y * (pair.height() - body.size);
                let root = pose.position;
                pose.position += raised;
                self.look(agent, biped, pose, alive);
                pose.position = root;
            }
            if death_time > 0.0 {
                body.clip_set.sample(&death.clip, death_time, &mut self.scratch);
                pair.throw(&mut pose.joints, &mut self.scratch, death_time);
            }
            self.variant_of(trajectory.id).inspect(|variant| variant.close_hands(&mut pose.joints));
            if let Some((biped, _)) = &body.legs {
                self.take_aim(agent);
                self.aims.iter().for_each(|aim| aim.apply(biped, &mut pose.joints, alive));
            }
            recoil::add(agent, pose, alive);
            pair.join(&mut pose.joints, &mount, alive * (1.0 - free[0]));
        }
        self.mount = mount;
    }
}
