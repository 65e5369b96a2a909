"""Stand-in: every test depends on Bazel's coverage script, which `bazel test` never runs."""

def sh_binary(name, srcs, **_kwargs):
    native.alias(name = name, actual = srcs[0])
