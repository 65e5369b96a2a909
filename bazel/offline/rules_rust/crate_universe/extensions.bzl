"""Stand-in: a repository with no crates."""

load(":defs.bzl", "crates_repository")

crate = module_extension(
    implementation = lambda _ctx: crates_repository(name = "ukembed_crates"),
    tag_classes = {"from_cargo": tag_class(attrs = {
        "cargo_lockfile": attr.label(),
        "manifests": attr.label_list(),
        "name": attr.string(),
        "skip_cargo_lockfile_overwrite": attr.bool(),
    })},
)
