"""The rule that verifies a catalog and writes its tables."""

load(":catalog.bzl", "CATALOG_ATTRS", "CHECK_ATTRS", "check_arguments", "for_action", "read_catalog")
load(":manifest.bzl", "manifests_near")
load(":prepare.bzl", "prepare")
load(":targets.bzl", "targets_arguments")
load(":toolchain.bzl", "TOOLCHAIN_TYPE")
load(":tools.bzl", "TOOLS_ATTRS", "run_with_tools", "tools_attributes")

_EMIT = {"c": "c", "h": "c", "json": "json", "rs": "rust"}

def _output_arguments(outs, tables):
    names = tables.keys() or [outs[0].basename.rpartition(".")[0]]
    extensions = {out.extension: None for out in outs}.keys()
    wanted = ["%s/%s.%s" % (outs[0].dirname, name, it) for name in names for it in extensions if it in _EMIT]
    if sorted(wanted) != sorted([out.path for out in outs]) or ("c" in extensions) != ("h" in extensions):
        fail("must be some of N.rs, N.h with N.c, and N.json, in one folder: for one N, or for each of `tables`", attr = "outs")
    if not all(tables.values()):
        fail("has a table with no glob", attr = "tables")
    naming = ["--table=%s=%s" % (name, glob) for name, globs in tables.items() for glob in globs]
    return (naming or ["--name=" + names[0]]) + [
        "--out=" + outs[0].dirname,
        "--emit=" + ",".join({_EMIT[extension]: None for extension in extensions}.keys()),
    ]

def _ukembed_embed_impl(ctx):
    catalog = read_catalog(ctx, warns = not ctx.attr.tools)
    folder = for_action(ctx, catalog)
    arguments = (
        targets_arguments(ctx) +
        _output_arguments(ctx.outputs.outs, ctx.attr.tables) +
        ["--sdk=%s=%s" % item for item in ctx.attr.sdk.items()] +
        (["--compress"] if ctx.attr.compress else []) +
        (["--encoding=" + ctx.attr.encoding] if ctx.attr.encoding else []) +
        (["--flatten"] if ctx.attr.flatten else []) +
        folder.arguments(catalog.paths)
    )
    action = {"inputs": folder.inputs(catalog.paths) + ctx.files.prepared, "mnemonic": "UkembedEmbed", "outputs": ctx.outputs.outs}
    if ctx.attr.is_unverified:
        toolchain = ctx.toolchains[TOOLCHAIN_TYPE]
        ctx.actions.run(
            executable = toolchain.ukembed,
            arguments = ["embed", "--unverified"] + arguments,
            tools = toolchain.ukembed_files,
            progress_message = "Embedding %{label}",
            toolchain = TOOLCHAIN_TYPE,
            **action
        )
    else:
        checking = check_arguments(ctx) + ["--prepared=" + file.path for file in ctx.files.prepared]
        run_with_tools(ctx, "embed", checking + arguments, progress_message = "Verifying %{label}", **action)

_WRITING_ATTRS = {
    "compress": attr.bool(doc = "Whether to compress each file."),
    "encoding": attr.string(doc = "`text` or `bytecode`. When unset, ukembed's default."),
    "flatten": attr.bool(doc = "Whether the C table has bare file names, as IREE's has, instead of paths."),
    "tables": attr.string_list_dict(doc = "For several tables in place of one: the name of each, and globs for its files."),
}

EMBED_ATTRS = CATALOG_ATTRS | CHECK_ATTRS | TOOLS_ATTRS | _WRITING_ATTRS | {
    "sdk": attr.string_dict(doc = "SDK versions, such as `{\"rocm\": \"6.3.2\"}`, which choose among conflicting components."),
}

_ukembed_embed = rule(
    implementation = _ukembed_embed_impl,
    attrs = EMBED_ATTRS | {
        "is_unverified": attr.bool(doc = "Whether another target gives the verdict."),
        "outs": attr.output_list(
            allow_empty = False,
            mandatory = True,
            doc = "What to write: some of `N.rs`, `N.h` with `N.c`, and `N.json`. N is the table's name.",
        ),
        "prepared": attr.label(doc = "What `prepare` returned."),
    },
    toolchains = [TOOLCHAIN_TYPE],
)

def embed_and_verify(name, verified, srcs, tools = None, testonly_tools = None, **kwargs):
    """Declares the tables.

    Args:
      name: The name of the target that writes them.
      verified: With `tools`, the name and the visibility of the one that verifies them.
      srcs: As for `ukembed_embed`.
      tools: Likewise.
      testonly_tools: Likewise.
      **kwargs: Likewise.
    """
    if testonly_tools:
        tools = (tools or []) + testonly_tools
        verified = verified | {"testonly": True}
    given = kwargs | {"nearby_manifests": manifests_near(srcs, kwargs.get("strip_prefix")), "srcs": srcs}
    verifying = given | tools_attributes(tools) | {"name": name}
    if tools:
        _ukembed_embed(name = name, is_unverified = True, **given)
        verifying = {key: value for key, value in verifying.items() if key not in _WRITING_ATTRS}
        verifying |= verified | {"outs": [verified["name"] + ".out/verified.json"]}
    _ukembed_embed(prepared = prepare(verifying["name"], verifying), **verifying)

def ukembed_embed(name, srcs, **kwargs):
    """Verifies the files that the target list selects, and writes their tables. An invalid file fails the build.

    With `tools`, the tables are written at once, and `NAME_verified` verifies them. That is `testonly` if
    there are `testonly_tools`, which are more tools.

    Args:
      name: The target's name.
      srcs: The catalog's MLIR files. A `ukembed.toml` in this package need not be among them.
      **kwargs: `outs`, and the other attributes in `EMBED_ATTRS`.
    """
    embed_and_verify(name, {"name": name + "_verified"}, srcs, **kwargs)
