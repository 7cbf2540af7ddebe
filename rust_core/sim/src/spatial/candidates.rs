//! The candidates for a packet's neighbour lists, and the nearest of them.

use std::ops::Range;

use crowdsim_simd::*;

use super::bounds::box_round;
use super::ranking::{BATCH, NUMBER, rank};

/// The most candidates of one packet. The last number stands for no agent.
const ROOM: usize = NUMBER as usize;
/// The most candidates taken from one strip, so that a heap on one point costs no more than a crowd.
const STRIP_LIMIT: usize = 128;

/// By mask: the indices of its set bits, and then zeros.
static LANES_IN: [[u32; LANES]; 256] = {
    let (mut table, mut mask) = ([[0; LANES]; 256], 0);
    while mask < table.len() {
        let (mut left, mut count) = (mask, 0);
        while left != 0 {
            table[mask][count] = left.trailing_zeros();
            (left, count) = (left & (left - 1), count + 1);
        }
        mask += 1;
    }
    table
};

/// Each lane's neighbours as [`Picks`], nearest first. A short list ends in the empty slot.
pub type NeighbourList<const K: usize> = [[u32; LANES]; K];

/// The slot of a neighbour in a list.
#[inline(always)]
pub fn slot_of(pick: u32) -> usize {
    (pick / PICK_SCALE) as usize
}

/// The region within some reach of the box round a few places.
pub struct Vicinity<'a, S: Simd> {
    low: V3<S>,
    high: V3<S>,
    squared_reach: f32,
    /// The x, the y and the z of every slot.
    axes: [&'a [f32]; 3],
}

impl<'a, S: Simd> Vicinity<'a, S> {
    #[inline(always)]
    pub fn new(place: V3<S>, reach: F<S>, lanes: Mask<S>, [xs, ys, zs]: &'a [Vec<f32>; 3]) -> Self {
        let (simd, axes) = (reach.simd, [&xs[..], &ys[..xs.len()], &zs[..xs.len()]]);
        let [low, high] = box_round(place, splat(simd, 0.0), lanes);
        let reach = reach.row().into_iter().fold(0.0, |most, reach| if reach > most { reach } else { most });
        // The slack covers the low bits that a key lacks.
        Self {
            low: V3::splat(simd, low),
            high: V3::splat(simd, high),
            squared_reach: reach * reach * 1.001,
            axes,
        }
    }

    /// A bit for each of the eight slots from `first`, set if its place is inside.
    #[inline(always)]
    fn holds(&self, first: usize) -> u8 {
        let (simd, row) =
            (self.low.x.simd, |axis: usize| &self.axes[axis][first..first + LANES].as_chunks().0[0]);
        let (x, y, z) = (load(simd, row(0)), load(simd, row(1)), load(simd, row(2)));
        let (a, b) = (self.low - V3 { x, y, z }, V3 { x, y, z } - self.high);
        let out = V3 { x: a.x.max(b.x).max(0.0), y: a.y.max(b.y).max(0.0), z: a.z.max(b.z).max(0.0) };
        out.dot(out).lt(self.squared_reach).lanes()
    }
}

#[repr(C, align(32))]
pub struct Candidates {
    /// The bits of each candidate's squared distance from each lane.
    keys: [[u32; LANES]; ROOM + BATCH],
    slots: [u32; ROOM + LANES],
    count: usize,
    measured: usize,
}

impl Candidates {
    pub fn new() -> Box<Self> {
        Box::new(Self { keys: [[0; LANES]; _], slots: [0; _], count: 0, measured: 0 })
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        (self.count, self.measured) = (0, 0);
    }

    /// Adds the slots of a stretch, or `only` those whose places are in a vicinity. `own` is a seeker's slot.
    #[inline(always)]
    pub fn list<S: Simd>(&mut self, stretch: Range<usize>, own: usize, only: Option<&Vicinity<S>>) {
        let (Range { start: mut first, end }, mut count) =
            (limited(stretch, own, ROOM - self.count), self.count);
        while first < end {
            let mut mask = u8::MAX >> (first + LANES).saturating_sub(end);
            let mut lanes = &LANES_IN[usize::from(u8::MAX)];
            if let Some(vicinity) = only {
                mask &= vicinity.holds(first);
                lanes = &LANES_IN[usize::from(mask)];
            }
            self.slots[count..][..LANES].copy_from_slice(&lanes.map(|lane| lane.wrapping_add(first as u32)));
            (first, count) = (first + LANES, count + mask.count_ones() as usize);
        }
        self.count = count;
    }

    /// The slot of each candidate that was listed since the last call, and the key that it is to be given.
    #[inline(always)]
    pub fn unmeasured(&mut self) -> impl Iterator<Item = (usize, &mut [u32; LANES])> {
        let new = std::mem::replace(&mut self.measured, self.count)..self.count;
        self.slots[new.clone()].iter().map(|&slot| slot as usize).zip(&mut self.keys[new])
    }

    /// Drops the candidates that are beyond every lane's search radius.
    #[inline(always)]
    pub fn keep_within<S: Simd>(&mut self, search_radius: F<S>) {
        let (bound, mut kept): (U<S>, _) = ((search_radius * search_radius).bits() | NUMBER, 0);
        for index in 0..self.measured {
            (self.keys[kept], self.slots[kept]) = (self.keys[index], self.slots[index]);
            kept += usize::from(U::load(search_radius.simd, self.keys[index]).lt(bound).any());
        }
        (self.count, self.measured) = (kept, kept);
    }

    /// The slot of each candidate, and the key that it was given.
    #[inline(always)]
    pub fn measured(&mut self) -> impl Iterator<Item = (usize, &mut [u32; LANES])> {
        self.slots[..self.measured].iter().map(|&slot| slot as usize).zip(&mut self.keys)
    }

    /// Lists each lane's nearest candidates within its search radius. Returns the lanes whose lists are full, and the
    /// distance to the last in each list.
    #[inline(always)]
    pub fn nearest<S: Simd, const K: usize>(
        &mut self,
        search_radius: F<S>,
        empty_slot: usize,
        list: &mut NeighbourList<K>,
    ) -> (Mask<S>, F<S>) {
        let bound: U<S> = (search_radius * search_radius).bits() | NUMBER;
        self.keys[self.count..][..BATCH].fill([f32::MAX.to_bits(); LANES]);
        self.slots[ROOM] = empty_slot as u32;
        let best: [U<S>; K] = rank(self.keys[..self.count + BATCH - 1].as_chunks().0, bound);
        for (row, kept) in list.iter_mut().zip(best) {
            *row = kept.row();
        }
        for entry in list.as_flattened_mut() {
            *entry = self.slots[(*entry & NUMBER) as usize] * PICK_SCALE;
        }
        (best[K - 1].lt(bound), best[K - 1].as_float().sqrt())
    }
}

/// A stretch cut to the limit and to the `room` left, round the slot `own` if it holds that, else round its middle.
#[inline(always)]
fn limited(stretch: Range<usize>, own: usize, room: usize) -> Range<usize> {
    let most = STRIP_LIMIT.min(room);
    if stretch.len() <= most {
        return stretch;
    }
    let centre = if stretch.contains(&own) { own } else { stretch.start.midpoint(stretch.end) };
    let start = centre.saturating_sub(most / 2).clamp(stretch.start, stretch.end - most);
    start..start + most
}
