//! How far a lighter body is from the exact one, in metres.

use std::collections::BTreeMap;

use crowdsim_animate::Variant;
use crowdsim_character::Skin;
use crowdsim_character::body::Detail;
use crowdsim_geometry::{Tree, triangle};
use glam::{Affine3A, Vec3};

use crate::rig::bounds;

/// How many of the last nearest triangles are tried before a search.
const RECENT: usize = 6;

/// For each bone that moves any vertex: its joint, and the middle and half size of those vertices' bounding box in the
/// joint's space. A skinned vertex is a mix of points of these boxes, so what bounds them bounds the skin.
pub struct JointBoxes(Vec<(usize, Vec3, Vec3)>);

impl JointBoxes {
    pub fn new(skin: &Skin) -> Self {
        let mut moved = BTreeMap::<usize, Vec<Vec3>>::new();
        for (vertex, &position) in skin.positions.iter().enumerate() {
            for weight in skin.vertex_weights(vertex).iter().filter(|it| it.1 > 0.0) {
                let (joint, bind) = skin.bones[usize::from(weight.0)];
                moved.entry(joint).or_default().push(bind.transform_point3(position));
            }
        }
        let boxes = moved.into_iter().map(|(joint, points)| (joint, bounds(points)));
        Self(boxes.map(|(joint, [low, high])| (joint, (low + high) / 2.0, (high - low) / 2.0)).collect())
    }

    /// The joints that move any vertex.
    pub fn joints(&self) -> impl Iterator<Item = usize> + Clone {
        self.0.iter().map(|it| it.0)
    }

    /// A box round the skin, given each joint in model space.
    pub fn extent(&self, placed: &[Affine3A]) -> [Vec3; 2] {
        bounds(self.0.iter().flat_map(|&(joint, middle, half)| {
            let (middle, reach) =
                (placed[joint].transform_point3(middle), placed[joint].matrix3.abs() * half);
            [middle - reach, middle + reach]
        }))
    }

    /// The most that any vertex can move between two poses, if the second is also moved by `shift`.
    pub fn distance(&self, from: &[Affine3A], to: &[Affine3A], shift: Vec3) -> f32 {
        let distances = self.0.iter().map(|&(joint, middle, half)| {
            let turn = to[joint].matrix3 - from[joint].matrix3;
            let moved = Vec3::from(to[joint].translation - from[joint].translation) + shift + turn * middle;
            (moved.abs() + turn.abs() * half).length_squared()
        });
        distances.fold(0.0, f32::max).sqrt()
    }
}

/// By detail: how far a variant's mesh is from its usual mesh, standing and in the middle of a stride. A finer
/// mesh than the usual one is not measured.
pub fn mesh_deviations(variant: &Variant) -> [f32; 3] {
    let (mut worst, mut placed) = ([0.0_f32; 3], Vec::new());
    let moving = variant.clips().find(|clip| clip.cycle.is_some_and(|cycle| cycle.speed > 0.0));
    for (index, clip) in variant.clips().take(1).chain(moving.or(variant.clips().nth(1))).enumerate() {
        variant.skeleton().local_to_model(&clip.poses[index * clip.poses.len() / 2], &mut placed);
        let exact = Surface::new(variant.skin(variant.usual_detail()), &placed);
        for detail in Detail::ALL.into_iter().filter(|&detail| detail < variant.usual_detail()) {
            let coarse = Surface::new(variant.skin(detail), &placed);
            worst[detail as usize] =
                exact.distance_to(&coarse, coarse.distance_to(&exact, worst[detail as usize]));
        }
    }
    worst
}

/// A posed mesh.
struct Surface {
    tree: Tree,
    /// Its vertices, and the middles of its triangles.
    samples: Vec<Vec3>,
}

impl Surface {
    fn new(skin: &Skin, placed: &[Affine3A]) -> Self {
        let mut samples = Vec::from_iter(skin.deform(placed).map(|vertex| vertex.0));
        let triangles =
            Vec::from_iter(skin.triangles.iter().map(|it| it.map(|corner| samples[corner as usize])));
        samples.extend(triangles.iter().map(|corners| corners.iter().sum::<Vec3>() / 3.0));
        Self { tree: Tree::new(triangles), samples }
    }

    /// The distance from the other surface of this one's furthest sample, or `least` if that is more.
    fn distance_to(&self, other: &Self, least: f32) -> f32 {
        let (mut worst, mut recent) = (least, Vec::<&[Vec3; 3]>::new());
        for &point in &self.samples {
            // Samples follow each other over the surface, so a triangle that was near the last few usually spares a search.
            if recent.iter().any(|it| triangle::nearest_point(it, point).distance(point) <= worst) {
                continue;
            }
            let nearest = other.tree.nearest(point, worst).or_else(|| other.tree.nearest(point, f32::MAX));
            let Some(nearest) = nearest else { return f32::MAX };
            worst = worst.max(nearest.distance);
            recent.truncate(RECENT - 1);
            recent.insert(0, &other.tree.triangles()[nearest.triangle as usize]);
        }
        worst
    }
}
