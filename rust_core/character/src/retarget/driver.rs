//! From a [`BodyPose`] to one rig's joints, with all that never changes worked out beforehand.
//!
//! A *driven* joint has a rotation of its own: it plays a role, shares a bend of the spine, or shares a hand's roll.
//! Every other joint of the body is rigid on its nearest driven ancestor.

use crowdsim_simd::{LANES, Simd, dispatch};
use glam::{Quat, Vec3};

use super::biped::Biped;
use super::body_pose::BodyPose;
use crate::humanoid::roles::{ARMS, CHEST, HEAD, HIPS, OUT, ROLES, SPINE, role_above};
use crate::rig::Transform;
use crate::rig::ik::arc;
use crate::rig::lanes::{self, PackedQuats, Quats};

/// The most driven joints. Each has a slot, and the roles have the first.
const SLOTS: usize = 48;
/// One more slot, which never turns.
const FIXED: usize = SLOTS;

/// Poses one human skeleton.
#[derive(Clone, Debug)]
pub struct Driver {
    /// The T-pose with relaxed fingers, in the joints' parents' spaces.
    base: Vec<Transform>,
    /// From the hips' joint to the pelvis, in the T-pose.
    to_pelvis: Vec3,
    shoulder_drop: f32,
    bends: Vec<Bend>,
    twists: Vec<Twist>,
    /// Parents first: a slot, its parent's, and its offset from that parent in the T-pose. It has only those that
    /// `translated` depends on.
    bones: Vec<(usize, usize, Vec3)>,
    rotated: Vec<OutputPacket>,
    translated: Vec<Output>,
}

/// A stretch of the spine or neck whose intermediate joints share its bend evenly.
#[derive(Clone, Debug)]
struct Bend {
    roles: [usize; 2],
    /// From the lower role up: each slot, and its bone in the T-pose.
    bones: Vec<(usize, Vec3)>,
}

/// A joint that takes a share of the roll of the hand after the role `forearm`.
#[derive(Clone, Debug)]
struct Twist {
    slot: usize,
    forearm: usize,
    share: f32,
}

/// Where a joint is in model space: on a slot, or else fixed.
#[derive(Clone, Copy, Debug)]
struct Carried {
    slot: Option<usize>,
    at: Transform,
}

/// A joint whose transform in its parent's space changes.
#[derive(Clone, Debug)]
struct Output {
    joint: usize,
    own: Carried,
    parent: Carried,
}

/// Up to eight of those, for their rotations. Each pair is for the joints themselves, and then for their parents.
#[derive(Clone, Debug)]
struct OutputPacket {
    joints: Vec<usize>,
    slots: [[u8; LANES]; 2],
    on_slots: [PackedQuats; 2],
}

impl OutputPacket {
    fn new(outputs: &[Output]) -> Self {
        let ends =
            [outputs.iter().map(|it| it.own).collect(), Vec::from_iter(outputs.iter().map(|it| it.parent))];
        let slot = |end: Option<&Carried>| end.and_then(|it| it.slot).unwrap_or(FIXED) as u8;
        Self {
            joints: outputs.iter().map(|it| it.joint).collect(),
            slots: ends.each_ref().map(|ends| std::array::from_fn(|lane| slot(ends.get(lane)))),
            on_slots: ends
                .map(|ends| PackedQuats::new(&Vec::from_iter(ends.iter().map(|it| it.at.rotation)))),
        }
    }
}

impl Driver {
    /// For a measured skeleton.
    pub fn new(biped: &Biped) -> Self {
        let Biped { skeleton, t_pose, anatomy, .. } = biped;
        // By slot: its joint.
        let mut driven = biped.humanoid.map().to_vec();
        let (bends, twists) = (bends(biped, &mut driven), twists(biped, &mut driven));
        let rest = skeleton.globals(&skeleton.rest());
        let mut carried: Vec<Carried> = rest.iter().map(|&at| Carried { slot: None, at }).collect();
        let (mut bones, mut rotated, mut translated) = (Vec::new(), Vec::new(), Vec::new());
        for &joint in &anatomy.order {
            let on_parent = anatomy.parents[joint].map(|parent| {
                let Carried { slot, at } = carried[parent];
                let turn = at.rotation * t_pose[parent].rotation.inverse();
                let translation =
                    at.translation + turn * (t_pose[joint].translation - t_pose[parent].translation);
                let rotation = turn * biped.relaxed[joint] * t_pose[joint].rotation;
                Carried { slot, at: Transform { translation, rotation, ..t_pose[joint] } }
            });
            let slot = driven.iter().position(|&it| it == Some(joint));
            let own = Carried { slot, at: Transform { translation: Vec3::ZERO, ..t_pose[joint] } };
            carried[joint] = on_parent.filter(|_| slot.is_none()).unwrap_or(own);
            bones
                .extend(slot.zip(on_parent).and_then(|(slot, on)| Some((slot, on.slot?, on.at.translation))));
        }
        let mut base = skeleton.rest();
        for &joint in &anatomy.order {
            let fixed = Carried { slot: None, at: Transform::IDENTITY };
            let (own, parent) =
                (carried[joint], skeleton.joints[joint].parent.map_or(fixed, |it| carried[it]));
            base[joint].rotation = (parent.at.rotation.inverse() * own.at.rotation).normalize();
            let is_translated = joint == biped.humanoid.hips() || anatomy.detached.contains(&joint);
            rotated.extend((is_translated || own.slot != parent.slot).then_some(Output {
                joint,
                own,
                parent,
            }));
            translated.extend(is_translated.then_some(Output { joint, own, parent }));
        }
        let mut placed =
            Vec::from_iter(translated.iter().flat_map(|it| [it.own.slot, it.parent.slot]).flatten());
        for &(slot, parent, _) in bones.iter().rev() {
            placed.extend(placed.contains(&slot).then_some(parent));
        }
        bones.retain(|bone| placed.contains(&bone.0));
        let rotated = rotated.chunks(LANES).map(OutputPacket::new).collect();
        let to_pelvis = biped.pelvis_of(t_pose) - t_pose[biped.humanoid.hips()].translation;
        Self {
            base,
            to_pelvis,
            shoulder_drop: biped.shoulder_drop,
            bends,
            twists,
            bones,
            rotated,
            translated,
        }
    }

    /// Fills `joints` with a pose.
    pub fn pose(&self, body: &BodyPose, joints: &mut Vec<Transform>) {
        let (turns, mut places) = (self.turns(body), [Vec3::ZERO; SLOTS]);
        places[HIPS] = body.pelvis - turns[HIPS] * self.to_pelvis;
        for &(slot, parent, offset) in &self.bones {
            places[slot] = places[parent] + turns[parent] * offset;
        }
        let rotation = |it: &Carried| it.slot.map_or(it.at.rotation, |slot| turns[slot] * it.at.rotation);
        let place = |it: &Carried| {
            it.slot.map_or(it.at.translation, |slot| places[slot] + turns[slot] * it.at.translation)
        };
        joints.clone_from(&self.base);
        dispatch!(lanes::level(), simd => self.rotate(simd, &turns, joints));
        for Output { joint, own, parent } in &self.translated {
            let above = Transform { translation: place(parent), rotation: rotation(parent), ..parent.at };
            joints[*joint].translation = above.local_point(place(own));
        }
    }

    #[inline(always)]
    fn rotate<S: Simd>(&self, simd: S, turns: &[Quat; FIXED + 1], joints: &mut [Transform]) {
        for OutputPacket { joints: indices, slots, on_slots } in &self.rotated {
            let own = Quats::gather(simd, turns, &slots[0]).times(on_slots[0].load(simd));
            let above = Quats::gather(simd, turns, &slots[1]).times(on_slots[1].load(simd));
            above.inverse().times(own).normalize().scatter(indices, joints);
        }
    }

    /// Each slot's rotation from the T-pose.
    fn turns(&self, body: &BodyPose) -> [Quat; FIXED + 1] {
        let (roles, mut turns) = (&body.turns, [Quat::IDENTITY; FIXED + 1]);
        turns[..ROLES].copy_from_slice(roles);
        for (clavicle, out) in ARMS.into_iter().zip(OUT) {
            // Series stand in for the functions of these small angles.
            let own = roles[CHEST].inverse() * roles[clavicle];
            let sine = -(own * out).y.min(0.0);
            let drop = sine + sine * sine * sine / 4.0;
            let kept =
                drop * self.shoulder_drop / (drop * drop + self.shoulder_drop * self.shoulder_drop).sqrt();
            let raise = Quat::from_xyzw(0.0, 0.0, 0.5 * out.x * (drop - kept), 1.0).normalize();
            turns[clavicle] = roles[CHEST] * raise * own;
        }
        for Bend { roles: [from, to], bones } in &self.bends {
            for (index, &(slot, _)) in bones.iter().enumerate().skip(1) {
                turns[slot] = roles[*from].lerp(roles[*to], index as f32 / bones.len() as f32);
            }
            if *from != HIPS {
                // The whole stretch still points as the lower role does.
                let bent = bones.iter().map(|&(slot, bone)| turns[slot] * bone).sum();
                let correction = arc(bent, roles[*from] * bones.iter().map(|bone| bone.1).sum::<Vec3>());
                bones.iter().for_each(|&(slot, _)| turns[slot] = correction * turns[slot]);
            }
        }
        for &Twist { slot, forearm, share } in &self.twists {
            let wrist = roles[forearm].inverse() * roles[forearm + 1];
            let roll = Quat::from_vec4(glam::vec4(wrist.x, 0.0, 0.0, wrist.w).normalize_or(glam::Vec4::W));
            turns[slot] = roles[forearm] * Quat::IDENTITY.lerp(roll, share);
        }
        turns
    }
}

/// Gives slots to the intermediate joints of the spine and neck.
fn bends(biped: &Biped, driven: &mut Vec<Option<usize>>) -> Vec<Bend> {
    let (map, mut bends) = (biped.humanoid.map(), Vec::new());
    for role in SPINE..=HEAD {
        let (between, above) = (&biped.anatomy.intermediates[role], role_above(map, role).unwrap_or(HIPS));
        if between.is_empty() || driven.len() + between.len() > SLOTS {
            continue;
        }
        let joints: Vec<usize> =
            map[above].into_iter().chain(between.iter().copied()).chain(map[role]).collect();
        let bones =
            joints.windows(2).map(|it| biped.t_pose[it[1]].translation - biped.t_pose[it[0]].translation);
        let bones = [above].into_iter().chain(driven.len()..).zip(bones).collect();
        driven.extend(between.iter().copied().map(Some));
        bends.push(Bend { roles: [above, role], bones });
    }
    bends
}

/// Gives slots to the joints that lie along the forearms.
fn twists(biped: &Biped, driven: &mut Vec<Option<usize>>) -> Vec<Twist> {
    let (map, mut twists) = (biped.humanoid.map(), Vec::new());
    for forearm in ARMS.map(|shoulder| shoulder + 2) {
        let Some((elbow, bone)) = map[forearm].zip(biped.span(&biped.t_pose, [forearm, forearm + 1])) else {
            continue;
        };
        for &joint in &biped.anatomy.order {
            let offset = (biped.t_pose[joint].translation - biped.t_pose[elbow].translation) / bone.length();
            let is_on_forearm =
                biped.anatomy.ancestors(joint).find(|&it| map.contains(&Some(it))) == Some(elbow);
            let is_along = offset.with_x(0.0).length() < 0.03 && (0.1..1.0).contains(&offset.x.abs());
            if is_on_forearm && is_along && driven.len() < SLOTS {
                twists.push(Twist { slot: driven.len(), forearm, share: offset.x.abs() });
                driven.push(Some(joint));
            }
        }
    }
    twists
}
