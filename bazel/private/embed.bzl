"""The rule that verifies a catalog and writes its tables."""

load(":catalog.bzl", "CATALOG_ATTRS", "CHECK_ATTRS", "check_arguments", "for_action", "read_catalog")
load(":manifest.bzl", "manifests_near")
load(":targets.bzl", "targets_arguments")
load(":toolchain.bzl", "TOOLCHAIN_TYPE", "environment")

_EMIT = {"c": "c", "h": "c", "json": "json", "rs": "rust"}

def _output_arguments(outs):
    stem = outs[0].path.rpartition(".")[0]
    extensions = [out.extension for out in outs]
    is_known = [out.extension in _EMIT and out.path == stem + "." + out.extension for out in outs]
    if not all(is_known) or ("c" in extensions) != ("h" in extensions):
        fail("must be some of N.rs, N.h with N.c, and N.json, for one N in one folder", attr = "outs")
    return [
        "--out=" + outs[0].dirname,
        "--name=" + stem.rpartition("/")[2],
        "--emit=" + ",".join({_EMIT[extension]: None for extension in extensions}.keys()),
    ]

def _ukembed_embed_impl(ctx):
    tools = ctx.toolchains[TOOLCHAIN_TYPE]
    inputs, catalog_arguments = for_action(ctx, read_catalog(ctx))
    ctx.actions.run(
        executable = tools.ukembed,
        arguments = (
            ["embed"] +
            targets_arguments(ctx) +
            _output_arguments(ctx.outputs.outs) +
            check_arguments(ctx) +
            ["--sdk=%s=%s" % item for item in ctx.attr.sdk.items()] +
            (["--compress"] if ctx.attr.compress else []) +
            (["--encoding=" + ctx.attr.encoding] if ctx.attr.encoding else []) +
            (["--flatten"] if ctx.attr.flatten else []) +
            catalog_arguments
        ),
        env = environment(tools, lambda file: file.path),
        inputs = inputs,
        tools = tools.all_files,
        outputs = ctx.outputs.outs,
        mnemonic = "UkembedEmbed",
        progress_message = "Verifying and embedding %{label}",
        toolchain = TOOLCHAIN_TYPE,
    )

EMBED_ATTRS = CATALOG_ATTRS | CHECK_ATTRS | {
    "compress": attr.bool(doc = "Whether to compress each file."),
    "encoding": attr.string(doc = "`text` or `bytecode`. When unset, ukembed's default."),
    "flatten": attr.bool(doc = "Whether the C table has bare file names, as IREE's has, instead of paths."),
    "sdk": attr.string_dict(doc = "SDK versions, such as `{\"rocm\": \"6.3.2\"}`, which choose among conflicting components."),
}

_ukembed_embed = rule(
    implementation = _ukembed_embed_impl,
    attrs = EMBED_ATTRS | {
        "outs": attr.output_list(
            allow_empty = False,
            mandatory = True,
            doc = "What to write: some of `N.rs`, `N.h` with `N.c`, and `N.json`. N is the table's name.",
        ),
    },
    toolchains = [TOOLCHAIN_TYPE],
)

def ukembed_embed(name, srcs, **kwargs):
    """Verifies the files that the target list selects, and writes their tables. An invalid file fails the build.

    Args:
      name: The target's name.
      srcs: The catalog's MLIR files. A `ukembed.toml` in this package need not be among them.
      **kwargs: `outs`, and the other attributes in `EMBED_ATTRS`.
    """
    _ukembed_embed(name = name, srcs = srcs, nearby_manifests = manifests_near(srcs, kwargs.get("strip_prefix")), **kwargs)
