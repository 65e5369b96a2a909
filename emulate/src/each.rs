//! A loop for the work that is done for each lane or element.

/// Like `for at in 0..count`. Cargo does not optimise a build script, where each step of an iterator
/// is several calls, and this takes a fraction of the time.
macro_rules! each {
    ($at:ident in $count:expr => $body:block) => {{
        let (mut $at, count) = (0, $count);
        while $at < count {
            $body
            $at += 1;
        }
    }};
}

pub(crate) use each;
