workspace(name = "ukembed")

load("//bazel:repositories.bzl", "ukembed_repositories")

ukembed_repositories()

load("@rules_rust//rust:repositories.bzl", "rules_rust_dependencies", "rust_register_toolchains")

rules_rust_dependencies()

rust_register_toolchains()

load("@rules_rust//rust:repositories_transitive.bzl", "rules_rust_transitive_dependencies")

rules_rust_transitive_dependencies()

load("//bazel:crates.bzl", "ukembed_crates")

ukembed_crates()
