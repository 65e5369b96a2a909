//! Work on a thread of its own, which can be waited for under a time limit.

use crate::interrupt;
use std::io;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

/// How soon a wait notices an interrupt.
const ATTENTION: Duration = Duration::from_millis(50);

pub(crate) struct Background<T>(Arc<(Mutex<Option<T>>, Condvar)>);

impl<T: Send + 'static> Background<T> {
    pub(crate) fn start(work: impl FnOnce() -> T + Send + 'static) -> io::Result<Self> {
        let shared = Arc::new((Mutex::new(None), Condvar::new()));
        let ours = Self(shared.clone());
        spawn(Box::new(move || {
            let result = work();
            *shared.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(result);
            shared.1.notify_one();
        }))?;
        Ok(ours)
    }

    /// The result, or `None` if `limit` passes first.
    pub(crate) fn wait(&self, limit: Duration) -> Option<T> {
        let (result, ready) = &*self.0;
        let result = result.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = ready.wait_timeout_while(result, limit, |result| result.is_none());
        waited.unwrap_or_else(PoisonError::into_inner).0.take()
    }

    /// Like [`wait`](Self::wait), but gives up at an interrupt too.
    pub(crate) fn wait_unless_interrupted(&self, limit: Duration) -> Option<T> {
        let start = Instant::now();
        loop {
            let result = self.wait(limit.saturating_sub(start.elapsed()).min(ATTENTION));
            if result.is_some() || start.elapsed() >= limit || interrupt::check().is_err() {
                return result;
            }
        }
    }
}

/// Takes a box, so that the code for starting a thread is compiled once.
pub(crate) fn spawn(work: Box<dyn FnOnce() + Send>) -> io::Result<()> {
    thread::Builder::new().spawn(work).map(drop)
}
