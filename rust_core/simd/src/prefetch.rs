//! Software prefetch. The CPU cannot predict the accesses that reorder agents between id order and spatial order.

/// How many agents ahead to prefetch, so that the data arrives in time.
pub const AHEAD: usize = 32;

/// Fetches an item into the CPU cache. The index may be out of bounds.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: usize) {
    prefetch_address(items.as_ptr().wrapping_add(index));
}

/// Fetches whatever is at an address, which may be invalid.
#[inline(always)]
pub fn prefetch_address<T>(item: *const T) {
    for line in 0..size_of::<T>().div_ceil(64) {
        prefetch_line(item.cast::<i8>().wrapping_add(64 * line));
    }
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code, reason = "the standard library has no safe prefetch")]
#[inline(always)]
fn prefetch_line(address: *const i8) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    // SAFETY: every x86-64 has it, and it neither reads a value nor faults at any address.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address) }
}

#[cfg(target_arch = "aarch64")]
#[allow(unsafe_code, reason = "the standard library has no safe prefetch")]
#[inline(always)]
fn prefetch_line(address: *const i8) {
    // SAFETY: every 64-bit Arm has it, and it neither reads a value nor faults at any address.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(readonly, nostack, preserves_flags))
    }
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
fn prefetch_line(_address: *const i8) {}
