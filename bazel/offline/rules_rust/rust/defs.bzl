"""Stand-in: Rust targets load, and cannot be built. `bazel query` sees their files and dependencies."""

_unbuildable = rule(
    implementation = lambda _ctx: fail("this is not the real rules_rust"),
    attrs = {
        "crate_root": attr.label(allow_files = True),
        "deps": attr.label_list(),
        "proc_macro_deps": attr.label_list(),
    },
)

def _unavailable(name, crate_root = None, deps = [], proc_macro_deps = [], visibility = None, **_kwargs):
    _unbuildable(
        name = name,
        crate_root = crate_root,
        proc_macro_deps = proc_macro_deps,
        target_compatible_with = [Label("//:needs_the_real_rules_rust")],
        visibility = visibility,
        deps = deps,
    )

rust_binary = _unavailable
rust_library = _unavailable
rust_proc_macro = _unavailable
rust_test = _unavailable
