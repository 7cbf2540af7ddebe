//! Guessing a joint map. The shape finds the limbs; names, where there are any, settle what it leaves open.

use glam::Vec3;

use crate::Skeleton;
use crate::humanoid::{ARMS, CHEST, HEAD, HIPS, JointMap, LEGS, NECK, SPINE};

/// Words in the names of a rig's controls, which are no part of the body.
const CONTROLS: &[&str] = &["ik", "ctrl", "control", "pole", "target"];
/// Words in the names of joints that lie along a bone, or mark its end.
const EXTRAS: &[&str] = &["twist", "roll", "end", "nub", "top"];
const KNEES_AND_ELBOWS: &[&str] = &["knee", "shin", "calf", "lowerleg", "elbow", "forearm", "lowerarm"];

struct Shape<'a> {
    skeleton: &'a Skeleton,
    places: Vec<Vec3>,
    /// The words of each joint's name.
    words: Vec<Vec<String>>,
    children: Vec<Vec<usize>>,
    /// The length of the longest chain from each joint's parent through it.
    reach: Vec<f32>,
}

/// Two limbs that mirror each other, and the joint that they hang from.
struct Pair {
    fork: usize,
    chains: [Vec<usize>; 2],
}

pub(crate) fn guess(skeleton: &Skeleton) -> Option<JointMap> {
    let shape = Shape::of(skeleton);
    let mut pairs: Vec<Pair> = (0..skeleton.joints.len()).filter_map(|fork| shape.pair(fork)).collect();
    pairs.sort_by(|a, b| shape.reach[b.chains[0][0]].total_cmp(&shape.reach[a.chains[0][0]]));
    pairs.truncate(2);
    // The legs are nearer the root, or else lower.
    let rank = |pair: &Pair| (skeleton.lineage(pair.fork).count(), shape.places[pair.fork].y);
    pairs.sort_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(std::cmp::Ordering::Equal));
    let [legs, arms] = <[Pair; 2]>::try_from(pairs).ok()?;
    let hips = skeleton.lineage(legs.fork).find(|&joint| skeleton.lineage(arms.fork).any(|j| j == joint))?;
    let limbs = |pair: &Pair| Some([shape.limb(&pair.chains[0])?, shape.limb(&pair.chains[1])?]);
    let (mut leg_joints, mut arm_joints) = (limbs(&legs)?, limbs(&arms)?);
    let at = |limb: &[Option<usize>; 5], bone: usize| limb[bone].map(|joint| shape.places[joint]);
    let both = |limbs: &[[Option<usize>; 5]; 2], bone| Some(at(&limbs[0], bone)? + at(&limbs[1], bone)?);

    // A beast's trunk does not carry on the line of its legs.
    let up = (both(&arm_joints, 1)? - both(&leg_joints, 1)?).try_normalize()?;
    if up.dot((both(&leg_joints, 1)? - both(&leg_joints, 3)?).try_normalize()?) < 0.6 {
        return None;
    }
    let ahead =
        both(&leg_joints, 4).zip(both(&leg_joints, 3)).map_or(Vec3::Z, |(toes, ankles)| toes - ankles);
    let across = at(&leg_joints[0], 1)? - at(&leg_joints[1], 1)?;
    if !shape.is_left(leg_joints[0][1]?).unwrap_or(across.dot(up.cross(ahead)) >= 0.0) {
        leg_joints.swap(0, 1);
    }
    let left = at(&leg_joints[0], 1)? - at(&leg_joints[1], 1)?;
    if (at(&arm_joints[0], 1)? - at(&arm_joints[1], 1)?).dot(left) < 0.0 {
        arm_joints.swap(0, 1);
    }
    let mut map = JointMap::default();
    for side in 0..2 {
        map[ARMS[side]..][..4].copy_from_slice(&arm_joints[side][..4]);
        map[LEGS[side]..][..4].copy_from_slice(&leg_joints[side][1..]);
    }
    let trunk: Vec<usize> = skeleton.lineage(arms.fork).take_while(|&joint| joint != hips).collect();
    (map[HIPS], map[CHEST]) = (Some(hips), trunk.first().copied());
    map[SPINE] = trunk.get(trunk.len() / 2).copied().filter(|_| trunk.len() > 1);
    [map[NECK], map[HEAD]] = shape.neck_and_head(&arms, up);
    Some(map)
}

/// `mixamorig:LeftUpLeg` as mixamorig, left, up and leg.
fn words(name: &str) -> Vec<String> {
    let (mut spaced, letters) = (String::new(), name.chars().collect::<Vec<_>>());
    for (index, &letter) in letters.iter().enumerate() {
        let is_small = |at: usize| letters.get(at).is_some_and(|letter| letter.is_lowercase());
        if letter.is_uppercase() && (is_small(index.wrapping_sub(1)) || is_small(index + 1)) {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

impl<'a> Shape<'a> {
    fn of(skeleton: &'a Skeleton) -> Self {
        let (count, mut placed) = (skeleton.joints.len(), Vec::new());
        skeleton.place(&skeleton.rest(), &mut placed);
        let mut shape = Self {
            skeleton,
            places: placed.iter().map(|joint| joint.translation.into()).collect(),
            words: skeleton.joints.iter().map(|joint| words(&joint.name)).collect(),
            children: vec![Vec::new(); count],
            reach: vec![0.0; count],
        };
        for (index, joint) in skeleton.joints.iter().enumerate().rev() {
            let Some(parent) = joint.parent.filter(|_| !shape.says(index, CONTROLS)) else { continue };
            shape.reach[index] += shape.places[index].distance(shape.places[parent]);
            shape.reach[parent] = shape.reach[parent].max(shape.reach[index]);
            shape.children[parent].push(index);
        }
        shape
    }

    fn says(&self, joint: usize, any: &[&str]) -> bool {
        self.words[joint].iter().any(|word| any.contains(&word.as_str()))
    }

    fn is_left(&self, joint: usize) -> Option<bool> {
        let (left, right) = (self.says(joint, &["left", "l"]), self.says(joint, &["right", "r"]));
        (left != right).then_some(left)
    }

    /// The longest chain from a joint.
    fn chain(&self, first: usize) -> Vec<usize> {
        let next = |&joint: &usize| {
            self.children[joint].iter().copied().max_by(|&a, &b| self.reach[a].total_cmp(&self.reach[b]))
        };
        std::iter::successors(Some(first), next).filter(|&joint| !self.says(joint, EXTRAS)).collect()
    }

    /// The two chains from a joint that are most alike, with a liking for long ones.
    fn pair(&self, fork: usize) -> Option<Pair> {
        let chains: Vec<_> = self.children[fork].iter().take(32).map(|&child| self.chain(child)).collect();
        let chains: Vec<_> = chains.into_iter().filter(|chain| chain.len() >= 3).collect();
        let score = |[a, b]: &[&Vec<usize>; 2]| {
            let bone = |chain: &[usize], i: usize| self.places[chain[i]].distance(self.places[chain[i - 1]]);
            let unlike: f32 = (1..a.len().min(b.len())).map(|i| (bone(a, i) - bone(b, i)).abs()).sum();
            let (a, b) = (self.reach[a[0]], self.reach[b[0]]);
            a.min(b) - 2.0 * (unlike + (a - b).abs())
        };
        let pairs = chains.iter().enumerate().flat_map(|(i, a)| chains[..i].iter().map(move |b| [a, b]));
        let best = pairs.max_by(|a, b| score(a).total_cmp(&score(b))).filter(|pair| score(pair) > 0.0)?;
        Some(Pair { fork, chains: best.map(Vec::clone) })
    }

    /// The joint before a limb, its top, middle and end, and the joint after it.
    fn limb(&self, chain: &[usize]) -> Option<[Option<usize>; 5]> {
        let bone = |index: usize| self.places[chain[index]].distance(self.places[chain[index + 1]]);
        let is_named = |&index: &usize| {
            let name = self.words[chain[index]].concat();
            KNEES_AND_ELBOWS.iter().any(|word| name.contains(word))
        };
        let inner = 1..chain.len() - 1;
        let longest =
            || inner.clone().max_by(|&a, &b| (bone(a - 1) * bone(a)).total_cmp(&(bone(b - 1) * bone(b))));
        let middle = inner.clone().find(is_named).or_else(longest)?;
        Some([0, 1, 2, 3, 4].map(|step| chain.get((middle + step).checked_sub(2)?).copied()))
    }

    fn neck_and_head(&self, arms: &Pair, up: Vec3) -> [Option<usize>; 2] {
        let is_arm =
            |joint: usize| arms.chains.iter().any(|arm| self.skeleton.lineage(arm[0]).any(|j| j == joint));
        let others =
            self.children[arms.fork].iter().filter(|&&child| !is_arm(child)).map(|&child| self.chain(child));
        let height = |chain: &Vec<usize>| chain.last().map_or(f32::MIN, |&tip| self.places[tip].dot(up));
        let chain = others.max_by(|a, b| height(a).total_cmp(&height(b))).unwrap_or_default();
        let head =
            chain.iter().find(|&&joint| self.says(joint, &["head"])).or(chain.get(1)).or(chain.first());
        [chain.first().filter(|&neck| Some(neck) != head).copied(), head.copied()]
    }
}
