//! The clock that dates files, which runs a tick or more behind the system's.

use crate::temporary::Staged;
use std::io;
use std::time::{Duration, Instant, SystemTime};

/// A file server's clock may never catch up.
const LONGEST_WAIT: Duration = Duration::from_millis(250);

/// A time that no earlier edit of a file is dated after, and that every later edit is.
///
/// The present time is not one until the files' clock has passed it, so this waits for that.
pub fn time_between_edits() -> SystemTime {
    let (now, waiting) = (SystemTime::now(), Instant::now());
    while date_of_a_new_file().is_ok_and(|date| date <= now) && waiting.elapsed() < LONGEST_WAIT {
        std::thread::sleep(Duration::from_millis(1));
    }
    now
}

fn date_of_a_new_file() -> io::Result<SystemTime> {
    let (_staged, file) = Staged::new_in(&std::env::temp_dir(), &[])?;
    file.metadata()?.modified()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_is_between_the_edits_around_it() {
        let folder = crate::Scratch::new_in(&std::env::temp_dir()).unwrap();
        for round in 0..50 {
            let edit = |name: &str| {
                let path = folder.path().join(format!("{name}{round}"));
                std::fs::File::create(path).unwrap().metadata().unwrap().modified().unwrap()
            };
            let (before, time, after) = (edit("before"), time_between_edits(), edit("after"));
            assert!(before <= time && time < after, "{before:?} {time:?} {after:?}");
        }
    }
}
