//! A stable counting sort of whole-number keys, shared among the threads, and the way to find a stretch of keys.
//!
//! Keys that fill their range get a table with a row for each. Sparse keys share rows and are searched within one, so
//! empty space costs nothing.

use std::ops::Range;

use crowdsim_simd::{CHUNK, Workers};

/// Keys in one job, each of which takes little work.
const JOB: usize = 8 * CHUNK;
/// The most rows for each key at which a row for every possible key is worth its filling.
const MAX_ROWS: u64 = 8;
/// Bits of an entry below its key, for the key's index. Ghosts on an endless plane take up to nine for each agent.
const INDEX_BITS: u32 = 26;
/// Every key is below two to this power.
pub const KEY_BITS: u32 = 64 - INDEX_BITS;

#[derive(Default)]
pub struct SortedKeys {
    /// Sorted: each is a key above its index.
    entries: Vec<u64>,
    spare: Vec<u64>,
    /// By row: where its entries end.
    ends: Vec<u32>,
    /// The low bits of a key that its row ignores.
    shift: u32,
}

impl SortedKeys {
    /// Sorts the keys of some items, which are all below `bound`.
    pub fn sort<T: Sync>(
        &mut self,
        items: &[T],
        bound: u64,
        key: impl Fn(&T) -> u64 + Sync,
        workers: &Workers,
    ) {
        let count = items.len().max(1) as u64;
        self.shift = if bound <= MAX_ROWS * count { 0 } else { (bound / count).ilog2() };
        let (rows, row_shift) = ((bound >> self.shift) as usize + 1, INDEX_BITS + self.shift);
        // Each job first deals its keys into buckets of rows. A bucket is then sorted by one thread.
        let wanted = (items.len() / JOB).min(8 * (workers.threads() - 1)).max(1);
        let bucket_bits = rows.div_ceil(wanted).next_power_of_two().ilog2();
        let buckets = rows.div_ceil(1 << bucket_bits);
        self.entries.resize(items.len(), 0);
        self.spare.resize(items.len(), 0);
        self.ends.resize(rows, 0);
        let jobs = items.chunks(JOB).zip(self.entries.chunks_mut(JOB).zip(self.spare.chunks_mut(JOB)));
        let dealt: Vec<Vec<u32>> = workers.map(jobs.enumerate(), |(job, (items, (entries, dealt)))| {
            let unsorted = if buckets == 1 { &mut *dealt } else { &mut *entries };
            for (index, (entry, item)) in (job * JOB..).zip(unsorted.iter_mut().zip(items)) {
                *entry = key(item) << INDEX_BITS | index as u64;
            }
            let mut ends = vec![items.len() as u32; buckets + 1];
            ends[0] = 0;
            if buckets > 1 {
                let bucket = |entry: u64| (entry >> row_shift >> bucket_bits) as usize;
                count_out([&*entries].into_iter(), bucket, 0, &mut ends[1..], dealt);
            }
            ends
        });
        let parts = |bucket: usize| {
            let jobs = self.spare.chunks(JOB).zip(&dealt);
            jobs.map(move |(entries, ends)| &entries[ends[bucket] as usize..ends[bucket + 1] as usize])
        };
        let (mut rest, mut done) = (&mut self.entries[..], 0);
        let jobs = self.ends.chunks_mut(1 << bucket_bits).enumerate().filter_map(|(bucket, ends)| {
            let sorted = rest.split_off_mut(..parts(bucket).map(<[u64]>::len).sum())?;
            done += sorted.len();
            Some((bucket, (done - sorted.len()) as u32, ends, sorted))
        });
        workers.map(jobs, |(bucket, first, ends, sorted)| {
            let row = |entry: u64| (entry >> row_shift) as usize - (bucket << bucket_bits);
            count_out(parts(bucket), row, first, ends, sorted);
            if self.shift > 0 {
                sorted.chunk_by_mut(|a, b| (a ^ b) >> row_shift == 0).for_each(<[u64]>::sort_unstable);
            }
        });
    }

    /// The index of the item at a place in the sorted order.
    #[inline(always)]
    pub fn index_at(&self, place: usize) -> usize {
        (self.entries[place] & ((1 << INDEX_BITS) - 1)) as usize
    }

    #[inline(always)]
    pub fn key_at(&self, place: usize) -> u64 {
        self.entries[place] >> INDEX_BITS
    }

    /// The places of the keys from `first`, which is not 0, to `last`.
    #[inline(always)]
    pub fn between(&self, first: u64, last: u64) -> Range<usize> {
        self.end_of(first - 1)..self.end_of(last)
    }

    #[inline(always)]
    fn end_of(&self, key: u64) -> usize {
        let row = (key >> self.shift) as usize;
        let end = self.ends[row] as usize;
        if self.shift == 0 {
            return end;
        }
        let start = row.checked_sub(1).map_or(0, |before| self.ends[before] as usize);
        start + self.entries[start..end].partition_point(|entry| entry >> INDEX_BITS <= key)
    }
}

/// Copies entries to `sorted` in the order of their digits, and leaves in `ends` where each digit's end, counting from
/// `first`.
fn count_out<'a>(
    parts: impl Iterator<Item = &'a [u64]> + Clone,
    digit: impl Fn(u64) -> usize,
    first: u32,
    ends: &mut [u32],
    sorted: &mut [u64],
) {
    ends.fill(0);
    parts.clone().flatten().for_each(|&entry| ends[digit(entry)] += 1);
    ends.iter_mut().fold(first, |start, count| start + std::mem::replace(count, start));
    // Places are found a few at a time, and only then written to. A store whose address is late holds up the loads.
    for entries in parts.flat_map(|part| part.chunks(64)) {
        let mut places = [0; 64];
        for (place, &entry) in places.iter_mut().zip(entries) {
            let end = &mut ends[digit(entry)];
            (*place, *end) = (*end - first, *end + 1);
        }
        places.iter().zip(entries).for_each(|(&place, &entry)| sorted[place as usize] = entry);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crowdsim_scene::Seed;

    #[test]
    fn dense_and_sparse_keys_sort_stably_on_any_threads() {
        for (bound, threads) in [(5000, 1), (5000, 3), (1 << 37, 1), (1 << 37, 3)] {
            let key = |index: u64| 1 + Seed::new(1).at(index % 7000).bits() % (bound - 1);
            let keys: Vec<u64> = (0..20_000).map(key).collect();
            let mut sorted = SortedKeys::default();
            sorted.sort(&keys, bound, |&key| key, &Workers::new(threads));
            let mut expected: Vec<usize> = (0..keys.len()).collect();
            expected.sort_by_key(|&index| keys[index]);
            assert!((0..keys.len()).map(|place| sorted.index_at(place)).eq(expected));
            for pair in keys[..200].as_chunks::<2>().0 {
                let (first, last) = (pair[0].min(pair[1]), pair[0].max(pair[1]));
                let below = |limit: u64| keys.iter().filter(|&&key| key < limit).count();
                assert_eq!(sorted.between(first, last), below(first)..below(last + 1));
            }
        }
    }
}
