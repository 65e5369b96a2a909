"""The version that Bazel needs before any of our Rust has run. A test holds it to the Rust one."""

IREE_RELEASE = "3.14.0"
