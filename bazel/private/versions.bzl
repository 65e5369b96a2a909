"""Releases. A test holds these against the crates."""

VERSION = "0.3.0"

IREE_RELEASE = "3.14.0"

WHEEL_PYTHON = "3.12"

WHEEL_PLATFORM = "manylinux_2_28"
