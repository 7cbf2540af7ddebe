//! The simple bodies that the instancer shows, and which agent gets which.

use crowdsim_sim::{Cast, Kind};
use glam::DVec3;

use crate::ffi::Polygons;
use crate::space::Space;

pub struct Prototype {
    pub name: &'static str,
    pub kind: Kind,
    pub colour: [f64; 3],
}

/// In the order of the instancer's `inputHierarchy`, which saved scenes hold.
pub const PROTOTYPES: [Prototype; 7] = [
    Prototype { name: "walker", kind: Kind::Walker, colour: [0.85, 0.7, 0.45] },
    Prototype { name: "bird", kind: Kind::Bird, colour: [0.9, 0.9, 0.92] },
    Prototype { name: "fish", kind: Kind::Fish, colour: [1.0, 0.5, 0.12] },
    Prototype { name: "red", kind: Kind::Soldier, colour: [0.8, 0.1, 0.08] },
    Prototype { name: "blue", kind: Kind::Soldier, colour: [0.1, 0.3, 0.85] },
    Prototype { name: "green", kind: Kind::Soldier, colour: [0.15, 0.6, 0.2] },
    Prototype { name: "yellow", kind: Kind::Soldier, colour: [0.9, 0.75, 0.1] },
];
const FIRST_SOLDIER: usize = 3;

/// The radii, in metres, for which the bird and the fish are drawn.
const BIRD_RADIUS: f64 = 0.25;
const FISH_RADIUS: f64 = 0.12;

pub struct Look {
    pub prototype: usize,
    pub scale: f64,
}

/// Each agent's look, by id. A team named after a colour gets it, and other teams take those left in turn.
pub fn looks(cast: &Cast) -> Vec<Look> {
    let uniforms = FIRST_SOLDIER..PROTOTYPES.len();
    let is_named = |uniform: usize, team: &String| team.eq_ignore_ascii_case(PROTOTYPES[uniform].name);
    let unclaimed =
        uniforms.clone().filter(|&uniform| !cast.teams.iter().any(|team| is_named(uniform, team)));
    let mut spare = unclaimed.chain(uniforms.clone().cycle());
    let mut worn = vec![None; cast.teams.len()];
    let mut looks = Vec::with_capacity(cast.agents());
    for group in &cast.groups {
        let (prototype, radius) = match group.kind {
            Kind::Walker => (0, None),
            Kind::Bird => (1, Some(BIRD_RADIUS)),
            Kind::Fish => (2, Some(FISH_RADIUS)),
            Kind::Soldier => {
                let own = uniforms.clone().find(|&uniform| is_named(uniform, &cast.teams[group.team]));
                worn[group.team] = worn[group.team].or(own).or_else(|| spare.next());
                (worn[group.team].unwrap_or(FIRST_SOLDIER), None)
            }
        };
        // A person's radius is the room that they keep, not their size.
        let scale = |id: usize| radius.map_or(1.0, |radius| f64::from(cast.radii[id]) / radius);
        looks.extend(group.ids.clone().map(|id| Look { prototype, scale: scale(id) }));
    }
    looks
}

/// A block that tapers from one end to the other. Each end is a centre and a width and thickness, in metres.
/// The width lies along X unless the block itself does, when it lies along Z.
type Limb = ([f64; 3], [f64; 2], [f64; 3], [f64; 2]);

const PERSON: &[Limb] = &[
    ([0.1, 0.0, 0.0], [0.11, 0.12], [0.09, 0.9, 0.0], [0.17, 0.19]),
    ([-0.1, 0.0, 0.0], [0.11, 0.12], [-0.09, 0.9, 0.0], [0.17, 0.19]),
    ([0.1, 0.04, 0.0], [0.11, 0.08], [0.1, 0.02, 0.2], [0.1, 0.04]),
    ([-0.1, 0.04, 0.0], [0.11, 0.08], [-0.1, 0.02, 0.2], [0.1, 0.04]),
    ([0.0, 0.88, 0.0], [0.34, 0.2], [0.0, 1.48, 0.0], [0.42, 0.23]),
    ([0.0, 1.5, 0.02], [0.15, 0.17], [0.0, 1.75, 0.02], [0.18, 0.21]),
];
const ARMS_DOWN: &[Limb] = &[
    ([0.25, 1.46, 0.0], [0.1, 0.12], [0.27, 0.8, 0.04], [0.07, 0.08]),
    ([-0.25, 1.46, 0.0], [0.1, 0.12], [-0.27, 0.8, 0.04], [0.07, 0.08]),
];
/// Arms, shield, sword and helmet.
const ARMED: &[Limb] = &[
    ([0.25, 1.44, 0.0], [0.1, 0.12], [0.2, 1.1, 0.26], [0.08, 0.08]),
    ([-0.25, 1.44, 0.0], [0.1, 0.12], [-0.27, 1.1, 0.28], [0.08, 0.08]),
    ([0.17, 0.65, 0.3], [0.26, 0.04], [0.17, 1.4, 0.3], [0.44, 0.04]),
    ([-0.27, 1.03, 0.26], [0.03, 0.08], [-0.27, 1.8, 0.55], [0.01, 0.02]),
    ([0.0, 1.68, 0.02], [0.23, 0.26], [0.0, 1.88, 0.0], [0.02, 0.06]),
];
/// Breast, back, tail and two wings of two parts each.
const BIRD: &[Limb] = &[
    ([0.0, 0.0, 0.06], [0.1, 0.09], [0.0, 0.01, 0.24], [0.01, 0.01]),
    ([0.0, 0.0, 0.06], [0.1, 0.09], [0.0, 0.0, -0.14], [0.04, 0.02]),
    ([0.0, 0.0, -0.12], [0.04, 0.015], [0.0, 0.0, -0.26], [0.15, 0.005]),
    ([0.03, 0.02, 0.03], [0.16, 0.02], [0.2, 0.07, 0.06], [0.14, 0.012]),
    ([-0.03, 0.02, 0.03], [0.16, 0.02], [-0.2, 0.07, 0.06], [0.14, 0.012]),
    ([0.19, 0.07, 0.06], [0.14, 0.012], [0.42, 0.05, -0.06], [0.02, 0.004]),
    ([-0.19, 0.07, 0.06], [0.14, 0.012], [-0.42, 0.05, -0.06], [0.02, 0.004]),
];
/// Head, flank, tail and the fin on its back.
const FISH: &[Limb] = &[
    ([0.0, 0.0, 0.08], [0.06, 0.13], [0.0, 0.0, 0.2], [0.015, 0.02]),
    ([0.0, 0.0, 0.08], [0.06, 0.13], [0.0, 0.0, -0.14], [0.012, 0.03]),
    ([0.0, 0.0, -0.13], [0.01, 0.025], [0.0, 0.0, -0.23], [0.004, 0.16]),
    ([0.0, 0.04, 0.03], [0.008, 0.11], [0.0, 0.115, -0.02], [0.003, 0.015]),
];

/// One mesh for each of [`Kind::ALL`], facing the way that agents do at rest.
pub fn meshes(space: Space) -> Vec<Polygons> {
    let limbs = |kind: &Kind| match kind {
        Kind::Walker => [PERSON, ARMS_DOWN].concat(),
        Kind::Soldier => [PERSON, ARMED].concat(),
        Kind::Bird => BIRD.into(),
        Kind::Fish => FISH.into(),
    };
    let polygons = |limbs: Vec<Limb>| {
        // Faces share no points, so that they shade flat.
        let points = limbs.iter().flat_map(faces).flatten().map(|point| space.to_maya(point).extend(1.0));
        Polygons {
            points: points.flat_map(|point| point.to_array()).collect(),
            sizes: vec![4; 6 * limbs.len()],
            corners: (0..24 * limbs.len() as i32).collect(),
        }
    };
    Kind::ALL.iter().map(limbs).map(polygons).collect()
}

/// Six quads, anticlockwise from outside.
fn faces(&(from, from_size, to, to_size): &Limb) -> [[DVec3; 4]; 6] {
    let (from, to) = (DVec3::from(from), DVec3::from(to));
    let along = (to - from).normalize();
    let wide = if along.x.abs() > 0.7 { DVec3::Z } else { DVec3::X };
    let thick = along.cross(wide).normalize();
    let ring = |centre: DVec3, [width, thickness]: [f64; 2]| {
        [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]
            .map(|(u, v)| centre + wide * width * u + thick * thickness * v)
    };
    let (a, b) = (ring(from, from_size), ring(to, to_size));
    let side = |i: usize| [a[i], a[(i + 1) % 4], b[(i + 1) % 4], b[i]];
    [side(0), side(1), side(2), side(3), [a[3], a[2], a[1], a[0]], b]
}

#[cfg(test)]
mod tests {
    use crowdsim_sim::Scene;

    use super::*;

    #[test]
    fn every_face_looks_outward() {
        for limb in [PERSON, ARMS_DOWN, ARMED, BIRD, FISH].concat() {
            let middle = DVec3::from(limb.0).midpoint(limb.2.into());
            for [a, b, c, d] in faces(&limb) {
                assert!((c - a).cross(d - b).dot((a + b + c + d) / 4.0 - middle) > 0.0, "{limb:?}");
            }
        }
    }

    #[test]
    fn teams_wear_their_own_colours() {
        let group = |team| format!("[[group]]\nkind = 'soldier'\ncount = 1\nteam = '{team}'\n");
        let scene = Scene::from_toml(&["orcs", "Red", "elves", "orcs"].map(group).concat()).unwrap();
        let worn: Vec<&str> =
            looks(&Cast::new(&scene)).iter().map(|look| PROTOTYPES[look.prototype].name).collect();
        assert_eq!(worn, ["blue", "red", "green", "blue"]);
    }
}
