"""The step of setting ukembed up in a WORKSPACE file that follows rules_rust's own."""

load("@rules_rust//crate_universe:defs.bzl", "crates_repository")
load("@rules_rust//crate_universe:repositories.bzl", "crate_universe_dependencies")

# buildifier: disable=unnamed-macro
def ukembed_crates():
    """Declares `@ukembed_crates`, the crates in ukembed's Cargo.lock."""
    crate_universe_dependencies()
    crates_repository(
        name = "ukembed_crates",
        cargo_lockfile = Label("//:Cargo.lock"),
        manifests = [Label("//:Cargo.toml")],
        skip_cargo_lockfile_overwrite = True,
    )
