//! One frame of a take, and weighted sums of such frames.

use crowdsim_simd::{LANES, Simd, dispatch, first_rows};
use glam::{Quat, Vec3};

use crate::humanoid::roles::{ARMS, LEGS, ROLES};
use crate::retarget::FootPose;
use crate::rig::lanes::{self, Quats};

/// Metres from hip to ankle of the actor that every take is scaled to.
pub const LEG: f32 = 0.85;
/// Metres from its ankle to the ball of its foot, along the floor.
pub const BALL: f32 = 0.14;
/// Frames a second.
pub const RATE: f32 = 30.0;

/// The stored number for 1, in a quaternion and in a channel of the lower body.
const QUATERNION_UNIT: f32 = 32767.0;
const CHANNEL_UNIT: f32 = 2048.0;
const CHANNELS: usize = 20;

/// The root, the pelvis and the feet, in the root's space. The root is the pelvis on the floor, without its sway.
#[derive(Clone, Copy, Debug, Default)]
pub struct LowerBody {
    /// The root's motion in a second: metres along X, radians about Y, and metres along Z.
    pub velocity: Vec3,
    /// Its height is from the ankle of a flat foot.
    pub pelvis: Vec3,
    /// Left and right.
    pub feet: [FootPose; 2],
}

/// One frame. Its numbers blend linearly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Key {
    /// By role: its rotation from the T-pose, in the root's space.
    turns: [i16; 4 * ROLES],
    channels: [i16; CHANNELS],
    /// Whether the left foot and the right are on the ground.
    pub contacts: [bool; 2],
}

impl Key {
    pub(super) const BYTES: usize = 2 * (4 * ROLES + CHANNELS) + 1;

    pub(super) fn new(turns: &[Quat; ROLES], lower: &LowerBody, contacts: [bool; 2]) -> Self {
        let [left, right] =
            lower.feet.map(|it| [it.base.x, it.base.y, it.base.z, it.yaw, it.pitch, it.roll, it.knee]);
        let channels = [&lower.velocity.to_array()[..], &lower.pelvis.to_array(), &left, &right].concat();
        Self {
            turns: std::array::from_fn(|at| {
                (turns[at / 4].to_array()[at % 4] * QUATERNION_UNIT).round() as i16
            }),
            channels: std::array::from_fn(|at| (channels[at] * CHANNEL_UNIT).round() as i16),
            contacts,
        }
    }

    /// The sum of some keys' lower bodies, each times its weight.
    #[inline]
    pub fn sum_of_lower_bodies<'a>(keys: impl Iterator<Item = (&'a Key, f32)>) -> LowerBody {
        let sum = weighted_sum(keys.map(|(key, weight)| (&key.channels, weight / CHANNEL_UNIT)));
        let foot = |it: &[f32]| FootPose {
            base: Vec3::from_slice(it),
            yaw: it[3],
            pitch: it[4],
            roll: it[5],
            knee: it[6],
        };
        LowerBody {
            velocity: Vec3::from_slice(&sum),
            pelvis: Vec3::from_slice(&sum[3..]),
            feet: [foot(&sum[6..]), foot(&sum[13..])],
        }
    }

    /// The same for their rotations, by role.
    #[inline]
    pub fn sum_of_turns<'a>(keys: impl Iterator<Item = (&'a Key, f32)>) -> [Quat; ROLES] {
        let rows = keys.map(|(key, weight)| (&key.turns, weight));
        dispatch!(lanes::level(), simd => normalized(simd, &weighted_sum(rows)))
    }

    /// Its lower body.
    pub fn lower_body(&self) -> LowerBody {
        Self::sum_of_lower_bodies([(self, 1.0)].into_iter())
    }

    /// Its rotations, by role.
    pub fn turns(&self) -> [Quat; ROLES] {
        Self::sum_of_turns([(self, 1.0)].into_iter())
    }

    /// Its mirror image, from left to right.
    pub(super) fn mirrored(&self) -> Self {
        let mut key = Self { contacts: [self.contacts[1], self.contacts[0]], ..*self };
        for [left, right] in [ARMS, LEGS] {
            (0..16).for_each(|at| key.turns.swap(4 * left + at, 4 * right + at));
        }
        (6..13).for_each(|at| key.channels.swap(at, at + 7));
        let turns = (0..ROLES).flat_map(|role| [4 * role + 1, 4 * role + 2]);
        turns.for_each(|at| key.turns[at] = key.turns[at].saturating_neg());
        // Whatever is along X, or about Y or Z.
        for at in [0, 1, 3, 6, 9, 11, 13, 16, 18] {
            key.channels[at] = key.channels[at].saturating_neg();
        }
        key
    }

    pub(super) fn write(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.turns.iter().chain(&self.channels).flat_map(|number| number.to_le_bytes()));
        bytes.push(u8::from(self.contacts[0]) | u8::from(self.contacts[1]) << 1);
    }

    pub(super) fn read(bytes: &[u8; Self::BYTES]) -> Self {
        let number = |at: usize| i16::from_le_bytes([bytes[2 * at], bytes[2 * at + 1]]);
        Self {
            turns: std::array::from_fn(number),
            channels: std::array::from_fn(|at| number(4 * ROLES + at)),
            contacts: [1, 2].map(|bit| bytes[Self::BYTES - 1] & bit != 0),
        }
    }
}

/// A quaternion of no length becomes no rotation.
#[inline(always)]
fn normalized<S: Simd>(simd: S, numbers: &[f32; 4 * ROLES]) -> [Quat; ROLES] {
    let mut turns = [Quat::IDENTITY; ROLES];
    // The last packet overlaps the one before.
    for packet in 0..ROLES.div_ceil(LANES) {
        let first = (packet * LANES).min(ROLES - LANES);
        let sums = Quats(first_rows(simd, &numbers.as_chunks().0[first..]));
        let (has_length, Quats([x, y, z, w])) = (sums.dot(sums).gt(0.0), sums.normalize());
        let unit =
            Quats([has_length.keep(x), has_length.keep(y), has_length.keep(z), has_length.select(w, 1.0)]);
        *turns[first..].first_chunk_mut().expect("a packet fits") = unit.unpack();
    }
    turns
}

#[inline(always)]
fn weighted_sum<'a, const N: usize>(rows: impl Iterator<Item = (&'a [i16; N], f32)>) -> [f32; N] {
    let mut sum = [0.0; N];
    for (row, weight) in rows {
        for at in 0..N {
            sum[at] += weight * f32::from(row[at]);
        }
    }
    sum
}
