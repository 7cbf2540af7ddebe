//! The skeletons that are timed, each with the built-in capture's walk and run.

use std::f32::consts::TAU;
use std::path::Path;

use crowdsim_character::capture::BuiltInMotion;
use crowdsim_character::{Biped, Clip, Joint, Skeleton, Transform, human};
use glam::{Quat, Vec3};

use crate::race::Failure;

const JOINTS: usize = 80;
const PERSON: &str = "humans/Male_Adult_01/Male_Adult_01.fbx";

pub struct Rig {
    pub name: String,
    pub skeleton: Skeleton,
    pub clips: [Clip; 2],
}

pub fn all() -> Result<Vec<Rig>, Failure> {
    let biped = Biped::standard(&with_fingers_and_face());
    let mut lively = walking("80 joints, all turning", &biped);
    lively.clips.iter_mut().for_each(turn_fingers_and_face);
    let mut rigs = vec![walking("80 joints, fingers and face still", &biped), lively];
    if let Some(data) = std::env::var_os("CROWDSIM_TEST_DATA") {
        let mut person = crowdsim_formats::read_character(&Path::new(&data).join(PERSON))?;
        let humanoid = person.find_humanoid(&[]).map_err(|fault| fault.cause)?;
        let name = format!("A Rocketbox person, {} joints", person.skeleton.joints.len());
        rigs.push(walking(&name, &Biped::new(&person.skeleton, humanoid)));
    }
    Ok(rigs)
}

fn walking(name: &str, biped: &Biped) -> Rig {
    let clips = [false, true].map(|runs| BuiltInMotion::Men.set().cycle(runs, biped));
    Rig { name: name.to_owned(), skeleton: biped.skeleton.clone(), clips }
}

/// The standard human, with three joints in each finger, and the rest in the face.
fn with_fingers_and_face() -> Skeleton {
    let mut joints = human::skeleton(1.75).joints;
    let mut add = |parent: usize, offset: Vec3| {
        let name = format!("extra{}", joints.len());
        joints.push(Joint { name, parent: Some(parent), rest: Transform::at(offset) });
        joints.len() - 1
    };
    for (shoulder, out) in human::ARMS.into_iter().zip([1.0, -1.0]) {
        for finger in 0..5 {
            let knuckle = add(shoulder + 3, Vec3::new(0.09 * out, 0.0, 0.02 * (2 - finger) as f32));
            (0..2).fold(knuckle, |parent, _| add(parent, Vec3::X * 0.03 * out));
        }
    }
    for index in 0..JOINTS - human::JOINTS.len() - 30 {
        add(human::TRUNK[4], Vec3::new(0.02 * (index % 5) as f32 - 0.04, 0.02 * (index / 5) as f32, 0.09));
    }
    Skeleton { joints }
}

/// This is crowdSim's worst case, since it skips the joints that no clip moves.
fn turn_fingers_and_face(clip: &mut Clip) {
    let last = (clip.poses.len() - 1) as f32;
    for (key, pose) in clip.poses.iter_mut().enumerate() {
        for (index, joint) in pose.iter_mut().enumerate().skip(human::JOINTS.len()) {
            joint.rotation *= Quat::from_rotation_z(0.1 * libm::sinf(TAU * key as f32 / last + index as f32));
        }
    }
}
