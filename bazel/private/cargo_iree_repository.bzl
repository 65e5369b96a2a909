"""IREE's tools as a repository, for the Cargo toolchain, whose binary can get them itself."""

load(":iree_repository.bzl", "TOOLS_BUILD")

def _cargo_iree_repository_impl(ctx):
    ukembed = ctx.path(ctx.attr._ukembed)
    ctx.watch(ukembed)
    ctx.report_progress("Getting IREE with ukembed")
    result = ctx.execute(
        [ukembed, "toolchain", "export", ctx.path(".")],
        timeout = 3600,
        # A relative path in a variable starts here.
        working_directory = str(ctx.workspace_root),
    )
    if result.return_code != 0:
        fail(result.stderr)
    for original in result.stdout.splitlines():
        (ctx.watch_tree if ctx.path(original).is_dir else ctx.watch)(original)
    ctx.file("BUILD.bazel", TOOLS_BUILD)

cargo_iree_repository = repository_rule(
    implementation = _cargo_iree_repository_impl,
    doc = "What `ukembed toolchain export` writes: the same tools as in `iree_repository`.",
    attrs = {"_ukembed": attr.label(default = Label("@ukembed_cargo//:ukembed"))},
    environ = ["HOME", "UKEMBED_FILECHECK", "UKEMBED_IREE_DIR", "XDG_CACHE_HOME"],
)
