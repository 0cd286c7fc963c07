//! Ending a command with a message when compiled code faults. A library never does this to its host.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{mem, ptr};

const SIGNALS: [(c_int, &str); 5] = [
    (libc::SIGSEGV, "reached memory that is not its own, or ran out of stack"),
    (libc::SIGBUS, "reached memory that is not its own"),
    (libc::SIGFPE, "made a division of integers that has no result"),
    (libc::SIGILL, "reached code that it must never run"),
    (libc::SIGTRAP, "reached code that it must never run"),
];

static WAS_CHECKED: AtomicBool = AtomicBool::new(false);

/// While this lives, a fault in any thread ends the process with a message and the status 1.
pub struct ExitOnFault([libc::sigaction; SIGNALS.len()]);

impl ExitOnFault {
    /// Unless the code `is_checked` already, the message suggests that.
    pub fn new(is_checked: bool) -> Self {
        WAS_CHECKED.store(is_checked, Relaxed);
        // SAFETY: a zeroed action is valid, and the handler only writes and exits.
        Self(SIGNALS.map(|(signal, _)| unsafe {
            let (mut action, mut before): (libc::sigaction, libc::sigaction) = mem::zeroed();
            (action.sa_sigaction, action.sa_flags) = (on_fault as *const () as usize, libc::SA_ONSTACK);
            libc::sigaction(signal, &action, &mut before);
            before
        }))
    }
}

impl Drop for ExitOnFault {
    fn drop(&mut self) {
        for ((signal, _), before) in SIGNALS.iter().zip(&self.0) {
            // SAFETY: this is the action that the signal had.
            unsafe { libc::sigaction(*signal, before, ptr::null_mut()) };
        }
    }
}

extern "C" fn on_fault(signal: c_int) {
    let cause = SIGNALS.iter().find(|known| known.0 == signal).map_or("", |known| known.1);
    let help = if WAS_CHECKED.load(Relaxed) { "" } else { "help: run it with --checked, to find the op at fault\n" };
    // SAFETY: both functions may be called in a handler.
    unsafe {
        for text in ["error: the program ", cause, "\n", help] {
            libc::write(libc::STDERR_FILENO, text.as_ptr().cast(), text.len());
        }
        libc::_exit(1)
    }
}
