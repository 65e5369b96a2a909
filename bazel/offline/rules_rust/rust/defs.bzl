"""Stand-in: Rust targets load, and cannot be built."""

def _unavailable(name, visibility = None, **_kwargs):
    native.filegroup(
        name = name,
        target_compatible_with = [Label("//:needs_the_real_rules_rust")],
        visibility = visibility,
    )

rust_binary = _unavailable
rust_library = _unavailable
rust_test = _unavailable
