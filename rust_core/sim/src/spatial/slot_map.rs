//! The slot of each agent, and the copying of records from id order into slot order.
//!
//! Reading many arrays in id order and writing one record to its slot misses the cache once for each agent. Reading
//! them in slot order would miss it once for each array.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crowdsim_simd::prefetch::{AHEAD, prefetch_address};
use crowdsim_simd::{CHUNK, Workers};

/// Agents in one job, each of which takes little work.
const JOB: usize = 4 * CHUNK;
const NO_SLOT: u32 = u32::MAX;

#[derive(Default)]
pub struct SlotMap {
    /// By id. No two agents have the same slot.
    slots: Vec<AtomicU32>,
    /// The id and the slot of each further copy of an agent.
    copies: Vec<(u32, u32)>,
}

impl SlotMap {
    /// For so many agents, of which none has a slot yet.
    pub fn new(count: usize) -> Self {
        Self { slots: (0..count).map(|_| AtomicU32::new(NO_SLOT)).collect(), copies: Vec::new() }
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

    /// Calls `update` with the id, the slot and the record of each agent and each copy.
    #[inline]
    #[allow(unsafe_code, reason = "each thread writes to slots all over one list")]
    pub fn scatter<R: Send>(
        &self,
        records: &mut [R],
        workers: &Workers,
        update: impl Fn(usize, usize, &mut R) + Sync,
    ) {
        if records.is_empty() {
            return;
        }
        let (start, count) = (std::sync::atomic::AtomicPtr::new(records.as_mut_ptr()), records.len());
        workers.map(self.slots.chunks(JOB).enumerate(), |(job, slots)| {
            let start = start.load(Relaxed);
            for (index, slot) in slots.iter().enumerate() {
                if let Some(soon) = slots.get(index + AHEAD) {
                    prefetch_address(start.wrapping_add(soon.load(Relaxed) as usize));
                }
                let slot = slot.load(Relaxed) as usize;
                if slot < count {
                    // SAFETY: the slot is within `records`, which is borrowed whole. `assign` clears every slot and
                    // then stores each at most once, so no other id, and so no other thread, has this record.
                    update(job * JOB + index, slot, unsafe { &mut *start.add(slot) });
                }
            }
        });
        for &(id, slot) in &self.copies {
            update(id as usize, slot as usize, &mut records[slot as usize]);
        }
    }
}
