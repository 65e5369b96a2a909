//! Parallel work, within the jobserver of Cargo or make when there is one.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread::{self, Scope};

/// Work that any number of threads can share.
type Worker<'a> = &'a (dyn Fn() + Sync);

/// How many jobs this machine can run at once.
pub fn width() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// Applies `work` to every item, and returns the results in order. An error stops further items.
pub fn map<T: Sync, R: Send + Sync, E: Send + Sync>(
    items: &[T],
    work: impl Fn(&T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    let mut slots = Vec::new();
    for _ in items {
        slots.push(OnceLock::new());
    }
    until_one_fails(items.len(), &|index| slots[index].get_or_init(|| work(&items[index])).is_ok());
    let mut results = Vec::new();
    for slot in slots {
        if let Some(result) = slot.into_inner() {
            results.push(result?);
        }
    }
    Ok(results)
}

/// Calls `work` with each index below `count`.
pub fn for_each(count: usize, work: &(dyn Fn(usize) + Sync)) {
    until_one_fails(count, &|index| {
        work(index);
        true
    });
}

/// This is not generic, so that build scripts compile the code for threads once.
fn until_one_fails(count: usize, succeeds: &(dyn Fn(usize) -> bool + Sync)) {
    let next = AtomicUsize::new(0);
    let failed = AtomicBool::new(false);
    let worker = || {
        while !failed.load(Ordering::Relaxed) {
            let index = next.fetch_add(1, Ordering::Relaxed);
            if index >= count {
                break;
            }
            failed.fetch_or(!succeeds(index), Ordering::Relaxed);
        }
    };
    share(width().min(count).saturating_sub(1), &worker);
}

/// Keeps to Cargo's `-j`. A build that runs no tool only hashes in parallel, which is not worth
/// compiling the jobserver for.
#[cfg(not(feature = "tools"))]
fn share(extra: usize, worker: Worker<'_>) {
    let jobs = crate::env::inherited("NUM_JOBS").and_then(|jobs| jobs.to_str()?.parse().ok());
    on_threads(extra.min(jobs.unwrap_or(usize::MAX).saturating_sub(1)), worker);
}

fn on_threads(extra: usize, worker: Worker<'_>) {
    thread::scope(|scope| {
        for _ in 0..extra {
            spawn(scope, Box::new(worker));
        }
        worker();
    });
}

fn spawn<'scope>(scope: &'scope Scope<'scope, '_>, work: Box<dyn FnOnce() + Send + 'scope>) {
    scope.spawn(work);
}

#[cfg(feature = "tools")]
use jobserver::share;

#[cfg(feature = "tools")]
mod jobserver {
    use super::{Worker, on_threads, spawn};
    use ::jobserver::{Acquired, Client};
    use std::sync::{OnceLock, mpsc};
    use std::thread;

    fn client() -> Option<&'static Client> {
        static CLIENT: OnceLock<Option<Client>> = OnceLock::new();
        // SAFETY: the descriptors that MAKEFLAGS names must not belong to anything else here. They
        // are claimed once, and checked to be pipes. No pipe of ours is open now: this is asked
        // before work starts, and `process::run` closes its own before it returns.
        CLIENT.get_or_init(|| unsafe { Client::from_env_ext(true) }.client.ok()).as_ref()
    }

    /// This process holds one token already. Up to `extra` others come when they come.
    pub(super) fn share(extra: usize, worker: Worker<'_>) {
        let Some(client) = (extra > 0).then(client).flatten() else {
            return on_threads(extra, worker);
        };
        thread::scope(|scope| {
            // `None` says that the first worker ran out of items, so nobody waits for tokens any more.
            let (sender, tokens) = mpsc::channel::<Option<Acquired>>();
            let done = Done(sender.clone());
            let helper = client.clone().into_helper_thread(move |token| {
                let _ = token.map(|token| sender.send(Some(token)));
            });
            if let Ok(helper) = &helper {
                (0..extra).for_each(|_| helper.request_token());
            }
            spawn(scope, Box::new(move || work_holding(done, worker)));
            while let Ok(Some(token)) = tokens.recv() {
                spawn(scope, Box::new(move || work_holding(token, worker)));
            }
        });
    }

    fn work_holding<T>(_held: T, worker: Worker<'_>) {
        worker();
    }

    /// Ends the wait for tokens, even if the first worker panics.
    struct Done(mpsc::Sender<Option<Acquired>>);

    impl Drop for Done {
        fn drop(&mut self) {
            let _ = self.0.send(None);
        }
    }
}
