//! Diverts this process's coverage counters, to see what counts from one moment to the next.
//!
//! Instrumented code adds a bias to the address of each counter. The profiler sets that so that the
//! counts land in the profile, which other processes of the same program share. Here it is pointed
//! at private memory, and what arrives there is passed on to the profile.

use std::ffi::{c_int, c_void};
use std::slice;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

unsafe extern "C" {
    static mut __llvm_profile_counter_bias: isize;
    safe fn __llvm_profile_begin_counters() -> *const u8;
    safe fn __llvm_profile_end_counters() -> *const u8;
    safe fn getpagesize() -> c_int;
    fn mincore(start: *const c_void, length: usize, resident: *mut u8) -> c_int;
    fn madvise(start: *const c_void, length: usize, advice: c_int) -> c_int;
    fn mmap(
        at: *mut c_void,
        length: usize,
        access: c_int,
        flags: c_int,
        file: c_int,
        offset: isize,
    ) -> *mut c_void;
}

const READ_AND_WRITE: c_int = 0x3;
const PRIVATE_AND_ANONYMOUS: c_int = 0x22;
const DONT_NEED: c_int = 4;
const NO_HUGE_PAGES: c_int = 15;

/// Up to this many pages, searching them all is quicker than asking which have been touched.
const FEW_PAGES: usize = 8;

/// How many counters are tested for zero at once.
const BLOCK: usize = 32;

pub(crate) struct Counters {
    profile: &'static [AtomicU64],
    /// A whole number of pages, so it may be longer than `profile`.
    private: &'static [AtomicU64],
    per_page: usize,
    /// For each page of `private`, whether it may hold a count.
    touched: Vec<u8>,
}

impl Counters {
    /// `None` if there is no memory for it.
    pub(crate) fn divert() -> Option<Self> {
        let start = __llvm_profile_begin_counters().addr();
        let count = (__llvm_profile_end_counters().addr() - start) / size_of::<u64>();
        let per_page = getpagesize() as usize / size_of::<u64>();
        let pages = count.div_ceil(per_page);
        let bytes = pages * per_page * size_of::<u64>();
        // SAFETY: no other thread exists yet. The profiler has mapped `count` counters at the bias,
        // and neither that mapping nor ours is ever removed.
        unsafe {
            let private = mmap(
                std::ptr::null_mut(),
                bytes,
                READ_AND_WRITE,
                PRIVATE_AND_ANONYMOUS,
                -1,
                0,
            );
            if private.addr() == usize::MAX {
                return None;
            }
            madvise(private, bytes, NO_HUGE_PAGES);
            let profile =
                start.wrapping_add_signed(__llvm_profile_counter_bias) as *const AtomicU64;
            __llvm_profile_counter_bias = private.addr().wrapping_sub(start) as isize;
            Some(Self {
                profile: slice::from_raw_parts(profile, count),
                private: slice::from_raw_parts(private.cast(), pages * per_page),
                per_page,
                touched: vec![1; pages],
            })
        }
    }

    /// Passes on what has counted since the last call, and shows `visit` each index and count.
    pub(crate) fn collect(&mut self, mut visit: impl FnMut(usize, u64)) {
        let profile = self.profile;
        self.take(|index, count| {
            profile[index].fetch_add(count, Relaxed);
            visit(index, count);
        });
    }

    /// Drops what has counted since the last call.
    pub(crate) fn discard(&mut self) {
        self.take(|_, _| {});
    }

    fn take(&mut self, mut visit: impl FnMut(usize, u64)) {
        if self.touched.len() > FEW_PAGES {
            // A page that was never written is not in memory. That keeps a hit's cost to the code
            // that its test runs, however large the program is.
            let (start, length) = (self.private.as_ptr().cast(), size_of_val(self.private));
            // SAFETY: `touched` has a byte for each page.
            unsafe { mincore(start, length, self.touched.as_mut_ptr()) };
        }
        let pages = self
            .touched
            .iter()
            .enumerate()
            .filter(|(_, touched)| *touched & 1 == 1);
        for (page, _) in pages {
            for first in (page * self.per_page..(page + 1) * self.per_page).step_by(BLOCK) {
                let block = &self.private[first..first + BLOCK];
                // SAFETY: the block is ours. Instrumented code does not count atomically either,
                // and a count that this misses is found the next time.
                let plain = unsafe { block.as_ptr().cast::<[u64; BLOCK]>().read() };
                if plain.iter().fold(0, |any, count| any | count) == 0 {
                    continue;
                }
                for offset in (0..BLOCK).filter(|&offset| plain[offset] != 0) {
                    visit(first + offset, block[offset].swap(0, Relaxed));
                }
            }
        }
    }

    /// Makes every page untouched again. Call it right after [`collect`](Self::collect).
    pub(crate) fn forget_touches(&self) {
        if self.touched.len() > FEW_PAGES {
            // SAFETY: the pages are ours, and read as zeros afterwards.
            unsafe {
                madvise(
                    self.private.as_ptr().cast(),
                    size_of_val(self.private),
                    DONT_NEED,
                )
            };
        }
    }

    /// Lets code count in the profile again.
    pub(crate) fn restore(&self) {
        let bias =
            (self.profile.as_ptr().addr()).wrapping_sub(__llvm_profile_begin_counters().addr());
        // SAFETY: it is the value that the profiler had set.
        unsafe { __llvm_profile_counter_bias = bias as isize };
    }
}
