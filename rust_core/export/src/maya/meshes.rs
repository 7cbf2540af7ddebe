//! Meshes and skin clusters, as Maya stores them.

use std::collections::BTreeMap;

use crowdsim_character::Skin;
use glam::{DMat4, Mat4};

use super::CENTIMETRES;
use super::script::{Node, Script};

/// Gives the mesh that was last made its points, edges and faces. A skin without normals has hard edges.
pub fn fill(script: &mut Script, skin: &Skin) {
    let (mut known, mut edges, smooth) = (BTreeMap::new(), Vec::new(), f64::from(!skin.normals.is_empty()));
    // A face lists its edges, and counts one that it runs along backwards down from -1.
    let mut edge = |from: u32, to: u32| {
        let index = *known.entry([from.min(to), from.max(to)]).or_insert_with(|| {
            edges.push([from.min(to).into(), from.max(to).into(), smooth]);
            edges.len() as f64 - 1.0
        });
        if from < to { index } else { -1.0 - index }
    };
    let faces: Vec<[f64; 3]> =
        skin.triangles.iter().map(|&[a, b, c]| [edge(a, b), edge(b, c), edge(c, a)]).collect();
    if !skin.uvs.is_empty() {
        let uvs: Vec<[f64; 2]> = skin.uvs.iter().map(|uv| [uv.x.into(), (1.0 - uv.y).into()]).collect();
        script.set_text("uvst[0].uvsn", "map1");
        script.set_all("uvst[0].uvsp", " -type \"float2\"", &uvs, 4);
        script.set_text("cuvs", "map1");
    }
    let points: Vec<[f64; 3]> =
        skin.positions.iter().map(|it| (it.as_dvec3() * CENTIMETRES).to_array()).collect();
    script.set_all("vt", "", &points, 4);
    script.set_all("ed", "", &edges, 0);
    let count = faces.len();
    write!(
        script.text,
        "\tsetAttr -s {count} -ch {} \".fc[0:{}]\" -type \"polyFaces\"",
        3 * count,
        count - 1
    );
    for (face, corners) in faces.into_iter().zip(&skin.triangles) {
        script.text.add("\n\t\tf 3");
        script.numbers(face, 0);
        if !skin.uvs.is_empty() {
            script.text.add(" mu 0 3");
            script.numbers(corners.map(f64::from), 0);
        }
    }
    script.text.add(";\n");
}

/// Makes `shape` show the mesh `source`, as these joints move it.
pub fn bind(script: &mut Script, skin: &Skin, [source, shape]: [&Node; 2], joints: &[Node], name: &str) {
    let cluster = script.create("skinCluster", name, None);
    let count = skin.positions.len();
    if !script.is_mel {
        write!(script.text, "\tsetAttr -s {count} \".wl\";\n\tsetAttr \".wl[0:{}].w\"", count - 1);
    }
    for (vertex, weights) in skin.weights.chunks(skin.influences).enumerate() {
        let mut weights: Vec<_> =
            weights.iter().filter(|it| it.1 > 0.0).map(|it| [it.0.into(), f64::from(it.1)]).collect();
        weights.sort_by(|a, b| a[0].total_cmp(&b[0]));
        // Maya works in world space, where weights that miss 1 by a little would move a distant vertex by a lot.
        let sum: f64 = weights.iter().map(|it| it[1]).sum();
        let mut left = 1.0;
        for weight in &mut weights {
            weight[1] = (weight[1] / sum * 1e5).round() / 1e5;
            left -= weight[1];
        }
        weights.iter_mut().max_by(|a, b| a[1].total_cmp(&b[1])).into_iter().for_each(|most| most[1] += left);
        if script.is_mel {
            weights
                .iter()
                .for_each(|[joint, weight]| script.set(&format!("wl[{vertex}].w[{joint}]"), &[*weight]));
        } else {
            write!(script.text, "\n\t\t{}", weights.len());
            script.numbers(weights.concat(), 5);
        }
    }
    script.text.add(if script.is_mel { "" } else { ";\n" });
    for (index, (_, bind)) in skin.bones.iter().enumerate() {
        let mut bind = Mat4::from(*bind).as_dmat4();
        bind.w_axis = (bind.w_axis.truncate() * CENTIMETRES).extend(1.0);
        script.set(&format!("pm[{index}]"), &bind.to_cols_array());
    }
    script.set("gm", &DMat4::IDENTITY.to_cols_array());
    script.connect((source, "w"), (&cluster, "ip[0].ig"));
    script.connect((source, "o"), (&cluster, "orggeom[0]"));
    for (index, joint) in joints.iter().enumerate() {
        script.connect((joint, "wm"), (&cluster, &format!("ma[{index}]")));
    }
    script.connect((&cluster, "og[0]"), (shape, "i"));
}
