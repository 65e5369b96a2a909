"""Stand-in: a build script loads, and cannot be built."""

load("//rust:defs.bzl", "rust_binary")

cargo_build_script = rust_binary
