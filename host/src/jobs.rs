//! Parallel work, within the jobserver of Cargo or make when there is one.

use jobserver::{Acquired, Client};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{OnceLock, mpsc};
use std::thread;

/// How many jobs this machine can run at once.
pub fn width() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

fn jobserver() -> Option<&'static Client> {
    static CLIENT: OnceLock<Option<Client>> = OnceLock::new();
    // SAFETY: the descriptors that MAKEFLAGS names must not belong to anything else here. They are
    // claimed once, and checked to be pipes. No pipe of ours is open now: `map` asks before it
    // starts work, and `process::run` closes its own before it returns.
    CLIENT.get_or_init(|| unsafe { Client::from_env_ext(true) }.client.ok()).as_ref()
}

/// Applies `work` to every item, and returns the results in order. An error stops further items.
pub fn map<T: Sync, R: Send + Sync, E: Send + Sync>(
    items: &[T],
    work: impl Fn(&T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    let (next, failed) = (AtomicUsize::new(0), AtomicBool::new(false));
    let results: Vec<OnceLock<Result<R, E>>> = items.iter().map(|_| OnceLock::new()).collect();
    let worker = || {
        while !failed.load(Ordering::Relaxed) {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { break };
            failed.fetch_or(results[index].get_or_init(|| work(item)).is_err(), Ordering::Relaxed);
        }
    };
    let extra = width().min(items.len()).saturating_sub(1);
    thread::scope(|scope| {
        let Some(client) = jobserver().filter(|_| extra > 0) else {
            (0..extra).for_each(|_| drop(scope.spawn(worker)));
            return worker();
        };
        // This process holds one token already. Others come when they come, and `None` says that
        // the first worker ran out of items, so nobody waits for them any more.
        let (sender, tokens) = mpsc::channel::<Option<Acquired>>();
        let done = Done(sender.clone());
        let helper = client.clone().into_helper_thread(move |token| {
            let _ = token.map(|token| sender.send(Some(token)));
        });
        helper.iter().for_each(|helper| (0..extra).for_each(|_| helper.request_token()));
        scope.spawn(move || {
            worker();
            drop(done);
        });
        while let Ok(Some(token)) = tokens.recv() {
            scope.spawn(move || {
                worker();
                drop(token);
            });
        }
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}

/// Ends the wait for tokens, even if the first worker panics.
struct Done(mpsc::Sender<Option<Acquired>>);

impl Drop for Done {
    fn drop(&mut self) {
        let _ = self.0.send(None);
    }
}
