"""The first step of setting ukembed up in a WORKSPACE file."""

load("@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive")
load("@bazel_tools//tools/build_defs/repo:utils.bzl", "maybe")
load("//bazel/private:cargo_repository.bzl", "cargo_repository")
load("//bazel/private:iree_repository.bzl", "iree_repository")
load("//bazel/private:prebuilt_repository.bzl", "prebuilt_repository")

# buildifier: disable=unnamed-macro
def ukembed_repositories():
    """Declares rules_rust, unless it is declared, and the tools, and registers the default toolchain."""
    maybe(
        http_archive,
        name = "rules_rust",
        integrity = "sha256-X/2f8fby8U8gV7fLqpGl5qzZpMve1ayB2tm+s2hZYB4=",
        url = "https://github.com/bazelbuild/rules_rust/releases/download/0.70.0/rules_rust-0.70.0.tar.gz",
    )
    maybe(cargo_repository, name = "ukembed_cargo")
    maybe(prebuilt_repository, name = "ukembed_prebuilt")
    maybe(iree_repository, name = "ukembed_iree")
    native.register_toolchains(str(Label("//bazel:rules_rust_toolchain")))
