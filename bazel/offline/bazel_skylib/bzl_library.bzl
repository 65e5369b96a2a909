"""Stand-in: declares no target."""

def bzl_library(**_kwargs):
    pass
