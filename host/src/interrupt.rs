//! Putting off Ctrl-C, SIGTERM and SIGHUP while there is something to clean up.
//!
//! With no [`Hold`], such a signal ends the process at once, as it does by default. With one, the
//! tools are ended and their runs fail, and the process dies of the signal when the last hold goes.

use std::io;
use std::sync::atomic::{AtomicI32, AtomicUsize, Ordering::SeqCst};

static HOLDS: AtomicUsize = AtomicUsize::new(0);
/// The signal that has come, or 0.
static SIGNAL: AtomicI32 = AtomicI32::new(0);

/// Fails once a signal has come.
pub(crate) fn check() -> io::Result<()> {
    match SIGNAL.load(SeqCst) {
        0 => Ok(()),
        _ => Err(io::Error::other("interrupted")),
    }
}

/// Keeps the process alive. Nothing that holds one may wait for long without calling [`check`].
pub(crate) struct Hold(());

impl Hold {
    pub(crate) fn new() -> io::Result<Self> {
        signals::catch();
        // In this order, either the handler sees the hold or the check sees the signal.
        HOLDS.fetch_add(1, SeqCst);
        let hold = Self(());
        check().map(|()| hold)
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        if HOLDS.fetch_sub(1, SeqCst) == 1 && check().is_err() {
            signals::die_of(SIGNAL.load(SeqCst));
        }
    }
}

#[cfg(all(unix, feature = "tools"))]
mod signals {
    use super::{HOLDS, SIGNAL, SeqCst};
    use libc::c_int;
    use std::sync::Once;

    pub(super) fn catch() {
        static CAUGHT: Once = Once::new();
        CAUGHT.call_once(|| {
            for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
                catch_if_default(signal);
            }
        });
    }

    /// A signal that is ignored, as under `nohup`, or that a build script handles, stays so.
    fn catch_if_default(signal: c_int) {
        // SAFETY: zeros are a value of `sigaction`, the pointers are null or to a local, and the
        // handler does only what a handler may: it uses atomics, `signal` and `raise`.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action);
            if action.sa_sigaction == libc::SIG_DFL {
                action.sa_sigaction = handle as extern "C" fn(c_int) as libc::sighandler_t;
                action.sa_flags = libc::SA_RESTART;
                libc::sigaction(signal, &action, std::ptr::null_mut());
            }
        }
    }

    extern "C" fn handle(signal: c_int) {
        SIGNAL.store(signal, SeqCst);
        if HOLDS.load(SeqCst) == 0 {
            die_of(signal);
        }
    }

    /// A shell stops its own loop only for a child that died of the signal.
    pub(super) fn die_of(signal: c_int) {
        // SAFETY: neither call takes a pointer, and both may be made in a handler.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
}

/// A build that runs no tool makes no scratch folder, and is not worth compiling `libc` for.
#[cfg(not(all(unix, feature = "tools")))]
mod signals {
    pub(super) fn catch() {}

    pub(super) fn die_of(_: i32) {}
}
