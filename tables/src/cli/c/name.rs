//! The identifiers that C keeps for itself, and that a C table therefore cannot be named.

use ukembed_diagnostics::{Error, Result};

/// With the table's folder on the include path, its header would be read in place of these.
#[rustfmt::skip]
const HEADERS: &[&str] = &[
    // The C standard's.
    "assert", "complex", "ctype", "errno", "fenv", "float", "inttypes", "iso646", "limits",
    "locale", "math", "setjmp", "signal", "stdalign", "stdarg", "stdatomic", "stdbit", "stdbool",
    "stdckdint", "stddef", "stdint", "stdio", "stdlib", "stdnoreturn", "string", "tgmath",
    "threads", "time", "uchar", "wchar", "wctype",
    // Those that the standard headers of C and C++ include.
    "alloca", "endian", "features", "libintl", "pthread", "sched", "semaphore", "strings",
    "syscall", "syslimits", "unistd",
];

/// With these, `N_create` or `N_size` would be a function of the C library.
#[rustfmt::skip]
const FUNCTION_PREFIXES: &[&str] = &[
    "argz", "epoll", "malloc_usable", "memfd", "printf", "pthread_key", "thrd", "timer", "timerfd",
    "tss",
];

pub(crate) fn check_name(name: &str) -> Result<()> {
    let is_reserved = matches!(name.as_bytes(), [b'_', b'_' | b'A'..=b'Z', ..]);
    let why = if HEADERS.contains(&name) {
        format!("its header would hide the system's <{name}.h>")
    } else if FUNCTION_PREFIXES.contains(&name) {
        "one of its functions would have the name of one in the C library".into()
    } else if is_reserved {
        "C reserves names that start with `__`, or with `_` and a capital".into()
    } else {
        return Ok(());
    };
    let other = name.trim_start_matches('_');
    Err(Error::Setup(format!(
        "`{name}` cannot be a C table's name: {why}\nUse another, such as `my_{other}`."
    )))
}
