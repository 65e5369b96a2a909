//! The cache of results.

use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering};
use ukembed_verify::cache::Cache;

#[test]
fn damage_and_other_tools_are_misses() {
    let dir = tempfile::tempdir().unwrap();
    let cache = Cache::new(Some(dir.path().into()), "tools");
    let key = cache.key("kind", &[b"a", b"b"]);
    cache.put_bytes(&key, b"value");
    assert_eq!(cache.get_bytes(&key).unwrap(), b"value");
    assert!(cache.get_bytes(&cache.key("kind", &[b"ab", b""])).is_none());
    let other = Cache::new(Some(dir.path().into()), "other tools");
    assert!(other.get_bytes(&other.key("kind", &[b"a", b"b"])).is_none());

    let path = dir.path().join("results").read_dir().unwrap().next().unwrap().unwrap().path();
    let whole = fs::read(&path).unwrap();
    for i in 0..whole.len() {
        let mut flipped = whole.clone();
        flipped[i] ^= 1;
        for damaged in [&whole[..i], &flipped] {
            fs::write(&path, damaged).unwrap();
            assert!(cache.get_bytes(&key).is_none());
        }
    }
}

#[test]
fn threads_that_ask_at_once_compute_once_even_with_no_folder() {
    let cache = Cache::new(None, "tools");
    let computed = AtomicUsize::new(0);
    let ask = || {
        let compute = || {
            std::thread::sleep(std::time::Duration::from_millis(20));
            Ok::<_, ()>(computed.fetch_add(1, Ordering::Relaxed) as u64)
        };
        assert_eq!(cache.get_or(&cache.key("kind", &[]), compute), Ok(0));
    };
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(ask))));
    assert_eq!(computed.into_inner(), 1);
}

#[test]
fn what_did_not_end_in_a_value_is_tried_again() {
    let dir = tempfile::tempdir().unwrap();
    let cache = Cache::new(Some(dir.path().into()), "tools");
    let ask = |result: Result<Result<u64, &'static str>, ()>| {
        cache.get_or_try(&cache.key("kind", &[]), || result)
    };
    assert_eq!(ask(Err(())), Err(()));
    assert_eq!(ask(Ok(Err("out of time"))), Ok(Err("out of time")));
    assert_eq!(ask(Ok(Ok(1))), Ok(Ok(1)));
    assert_eq!(ask(Ok(Ok(2))), Ok(Ok(1)));
}
