"""Rules that verify a catalog of MLIR files and embed it. docs/bazel.md is their manual."""

load("//bazel/private:embed.bzl", _ukembed_embed = "ukembed_embed")
load(
    "//bazel/private:libraries.bzl",
    _ukembed_cc_library = "ukembed_cc_library",
    _ukembed_rust_library = "ukembed_rust_library",
)
load("//bazel/private:test_suite.bzl", _ukembed_test_suite = "ukembed_test_suite")
load("//bazel/private:toolchain.bzl", _ukembed_toolchain = "ukembed_toolchain")

ukembed_cc_library = _ukembed_cc_library
ukembed_embed = _ukembed_embed
ukembed_rust_library = _ukembed_rust_library
ukembed_test_suite = _ukembed_test_suite
ukembed_toolchain = _ukembed_toolchain
