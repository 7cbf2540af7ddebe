//! The points of a body's surface at which a blow can land, and the choice among them.

use crowdsim_simd::{LANES, Level, Row, Simd, V3, dispatch, load, splat};
use glam::{Affine3A, Vec3};

/// The cost of a lane that holds no point.
const NEVER: f32 = 1e9;

/// Points of a surface, laid out for the lanes.
#[derive(Default)]
pub struct Targets(Vec<Packet>);

/// Up to eight points of one joint, in its space.
struct Packet {
    joint: usize,
    is_shield: bool,
    places: [Row; 3],
    /// Zero, or [`NEVER`].
    costs: Row,
}

/// What makes a point cheap to strike, in the model space of its body.
pub struct Preference {
    /// A point costs the sum of its distances from these.
    pub near: [Vec3; 2],
    /// The extra cost of a point of the body, and of a point of the shield or its arm.
    pub penalties: [f32; 2],
    /// A point that costs this much more than the cheapest has no say.
    pub spread: f32,
}

impl Targets {
    /// Each is a joint, whether it is of the shield or its arm, and a point in the joint's space.
    pub fn new(mut points: Vec<(usize, bool, Vec3)>) -> Self {
        points.sort_by_key(|&(joint, is_shield, _)| (joint, is_shield));
        let packet = |points: &[(usize, bool, Vec3)]| Packet {
            joint: points[0].0,
            is_shield: points[0].1,
            places: [0, 1, 2]
                .map(|axis| std::array::from_fn(|lane| points.get(lane).map_or(0.0, |it| it.2[axis]))),
            costs: std::array::from_fn(|lane| if lane < points.len() { 0.0 } else { NEVER }),
        };
        Self(
            points
                .chunk_by(|a, b| (a.0, a.1) == (b.0, b.1))
                .flat_map(|it| it.chunks(LANES))
                .map(packet)
                .collect(),
        )
    }

    /// A mean of the cheapest few, since rounding could make the very cheapest change in the middle of a swing. `joints`
    /// are in model space.
    pub fn best(&self, level: Level, joints: &[Affine3A], preference: &Preference) -> Option<Vec3> {
        dispatch!(level, simd => self.best_on(simd, joints, preference))
    }

    #[inline(always)]
    fn best_on<S: Simd>(&self, simd: S, joints: &[Affine3A], preference: &Preference) -> Option<Vec3> {
        let near = [V3::splat(simd, preference.near[0]), V3::splat(simd, preference.near[1])];
        let (mut rated, mut least) = (Vec::with_capacity(self.0.len()), splat(simd, NEVER));
        for packet in &self.0 {
            let (joint, place) = (&joints[packet.joint], V3::load(simd, &packet.places));
            let at = V3::splat(simd, joint.x_axis.into()) * place.x
                + V3::splat(simd, joint.y_axis.into()) * place.y
                + V3::splat(simd, joint.z_axis.into()) * place.z
                + V3::splat(simd, joint.translation.into());
            let extra = load(simd, &packet.costs) + preference.penalties[usize::from(packet.is_shield)];
            let cost = (at - near[0]).length() + (at - near[1]).length() + extra;
            least = least.min(cost);
            rated.push((at, cost));
        }
        let least = least.row().into_iter().fold(NEVER, f32::min);
        let (mut sum, mut total) = (V3::zero(simd), splat(simd, 0.0));
        for (at, cost) in rated {
            let share = ((-cost + least) * preference.spread.recip() + 1.0).max(0.0);
            let weight = share * share * (share * -2.0 + 3.0);
            (sum, total) = (sum + at * weight, total + weight);
        }
        let add = |row: Row| row.iter().sum::<f32>();
        (least < NEVER).then_some(Vec3::from(sum.rows().map(add)) / add(total.row()))
    }
}

#[cfg(test)]
mod tests {
    use glam::Quat;

    use super::*;

    #[test]
    fn every_instruction_set_picks_the_same_cheapest_points() {
        let points = (0..23).map(|index| (index % 2, index >= 20, Vec3::X * index as f32));
        let targets = Targets::new(points.collect());
        let turned =
            Affine3A::from_rotation_translation(Quat::from_rotation_z(std::f32::consts::FRAC_PI_2), Vec3::Z);
        let joints = [Affine3A::IDENTITY, turned];
        for (near, penalties, expected) in [
            (Vec3::new(0.0, 6.8, 1.0), [0.0; 2], Vec3::new(0.0, 7.0, 1.0)),
            (Vec3::X * 5.0, [0.0; 2], Vec3::X * 5.0),
            (Vec3::X * 5.0, [100.0, 0.0], Vec3::X * 20.0),
        ] {
            let preference = Preference { near: [near; 2], penalties, spread: 0.1 };
            let best = targets.best(Level::Scalar, &joints, &preference);
            assert!(best.unwrap().distance(expected) < 1e-5, "{best:?}");
            assert!(Level::available().into_iter().all(|it| targets.best(it, &joints, &preference) == best));
            assert_eq!(Targets::default().best(Level::Scalar, &joints, &preference), None);
        }
    }
}
