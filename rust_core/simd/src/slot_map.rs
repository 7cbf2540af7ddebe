//! The slot of each agent, and the copying of records from id order into slot order.
//!
//! Reading many arrays in id order and writing one record to its slot misses the cache once for each agent. Reading
//! them in slot order would miss it once for each array.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicPtr, AtomicU32};

use crate::prefetch::{AHEAD, prefetch_address};
use crate::workers::{CHUNK, Workers};

/// Agents in one job, each of which takes little work.
const JOB: usize = 4 * CHUNK;
const NO_SLOT: u32 = u32::MAX;

/// Where each agent is in spatial order.
pub struct SlotMap {
    /// By id, and then [`AHEAD`] more. No two agents have the same slot.
    slots: Vec<AtomicU32>,
    /// The id and the slot of each further copy of an agent.
    copies: Vec<(u32, u32)>,
}

impl Default for SlotMap {
    fn default() -> Self {
        Self::new(0)
    }
}

impl SlotMap {
    /// For so many agents, of which none has a slot yet.
    pub fn new(count: usize) -> Self {
        Self { slots: (0..count + AHEAD).map(|_| AtomicU32::new(NO_SLOT)).collect(), copies: Vec::new() }
    }

    /// Takes the id in each slot. An agent has one slot of its own, and may have others that are copies.
    pub fn assign(&mut self, ids: &[u32], is_copy: impl Fn(usize) -> bool + Sync, workers: &Workers) {
        workers.map(self.slots.chunks_mut(8 * JOB), |slots| {
            slots.iter_mut().for_each(|it| *it.get_mut() = NO_SLOT)
        });
        let copies = workers.map(ids.chunks(2 * JOB).enumerate(), |(job, ids)| {
            let mut copies = Vec::new();
            for (slot, &id) in (job * 2 * JOB..).zip(ids) {
                if is_copy(slot) {
                    copies.push((id, slot as u32));
                } else {
                    self.slots[id as usize].store(slot as u32, Relaxed);
                }
            }
            copies
        });
        self.copies = copies.concat();
    }

    /// An agent's own slot. It is past every record if the agent has none.
    #[inline(always)]
    pub fn slot(&self, id: usize) -> usize {
        self.slots.get(id).map_or(NO_SLOT, |slot| slot.load(Relaxed)) as usize
    }

    /// The own slots of some agents, each with the slot of one who comes a little later.
    #[inline(always)]
    pub fn slots_and_later(&self, ids: Range<usize>) -> impl Iterator<Item = (usize, usize)> {
        let (own, later) = (&self.slots[ids.clone()], &self.slots[ids.start + AHEAD..ids.end + AHEAD]);
        own.iter().zip(later).map(|(own, later)| (own.load(Relaxed) as usize, later.load(Relaxed) as usize))
    }

    /// Calls `update` with the item, the slot and the record of each agent and each copy. `items` gives those of a
    /// range of ids, or none where their records are to stay as they are.
    #[inline]
    #[allow(unsafe_code, reason = "each thread writes to slots all over one list")]
    pub fn scatter<R: Send, I: Iterator>(
        &self,
        records: &mut [R],
        workers: &Workers,
        items: impl Fn(Range<usize>) -> I + Sync,
        update: impl Fn(I::Item, usize, &mut R) + Sync,
    ) {
        if records.is_empty() {
            return;
        }
        let (start, count) = (AtomicPtr::new(records.as_mut_ptr()), records.len());
        let agents = self.slots.len() - AHEAD;
        workers.map((0..agents).step_by(JOB), |first| {
            let (start, count, ids) = (start.load(Relaxed), count, first..agents.min(first + JOB));
            for ((slot, later), item) in self.slots_and_later(ids.clone()).zip(items(ids)) {
                prefetch_address(start.wrapping_add(later));
                if slot < count {
                    // SAFETY: the slot is within `records`, which is borrowed whole. `assign` clears every slot and
                    // then stores each at most once, so no other id, and so no other thread, has this record.
                    update(item, slot, unsafe { &mut *start.add(slot) });
                }
            }
        });
        for &(id, slot) in &self.copies {
            let (id, slot) = (id as usize, slot as usize);
            items(id..id + 1).for_each(|item| update(item, slot, &mut records[slot]));
        }
    }
}
