//! The one variable that is read at run time.

/// Calls `f` with the value of `UKEMBED_DISABLE`, without the copy that `std::env` would allocate.
#[cfg(all(feature = "std", unix))]
pub(crate) fn with_disabled<T>(f: impl FnOnce(&str) -> T) -> T {
    use core::ffi::{CStr, c_char};
    unsafe extern "C" {
        fn getenv(name: *const c_char) -> *const c_char;
    }
    // SAFETY: the name ends in a NUL. The result is null, or a NUL-terminated string that lasts
    // until the environment changes, which `std::env::set_var` forbids while another thread may be
    // reading it. `f` is ours and changes nothing.
    let value = unsafe {
        let value = getenv(c"UKEMBED_DISABLE".as_ptr());
        if value.is_null() { c"" } else { CStr::from_ptr(value) }
    };
    f(&value.to_string_lossy())
}

#[cfg(all(feature = "std", not(unix)))]
#[allow(clippy::disallowed_methods, reason = "read at run time, not by a build")]
pub(crate) fn with_disabled<T>(f: impl FnOnce(&str) -> T) -> T {
    f(&std::env::var_os("UKEMBED_DISABLE").unwrap_or_default().to_string_lossy())
}

#[cfg(not(feature = "std"))]
pub(crate) fn with_disabled<T>(f: impl FnOnce(&str) -> T) -> T {
    f("")
}
