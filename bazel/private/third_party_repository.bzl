"""The sources of other people's crates, each with a BUILD file."""

load("@rules_rust//rust/platform:triple.bzl", "get_host_triple")
load(":crate_graph.bzl", "THIRD_PARTY_CRATES")

_BUILD = """\
load({macros}, "third_party_crate")

third_party_crate(name = {name})
"""

def _rust_tool(ctx, name):
    host = get_host_triple(ctx)
    repository = ctx.attr.rust_repository.format(arch = host.arch, system = host.system, triple = host.str)
    return ctx.path(Label("@%s//:bin/%s" % (repository, name)))

def _third_party_repository_impl(ctx):
    cargo, rustc = _rust_tool(ctx, "cargo"), _rust_tool(ctx, "rustc")
    lock = ctx.path(ctx.attr._lock)
    ctx.watch(lock)
    ctx.report_progress("Fetching ukembed's crates with Cargo")
    result = ctx.execute(
        # Without the last flag, Cargo would ignore a mirror that the user has set up.
        [cargo, "vendor", ctx.path("."), "--locked", "--no-delete", "--versioned-dirs", "--respect-source-config"],
        environment = {"RUSTC": str(rustc)},
        timeout = 3600,
        working_directory = str(lock.dirname.realpath),
    )
    if result.return_code != 0:
        fail("`cargo vendor` could not fetch the crates in %s:\n%s" % (lock, result.stderr))

    # The lock also has crates for other systems, and for tests that only Cargo runs.
    for entry in ctx.path(".").readdir(watch = "no"):
        if entry.basename not in THIRD_PARTY_CRATES:
            ctx.delete(entry)
    for folder, crate in THIRD_PARTY_CRATES.items():
        if not ctx.path(folder).exists:
            fail("crate_graph.bzl has %s, and Cargo.lock has not. Run `cargo xtask bazel`." % folder)
        ctx.file(folder + "/BUILD.bazel", _BUILD.format(macros = repr(str(Label(":crate.bzl"))), name = repr(crate["name"])))
    ctx.file("BUILD.bazel")

third_party_repository = repository_rule(
    implementation = _third_party_repository_impl,
    doc = "Runs `cargo vendor --locked`. Cargo knows where crates come from, and checks them against Cargo.lock.",
    attrs = {
        "rust_repository": attr.string(
            mandatory = True,
            doc = "The repository in which rules_rust keeps this machine's Cargo. `{arch}`, `{system}` and `{triple}` are filled in.",
        ),
        "_lock": attr.label(default = Label("//:Cargo.lock")),
    },
)
