//! From a pose to its matrices in model space, eight joints at a time.

use std::mem::MaybeUninit;

use crowdsim_simd::{F, LANES, Level, Row, Simd, dispatch, first_rows, load, splat};
use glam::Affine3A;

use super::lanes;
use super::skeleton::{Joint, Skeleton, Transform};

/// An [`Affine3A`] with a number in the padding of each column, so that a column is loaded and stored whole.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Columns([[f32; 4]; 4]);

const _: () =
    assert!(size_of::<Columns>() == size_of::<Affine3A>() && align_of::<Columns>() == align_of::<Affine3A>());

const IDENTITY: Columns =
    Columns([[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0; 4]]);

impl Skeleton {
    /// Fills `matrices` with each joint's matrix in model space. Joints past the end of the pose are at rest.
    pub fn local_to_model(&self, pose: &[Transform], matrices: &mut Vec<Affine3A>) {
        fill(lanes::level(), &self.joints, pose, matrices);
    }
}

fn fill(level: Level, joints: &[Joint], pose: &[Transform], matrices: &mut Vec<Affine3A>) {
    dispatch!(level, simd => fill_on(simd, joints, pose, matrices));
}

#[inline(always)]
#[allow(unsafe_code, reason = "glam's scalar columns are moved in two pieces, which doubles the time")]
fn fill_on<S: Simd>(simd: S, joints: &[Joint], pose: &[Transform], matrices: &mut Vec<Affine3A>) {
    matrices.clear();
    matrices.reserve(joints.len());
    // SAFETY: the vector has room for this many, and `Columns` has the size and the alignment of its items.
    let slots: &mut [MaybeUninit<Columns>] =
        unsafe { std::slice::from_raw_parts_mut(matrices.as_mut_ptr().cast(), joints.len()) };
    for (packet, eight) in joints.chunks(LANES).enumerate() {
        let first = packet * LANES;
        let local = match pose.get(first..).and_then(<[Transform]>::first_chunk) {
            Some(own) => local_matrices(simd, own),
            None => local_matrices(simd, &padded(eight, pose.get(first..).unwrap_or_default())),
        };
        for (lane, joint) in eight.iter().enumerate() {
            let above = match joint.parent {
                // SAFETY: every slot before this joint's has been written.
                Some(parent) => unsafe { slots[..first + lane][parent].assume_init_ref() },
                None => &IDENTITY,
            };
            let product = product(simd, above, &local, lane);
            slots[first + lane].write(product);
        }
    }
    // SAFETY: every slot has been written. An `Affine3A` is four `repr(C)` columns of three numbers and padding.
    unsafe { matrices.set_len(joints.len()) };
}

/// Eight transforms, from a pose that has fewer left.
fn padded(joints: &[Joint], pose: &[Transform]) -> [Transform; LANES] {
    let mut all = [Transform::IDENTITY; LANES];
    for (lane, joint) in joints.iter().enumerate() {
        all[lane] = *pose.get(lane).unwrap_or(&joint.rest);
    }
    all
}

/// By column, and then by axis.
#[inline(always)]
fn local_matrices<S: Simd>(simd: S, transforms: &[Transform; LANES]) -> [[Row; 3]; 4] {
    // Each record is four numbers that are neighbours in memory.
    let mut records = [[[0.0; 4]; LANES]; 3];
    for (lane, Transform { translation, rotation, scale }) in transforms.iter().enumerate() {
        records[0][lane] = [translation.x, translation.y, translation.z, rotation.x];
        records[1][lane] = rotation.to_array();
        records[2][lane] = [rotation.w, scale.x, scale.y, scale.z];
    }
    let [tx, ty, tz, _] = first_rows(simd, &records[0]);
    let [x, y, z, w] = first_rows(simd, &records[1]);
    let [_, sx, sy, sz] = first_rows(simd, &records[2]);
    let (x2, y2, z2, one) = (x + x, y + y, z + z, splat(simd, 1.0));
    let ([xx, xy, xz], [yy, yz, zz]) = ([x * x2, x * y2, x * z2], [y * y2, y * z2, z * z2]);
    let [wx, wy, wz] = [w * x2, w * y2, w * z2];
    [
        [((one - (yy + zz)) * sx).row(), ((xy + wz) * sx).row(), ((xz - wy) * sx).row()],
        [((xy - wz) * sy).row(), ((one - (xx + zz)) * sy).row(), ((yz + wx) * sy).row()],
        [((xz + wy) * sz).row(), ((yz - wx) * sz).row(), ((one - (xx + yy)) * sz).row()],
        [tx.row(), ty.row(), tz.row()],
    ]
}

/// A parent's matrix times the one in a lane. A column takes the first four lanes.
#[inline(always)]
fn product<S: Simd>(simd: S, Columns(above): &Columns, local: &[[Row; 3]; 4], lane: usize) -> Columns {
    let axes = [widened(simd, &above[0]), widened(simd, &above[1]), widened(simd, &above[2])];
    Columns([
        narrowed(combined(axes, &local[0], lane)),
        narrowed(combined(axes, &local[1], lane)),
        narrowed(combined(axes, &local[2], lane)),
        narrowed(combined(axes, &local[3], lane) + widened(simd, &above[3])),
    ])
}

#[inline(always)]
fn combined<S: Simd>([x, y, z]: [F<S>; 3], [a, b, c]: &[Row; 3], lane: usize) -> F<S> {
    x * a[lane] + y * b[lane] + z * c[lane]
}

#[inline(always)]
fn widened<S: Simd>(simd: S, &[x, y, z, w]: &[f32; 4]) -> F<S> {
    load(simd, &[x, y, z, w, 0.0, 0.0, 0.0, 0.0])
}

#[inline(always)]
fn narrowed<S: Simd>(column: F<S>) -> [f32; 4] {
    let [x, y, z, w, ..] = column.row();
    [x, y, z, w]
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec3};

    use super::*;

    #[test]
    fn every_instruction_set_gives_the_product_of_the_plain_matrices() {
        let vector = |index: usize| Vec3::from([1.3, 2.1, 0.7].map(|rate| libm::sinf(index as f32 * rate)));
        let transform = |index: usize| Transform {
            translation: vector(index),
            rotation: Quat::from_scaled_axis(vector(index + 5)),
            scale: 1.0 + 0.3 * vector(index + 9),
        };
        let joint = |index: usize| Joint {
            name: index.to_string(),
            parent: (!index.is_multiple_of(11)).then_some(index * 2 / 3),
            rest: transform(100 + index),
        };
        for (count, posed) in [(0, 0), (3, 3), (16, 16), (21, 21), (21, 10), (21, 0), (5, 30)] {
            let (joints, pose) =
                (Vec::from_iter((0..count).map(joint)), Vec::from_iter((0..posed).map(transform)));
            let mut expected = Vec::<Affine3A>::new();
            for (index, joint) in joints.iter().enumerate() {
                let local = pose.get(index).unwrap_or(&joint.rest).matrix();
                expected.push(joint.parent.map_or(local, |parent| expected[parent] * local));
            }
            for level in Level::available() {
                let mut matrices = vec![Affine3A::ZERO; 2];
                fill(level, &joints, &pose, &mut matrices);
                assert_eq!(matrices, expected, "{posed} of {count} joints on {}", level.name());
            }
        }
    }
}
