"""ukembed's own crates under rules_rust."""

load("@rules_rust//rust:defs.bzl", "rust_binary", "rust_library", "rust_test")
load("@ukembed_crates//:defs.bzl", "all_crate_deps")
load("//bazel/private:versions.bzl", "RUST_EDITION", "UKEMBED_VERSION")

visibility("//...")

def ukembed_crate(name, deps = [], crate_features = [], compile_data = [], cargo_only_tests = [], visibility = None):
    """The crate in this package, and `unit_test` for a library. Other people's crates come from its Cargo.toml.

    Args:
      name: The crate's name.
      deps: The crates of this repository that it or its tests use.
      crate_features: Its features.
      compile_data: The files outside src/ that it includes.
      cargo_only_tests: Unit tests that Bazel leaves out, since they need to start in the crate's folder.
      visibility: By default, this repository.
    """
    is_binary = bool(native.glob(["src/main.rs"], allow_empty = True))
    common = {"crate_features": crate_features, "edition": RUST_EDITION, "version": UKEMBED_VERSION}
    (rust_binary if is_binary else rust_library)(
        name = name,
        srcs = native.glob(["src/**/*.rs"]),
        compile_data = compile_data + native.glob(["src/**"], exclude = ["**/*.rs"], allow_empty = True),
        proc_macro_deps = all_crate_deps(proc_macro = True),
        visibility = visibility or ["//:__subpackages__"],
        deps = deps + all_crate_deps(),
        **common
    )
    if not is_binary:
        rust_test(
            name = "unit_test",
            size = "small",
            args = ["--skip=" + test for test in cargo_only_tests],
            crate = name,
            proc_macro_deps = all_crate_deps(proc_macro_dev = True),
            deps = all_crate_deps(normal_dev = True),
            **common
        )
