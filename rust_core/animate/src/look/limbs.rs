//! What a fight needs to know of a mesh: what each hand holds, where a blow can land, and how thick the limbs are.

use crowdsim_character::{Biped, Skin, Transform, human};
use glam::Vec3;

use super::bodies::Body;
use super::targets::Targets;

const HEAD: usize = human::TRUNK[4];
/// The roles of the left forearm and hand, which carry a shield, and of the right.
const SHIELD_ARM: [usize; 2] = [human::ARMS[0] + 2, human::ARMS[0] + 3];
const WEAPON_ARM: [usize; 2] = [human::ARMS[1] + 2, human::ARMS[1] + 3];
/// The first and last role of each capsule: the trunk, the arms, and the legs.
const BONES: [[usize; 2]; 10] =
    [[0, 2], [2, 3], [6, 7], [7, 8], [10, 11], [11, 12], [13, 14], [14, 15], [17, 18], [18, 19]];
/// About how many points of the surface are kept for each part of a human, and for a whole creature.
const POINTS: [usize; 2] = [24, 200];
/// From a wrist to the middle of its fist, in lengths of the forearm.
const FIST: f32 = 0.35;

/// A point in a joint's space.
#[derive(Clone, Copy)]
pub struct JointPoint {
    pub joint: usize,
    place: Vec3,
}

impl JointPoint {
    /// Where it is, given its joint in model space.
    pub fn on(&self, joint: &Transform) -> Vec3 {
        joint.then(&Transform::at(self.place)).translation
    }

    pub fn mix(self, other: Self, part: f32) -> Self {
        Self { place: self.place.lerp(other.place, part), ..self }
    }
}

/// A rounded rod that stands for part of a posed body.
#[derive(Clone, Copy, Debug)]
pub struct Capsule {
    /// The ends of its axis.
    pub ends: [Vec3; 2],
    /// Metres.
    pub radius: f32,
    /// Whether it is what the right hand holds.
    pub is_weapon: bool,
}

#[derive(Default)]
pub struct Limbs {
    /// For the left hand and the right: the grip and the tip of what it holds, or else of the hand itself.
    pub weapons: [Option<[JointPoint; 2]>; 2],
    pub targets: Targets,
    capsules: Vec<([JointPoint; 2], f32)>,
}

/// A vertex, on the joint that moves it most, and where it is in the T-pose.
type Vertex = (JointPoint, Vec3);

impl Limbs {
    /// `in_body` gives the joint of the body that one of the skin's goes with.
    pub fn new(body: &Body, skin: &Skin, in_body: impl Fn(usize) -> usize) -> Self {
        let points = (0..skin.positions.len()).filter_map(|vertex| {
            let &(bone, _) = skin.vertex_weights(vertex).iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
            let (joint, bind) = skin.bones[usize::from(bone)];
            let joint = in_body(joint);
            (joint < body.skeleton.joints.len())
                .then(|| JointPoint { joint, place: bind.transform_point3(skin.positions[vertex]) })
        });
        let Some((biped, _)) = &body.legs else {
            let targets =
                points.step_by(skin.positions.len() / POINTS[1] + 1).map(|it| (it.joint, false, it.place));
            return Self { targets: Targets::new(targets.collect()), ..Self::default() };
        };
        let role_of = |joint: usize| {
            let mut carriers = std::iter::successors(Some(joint), |&it| biped.anatomical_parent(it));
            carriers.find_map(|it| biped.humanoid.map().iter().position(|&played| played == Some(it)))
        };
        let roles: Vec<_> = (0..biped.t_pose.len()).map(role_of).collect();
        let mut parts = vec![Vec::new(); human::JOINTS.len()];
        for point in points {
            parts[roles[point.joint].unwrap_or(0)].push((point, point.on(&biped.t_pose[point.joint])));
        }
        let targets = parts.iter().enumerate().filter(|(role, _)| !WEAPON_ARM.contains(role)).flat_map(
            |(role, part)| {
                part.iter()
                    .step_by(part.len() / POINTS[0] + 1)
                    .map(move |it| (it.0.joint, SHIELD_ARM.contains(&role), it.0.place))
            },
        );
        Self {
            weapons: [0, 1].map(|side| weapon(biped, side, &parts[human::ARMS[side] + 3])),
            targets: Targets::new(targets.collect()),
            capsules: BONES
                .iter()
                .filter_map(|&roles| bone(biped, roles, &parts))
                .chain(head(biped, &parts[HEAD]))
                .collect(),
        }
    }

    /// `joints` are in model space.
    pub fn capsules(&self, joints: &[Transform]) -> Vec<Capsule> {
        let posed = |ends: [JointPoint; 2]| ends.map(|end| end.on(&joints[end.joint]));
        let body = self.capsules.iter().map(|&(ends, radius)| Capsule {
            ends: posed(ends),
            radius,
            is_weapon: false,
        });
        body.chain(self.weapons[1].map(|ends| Capsule { ends: posed(ends), radius: 0.0, is_weapon: true }))
            .collect()
    }
}

fn point_of(biped: &Biped, joint: usize, in_t_pose: Vec3) -> JointPoint {
    JointPoint { joint, place: biped.t_pose[joint].local_point(in_t_pose) }
}

fn weapon(biped: &Biped, side: usize, hand: &[Vertex]) -> Option<[JointPoint; 2]> {
    let [elbow, wrist] = [2, 3].map(|bone| biped.humanoid.map()[human::ARMS[side] + bone]);
    let at = |joint: usize| biped.t_pose[joint].translation;
    let fist = at(wrist?) + (at(wrist?) - at(elbow?)) * FIST;
    // A spear's butt may be as far off as its point, which is on the thumb's side.
    let reach = |vertex: &Vertex| vertex.1.distance(fist) + 0.5 * (vertex.1.z - fist.z);
    let (tip, _) = *hand.iter().max_by(|a, b| reach(a).total_cmp(&reach(b)))?;
    // A weapon that has a joint of its own is held at that joint.
    Some([point_of(biped, tip.joint, if Some(tip.joint) == wrist { fist } else { at(tip.joint) }), tip])
}

/// The capsule between two roles. Its radius is one that most of the skin is outside, so that a shield does not count.
fn bone(biped: &Biped, [first, last]: [usize; 2], parts: &[Vec<Vertex>]) -> Option<([JointPoint; 2], f32)> {
    let played = |role: usize| biped.humanoid.map()[role];
    let joints = [played(first)?, played(last).or(played(HEAD).filter(|_| last < HEAD))?];
    let [from, to] = joints.map(|joint| biped.t_pose[joint].translation);
    let way = (to - from).try_normalize()?;
    // A forearm is taken to be as thick as its upper arm.
    let measured = if first == SHIELD_ARM[0] { first - 1..first } else { first..last };
    let mut radii: Vec<f32> = parts[measured]
        .iter()
        .flatten()
        .map(|it| (it.1 - from).reject_from_normalized(way).length())
        .collect();
    radii.sort_unstable_by(f32::total_cmp);
    Some((joints.map(|joint| JointPoint { joint, place: Vec3::ZERO }), *radii.get(radii.len() / 3)?))
}

fn head(biped: &Biped, skin: &[Vertex]) -> Option<([JointPoint; 2], f32)> {
    let [low, high] = skin.iter().map(|it| [it.1; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
    let middle = point_of(biped, biped.humanoid.map()[HEAD]?, low.midpoint(high));
    Some(([middle; 2], 0.45 * (high - low).min_element()))
}
