//! What releases differ in, besides their spelling.

/// The release that ukembed is tested with, and installs by default.
pub const PINNED_RELEASE: &str = "3.14.0";

/// The first with which the levels `lower` and `run` are tested.
pub const OLDEST_RELEASE: &str = "3.12.0";

/// Each release has a wheel for this Python and, on Linux, for this platform.
pub const WHEEL_PYTHON: &str = "3.12";
pub const WHEEL_PLATFORM: &str = "manylinux_2_28";

/// Whether a release limits a data-tiled layout to its kernel's `archs`. A build from source often
/// states no release, and is taken to be recent.
pub fn reads_archs(release: &str) -> bool {
    let mut numbers = release.split('.').map(str::parse::<u32>);
    match (numbers.next(), numbers.next()) {
        (Some(Ok(major)), Some(Ok(minor))) => (major, minor) >= (3, 10),
        _ => true,
    }
}

/// Whether no release compiles for this processor, which then need not be asked about.
pub fn is_too_old(processor: &str) -> bool {
    ["gfx6", "gfx7", "gfx8"].iter().any(|series| processor.starts_with(series))
}
