//! Follows the life of a test process through the shim: its start, its tests, its panics and its end.

use std::ffi::{CStr, OsStr, OsString, c_char, c_int, c_void};
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::thread::{self, ThreadId};
use std::{env, mem, process, slice};

use crate::children::Children;
use crate::counters::Counters;
use crate::sample::Stack;
use crate::state::{State, lock};

const THREADS_VARIABLE: &str = "RUST_TEST_THREADS";

/// The most frames of a stack that are noted.
const MOST_FRAMES: usize = 10_000;

unsafe extern "C" {
    /// The first byte of the program in memory.
    static __ehdr_start: u8;
    fn __llvm_profile_get_filename() -> *const c_char;
    fn _Unwind_Backtrace(
        visit: extern "C" fn(*mut c_void, *mut c_void) -> c_int,
        stack: *mut c_void,
    ) -> c_int;
    fn _Unwind_GetIP(frame: *mut c_void) -> usize;
    safe fn atexit(hook: extern "C" fn()) -> c_int;
}

/// The shim declares the same struct, and calls each that the linker has put in this section.
#[repr(C)]
struct Observer {
    main_starts: unsafe extern "C" fn(c_int, *mut *mut c_char, bool, *const c_char),
    thread_starts: extern "C" fn(),
    panic_unwinds: extern "C" fn(),
}

#[used]
#[unsafe(link_section = "utfallsrum_observers")]
static OBSERVER: Observer = Observer {
    main_starts,
    thread_starts,
    panic_unwinds,
};

struct Process {
    id: u32,
    profile: PathBuf,
    /// In a libtest binary: the thread that starts the tests, and the user's number of threads.
    harness: Option<(ThreadId, Option<OsString>)>,
}

static PROCESS: OnceLock<Process> = OnceLock::new();

/// `switch` names the file whose presence says that the run measures branches.
unsafe extern "C" fn main_starts(
    count: c_int,
    arguments: *mut *mut c_char,
    is_libtest: bool,
    switch: *const c_char,
) {
    // SAFETY: the shim gives a C string.
    let Some(counters) = unsafe { path(switch) }
        .exists()
        .then(Counters::divert)
        .flatten()
    else {
        return;
    };
    // SAFETY: the profiler gives a C string, and the shim gives the arguments of `main`.
    let (profile, harness) = unsafe {
        let threads = || run_tests_in_turn(slice::from_raw_parts(arguments, count as usize));
        (
            path(__llvm_profile_get_filename()),
            is_libtest.then(|| (thread::current().id(), threads())),
        )
    };
    let children = Children::new(profile.parent().map(Path::to_owned).unwrap_or_default());
    let _ = PROCESS.set(Process {
        id: process::id(),
        profile,
        harness,
    });
    *lock() = Some(State::new(counters, children));
    atexit(process_ends);
}

unsafe fn path(text: *const c_char) -> PathBuf {
    // SAFETY: the caller gives a C string.
    OsStr::from_bytes(unsafe { CStr::from_ptr(text) }.to_bytes()).into()
}

/// Makes libtest run one test at a time, since the counters do not say which thread counted. Gives
/// the value that the variable had.
unsafe fn run_tests_in_turn(arguments: &[*mut c_char]) -> Option<OsString> {
    const FLAG: &[u8] = b"--test-threads";
    // SAFETY: each argument is a C string that the process may change, and there is no other thread.
    unsafe {
        for pair in arguments.windows(2) {
            let [before, argument] = [pair[0], pair[1]].map(|text| CStr::from_ptr(text).to_bytes());
            let number = match argument.strip_prefix(FLAG) {
                Some([b'=', number @ ..]) => number,
                _ if before == FLAG => argument,
                _ => continue,
            };
            let (length, start) = (number.len(), argument.len() - number.len());
            if number.iter().all(u8::is_ascii_digit) && number.iter().any(|digit| *digit != b'0') {
                // Such as `16` to `01`.
                pair[1].add(start).write_bytes(b'0', length);
                pair[1].add(start + length - 1).write_bytes(b'1', 1);
            }
        }
        let users = env::var_os(THREADS_VARIABLE);
        env::set_var(THREADS_VARIABLE, "1");
        users
    }
}

/// libtest's main thread starts a thread for each test, and no other.
extern "C" fn thread_starts() {
    let Some(
        process @ Process {
            harness: Some((main, threads)),
            ..
        },
    ) = PROCESS.get()
    else {
        return;
    };
    if thread::current().id() == *main
        && let Some(state) = lock().as_mut()
    {
        if state.children.turn == 0 {
            // libtest has read the variable, and a cargo that a test starts should not.
            // SAFETY: no test has started yet.
            unsafe {
                match threads {
                    Some(threads) => env::set_var(THREADS_VARIABLE, threads),
                    None => env::remove_var(THREADS_VARIABLE),
                }
            }
        }
        end_test(process, state);
        state.counters.forget_touches();
        state.children.next_turn(state.children.turn);
        state.test.first_turn = state.children.turn;
    }
}

/// How many threads the process has while its test has started none.
pub(crate) fn fewest_threads() -> usize {
    1 + usize::from(PROCESS.get().is_some_and(|it| it.harness.is_some()))
}

extern "C" fn panic_unwinds() {
    extern "C" fn visit(frame: *mut c_void, stack: *mut c_void) -> c_int {
        // SAFETY: the unwinder gives a valid frame, and the stack below.
        let (address, stack) = unsafe { (_Unwind_GetIP(frame), &mut *stack.cast::<Stack>()) };
        // An address in a shared library differs from process to process, and names nothing of ours.
        let offset = address.checked_sub((&raw const __ehdr_start).addr());
        stack.extend(offset.filter(|offset| u32::try_from(*offset).is_ok()));
        (stack.len() >= MOST_FRAMES).into()
    }
    if let Some(state) = lock().as_mut() {
        let mut stack = Stack::new();
        // SAFETY: `visit` has the signature that the unwinder calls.
        unsafe { _Unwind_Backtrace(visit, (&raw mut stack).cast()) };
        let of_calls = state.windows.iter_mut().map(|window| &mut window.stops);
        for stops in of_calls.chain([&mut state.test.stops]) {
            stops.add(&stack);
            stops.has_unknown |= stack.len() >= MOST_FRAMES;
        }
    }
}

extern "C" fn process_ends() {
    // A forked child ends through this hook too, and the lock may be held by a thread that it lacks.
    if let Some(process) = PROCESS.get().filter(|process| process.id == process::id())
        && let Some(mut state) = lock().take()
    {
        state.counters.restore();
        end_test(process, &mut state);
    }
}

fn end_test(process: &Process, state: &mut State) {
    state.collect();
    let test = mem::take(&mut state.test);
    if !test.has_hits() {
        return;
    }
    let path = (state.children.folder).join(format!("{}.hits", state.children.process));
    let append = || -> io::Result<()> {
        let mut file = File::options().create(true).append(true).open(&path)?;
        if file.metadata()?.len() == 0 {
            let name = process.profile.file_name().unwrap_or_default();
            file.write_all(&[name.as_bytes(), b"\n"].concat())?;
        }
        file.write_all(test.to_string().as_bytes())
    };
    if let Err(error) = append() {
        let _ = writeln!(
            io::stderr(),
            "utfallsrum: cannot write {}: {error}",
            path.display()
        );
    }
}
