//! The candidates for a packet's neighbour lists, and the nearest of them.

use std::ops::Range;

use crowdsim_simd::*;

use super::bounds::box_round;
use super::measure::Measure;
use super::ranking::{BATCH, NUMBER, rank};

/// The most candidates of one packet. The last number stands for no agent.
const ROOM: usize = NUMBER as usize;
/// The most candidates taken from one strip, so that a heap on one point costs no more than a crowd.
const STRIP_LIMIT: usize = 128;

/// By mask: the indices of its set bits as picks, and then zeros.
static LANES_IN: [[u32; LANES]; 256] = {
    let (mut table, mut mask) = ([[0; LANES]; 256], 0);
    while mask < table.len() {
        let (mut left, mut count) = (mask, 0);
        while left != 0 {
            table[mask][count] = left.trailing_zeros() * PICK_SCALE;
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
    picks: [u32; ROOM + LANES],
    count: usize,
    measured: usize,
}

impl Candidates {
    pub fn new() -> Box<Self> {
        Box::new(Self { keys: [[0; LANES]; _], picks: [0; _], count: 0, measured: 0 })
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        (self.count, self.measured) = (0, 0);
    }

    /// Adds the slots of a stretch whose places are in a vicinity. `own` is a seeker's slot.
    #[inline(always)]
    pub fn list<S: Simd>(&mut self, stretch: Range<usize>, own: usize, vicinity: &Vicinity<S>) {
        let (Range { start: mut first, end }, mut count) =
            (limited(stretch, own, ROOM - self.count), self.count);
        while first < end {
            let mask = u8::MAX >> (first + LANES).saturating_sub(end) & vicinity.holds(first);
            let lanes = &LANES_IN[usize::from(mask)];
            self.picks[count..][..LANES]
                .copy_from_slice(&lanes.map(|lane| lane.wrapping_add(first as u32 * PICK_SCALE)));
            (first, count) = (first + LANES, count + mask.count_ones() as usize);
        }
        self.count = count;
    }

    /// Adds all the slots of a stretch, each with the key that `measure` gives its place. `places` must go on for
    /// eight more than the stretch.
    #[inline(always)]
    pub fn list_measured<S: Simd>(
        &mut self,
        stretch: Range<usize>,
        own: usize,
        places: &[[f32; 4]],
        measure: Measure<S>,
    ) {
        let Range { start, end } = limited(stretch, own, ROOM - self.count);
        let rounded = (end - start).next_multiple_of(4);
        let keys = self.keys[self.count..][..rounded].as_chunks_mut::<4>().0.iter_mut();
        let picks = self.picks[self.count..][..rounded].as_chunks_mut::<4>().0;
        let mut next = [0, 1, 2, 3].map(|lane| (start as u32 + lane) * PICK_SCALE);
        for ((keys, picks), places) in keys.zip(picks).zip(places[start..][..rounded].as_chunks::<4>().0) {
            for (key, place) in keys.iter_mut().zip(places) {
                *key = measure.key(place);
            }
            (*picks, next) = (next, next.map(|pick| pick.wrapping_add(4 * PICK_SCALE)));
        }
        self.count += end - start;
        self.measured = self.count;
    }

    /// Gives keys to the candidates that were listed since the last call.
    #[inline(always)]
    pub fn measure<S: Simd>(&mut self, places: &[[f32; 4]], measure: Measure<S>) {
        let new = std::mem::replace(&mut self.measured, self.count)..self.count;
        // Four at a time. Any that are past the end measure some other place, and are never read.
        let (new, last) = (new.start..new.start + new.len().next_multiple_of(4), places.len() - 1);
        let picks = self.picks[new.clone()].as_chunks::<4>().0;
        for (picks, keys) in picks.iter().zip(self.keys[new].as_chunks_mut::<4>().0) {
            for (&pick, key) in picks.iter().zip(keys) {
                *key = measure.key(&places[slot_of(pick).min(last)]);
            }
        }
    }

    /// Drops the candidates that are beyond every lane's search radius.
    #[inline(always)]
    pub fn keep_within<S: Simd>(&mut self, search_radius: F<S>) {
        let (bound, mut kept): (U<S>, _) = ((search_radius * search_radius).bits() | NUMBER, 0);
        for index in 0..self.measured {
            (self.keys[kept], self.picks[kept]) = (self.keys[index], self.picks[index]);
            kept += usize::from(U::load(search_radius.simd, self.keys[index]).lt(bound).any());
        }
        (self.count, self.measured) = (kept, kept);
    }

    /// The slot of each candidate, and the key that it was given.
    #[inline(always)]
    pub fn measured(&mut self) -> impl Iterator<Item = (usize, &mut [u32; LANES])> {
        self.picks[..self.measured].iter().map(|&pick| slot_of(pick)).zip(&mut self.keys)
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
        self.picks[ROOM] = empty_slot as u32 * PICK_SCALE;
        let best: [U<S>; K] = rank(self.keys[..self.count + BATCH - 1].as_chunks().0, bound);
        let mut keys = [[0; LANES]; K];
        for (row, kept) in keys.iter_mut().zip(best) {
            *row = kept.row();
        }
        for (row, keys) in list.iter_mut().zip(&keys) {
            for (entry, &key) in row.iter_mut().zip(keys) {
                *entry = self.picks[(key & NUMBER) as usize];
            }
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
