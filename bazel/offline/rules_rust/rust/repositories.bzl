"""Stand-in: declares the other stand-ins that a WORKSPACE needs, and no toolchain."""

load(":extensions.bzl", "tools_on_path")

def _neighbour_impl(ctx):
    stand_ins = ctx.path(Label("//:BUILD.bazel")).dirname.realpath.dirname
    for entry in stand_ins.get_child(ctx.name).readdir():
        ctx.symlink(entry, entry.basename)

_neighbour = repository_rule(implementation = _neighbour_impl, local = True)

# buildifier: disable=unnamed-macro
def rules_rust_dependencies():
    for name in ["bazel_skylib", "rules_cc", "rules_python"]:
        _neighbour(name = name)

# buildifier: disable=unnamed-macro
def rust_register_toolchains():
    tools_on_path(name = "rust_system_arch__triple__stable_tools")
