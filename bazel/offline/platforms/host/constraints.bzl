"""Stand-in: this machine's constraints."""

load("@host_platform//:host.bzl", "HOST")

HOST_CONSTRAINTS = HOST
