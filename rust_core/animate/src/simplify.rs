//! Lighter meshes for the distance, by merging the vertices in each cell of a grid.

use std::collections::{BTreeMap, BTreeSet};

use crowdsim_character::{Character, Part, Skin};
use glam::Vec3;

/// The skin with at most about `triangles`.
pub fn simplify(character: &Character, triangles: usize) -> Skin {
    let (skin, size) = (&character.skin, character.size().max_element().max(1e-6));
    if skin.triangles.len() <= triangles {
        return skin.clone();
    }
    let (mut cells, mut lighter) = (64.0, merged(skin, size / 64.0));
    while lighter.triangles.len() > triangles && cells > 6.0 {
        cells *= 0.8;
        lighter = merged(skin, size / cells);
    }
    lighter
}

fn merged(skin: &Skin, cell: f32) -> Skin {
    let mut lighter = Skin { influences: skin.influences, bones: skin.bones.clone(), ..Skin::default() };
    let (mut clusters, mut counts, mut seen) = (BTreeMap::new(), Vec::new(), BTreeSet::new());
    for part in &skin.parts {
        let first = lighter.triangles.len();
        for corners in &skin.triangles[part.triangles.clone()] {
            let [a, b, c] = corners.map(|corner| {
                let corner = corner as usize;
                let weights = &skin.weights[corner * skin.influences..][..skin.influences];
                // Vertices of different bones stay apart, so that one leg does not stick to the other.
                let key = ((skin.positions[corner] / cell).floor().as_ivec3().to_array(), weights[0].0);
                let index = *clusters.entry(key).or_insert_with(|| {
                    lighter.weights.extend(weights);
                    lighter.uvs.extend(skin.uvs.get(corner));
                    lighter.positions.push(Vec3::ZERO);
                    lighter.normals.push(Vec3::ZERO);
                    counts.push(0.0);
                    counts.len() - 1
                });
                lighter.positions[index] += skin.positions[corner];
                lighter.normals[index] += skin.normals[corner];
                counts[index] += 1.0;
                index as u32
            });
            if a != b && b != c && c != a && seen.insert([a, b, c].min([b, c, a]).min([c, a, b])) {
                lighter.triangles.push([a, b, c]);
            }
        }
        lighter.parts.push(Part { triangles: first..lighter.triangles.len(), ..part.clone() });
    }
    lighter.positions.iter_mut().zip(counts).for_each(|(position, count)| *position /= count);
    lighter.normals.iter_mut().for_each(|normal| *normal = normal.normalize_or(Vec3::Y));
    lighter
}
