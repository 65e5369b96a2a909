"""The step of setting ukembed up in a WORKSPACE file that follows rules_rust's own."""

load("//bazel/private:third_party_repository.bzl", "third_party_repository")

def _last_step_impl(ctx):
    ctx.file("BUILD.bazel")
    ctx.file("defs.bzl", "def crate_repositories():\n    pass\n")

_last_step = repository_rule(
    implementation = _last_step_impl,
    doc = "For a WORKSPACE that goes on to call `crate_repositories`, which has nothing left to declare.",
)

# buildifier: disable=unnamed-macro
def ukembed_crates():
    """Declares the crates in ukembed's Cargo.lock."""
    third_party_repository(
        name = "ukembed_third_party",
        # `rust_register_toolchains` declares it.
        rust_repository = "rust_{system}_{arch}__{triple}__stable_tools",
    )
    _last_step(name = "ukembed_crates")
