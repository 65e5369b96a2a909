"""Versions that Bazel needs before any of our Rust has run. A test holds them to the Rust ones."""

IREE_RELEASE = "3.14.0"
RUST_EDITION = "2024"
UKEMBED_VERSION = "0.1.0"
