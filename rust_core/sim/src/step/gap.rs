//! How people differ from discs that only avoid each other: they keep a time gap, and give way to those ahead.
//!
//! The gap gives the measured fall of speed with density. The right of way keeps a doorway from jamming.

use super::footwork::Walkers;
use super::ground::{NEAREST, Record};
use super::neighbours::List;
use crate::lanes::*;

/// How many of the nearest neighbours count.
const HEEDED: usize = 7;
/// The cosine between two ways below which their walkers meet, and neither follows the other.
const OPPOSED: f32 = -0.5;
/// The cosine of the widest angle off its way at which a walker keeps the gap to another.
const CONE: f32 = 0.5;
/// How much further off one at a right angle would seem.
const ASIDE: f32 = 0.3;
/// Metres from one person's middle to the next in a queue that has stopped.
const STANDSTILL: f32 = 0.43;
/// The share of its speed that even the most hemmed-in walker tries for.
const SHUFFLE: f32 = 0.05;
/// How much more than half of the avoiding is done by the one behind.
const DUTY: f32 = 0.3;
/// The share of their radii within which the one behind steps back.
const ELBOW_ROOM: f32 = 1.15;
/// How fast it does so, per second.
const RETREAT: f32 = 4.0;

/// What eight walkers make of those round them. It changes nothing for one with no time gap.
pub struct Gap<S: Simd> {
    /// The speed that keeps the time gap.
    pub pace: F<S>,
    /// The velocity with which it steps back from those who have the right of way.
    pub retreat: V2<S>,
    /// By rank: how much more than half of the avoiding it does.
    pub duties: [F<S>; HEEDED],
}

impl<S: Simd> Gap<S> {
    #[inline(always)]
    pub fn new(walkers: &Walkers<S>, records: &[Record], list: &List<NEAREST>) -> Self {
        let (simd, want) = (walkers.top.simd, walkers.want);
        let time_gap = load(simd, &walkers.packet.time_gap);
        let mut gap =
            Self { pace: splat(simd, 1e6), retreat: V2::zero(simd), duties: [splat(simd, 0.0); HEEDED] };
        let keeps = time_gap.gt(0.0);
        if !keeps.any() {
            return gap;
        }
        let speed = want.length();
        let (ahead, mut room) = (want * speed.recip(), splat(simd, 1e6));
        for (rank, slots) in list[..HEEDED].iter().enumerate() {
            let [[x, z, _, _], [want_x, want_z, _, _]] = transpose_pairs(simd, records, slots);
            // Companions neither queue behind each other nor give way.
            let keeps = walkers.packet.strangers(simd, rank, keeps);
            let (offset, theirs) = (V2 { x, z } - walkers.position, V2 { x: want_x, z: want_z });
            let (distance, touching) = (offset.length(), load(simd, &walkers.packet.touching[rank]));
            let toward = offset * distance.recip();
            // Both of a pair work out the same lead, with opposite signs, so only one gives way.
            let (lead, agreement) = (toward.dot(want + theirs), want.dot(theirs));
            let along = agreement * agreement.abs();
            let together = keeps & along.gt(want.dot(want) * theirs.dot(theirs) * (OPPOSED * OPPOSED.abs()));
            let (follows, straight) = (together & lead.gt(0.0), toward.dot(ahead));
            let standstill = (touching * 1.2).min(STANDSTILL).max(touching * 0.86);
            let free = distance * ((-straight + 1.0) * ASIDE + 1.0) - standstill;
            room = (follows & straight.gt(CONE)).select(room.min(free), room);
            gap.retreat = gap.retreat - toward * follows.keep((touching * ELBOW_ROOM - distance).max(0.0));
            gap.duties[rank] = together.keep(follows.select(DUTY, -DUTY));
        }
        gap.pace = (room / time_gap.max(1e-3)).max(speed * SHUFFLE);
        gap.retreat = gap.retreat * splat(simd, RETREAT);
        gap
    }
}
