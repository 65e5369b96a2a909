"""Stand-in: a repository with no crates."""

def _no_crates_impl(ctx):
    ctx.file("BUILD.bazel")
    ctx.file("defs.bzl", "all_crate_deps = lambda **kwargs: []\ncrate_repositories = lambda: None\n")

_no_crates = repository_rule(implementation = _no_crates_impl)

def crates_repository(name, **_kwargs):
    _no_crates(name = name)
