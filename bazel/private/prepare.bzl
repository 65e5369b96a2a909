"""The slow levels, as one action for each processor, which Bazel can cache and run elsewhere.

These actions give no verdict. The one that sees the whole catalog takes their results as its cache,
and does whatever they lack. So it does no harm that paths do not tell everything about targets.
"""

load(":catalog.bzl", "CATALOG_ATTRS", "CHECK_ATTRS", "depth_arguments", "for_action", "read_catalog")
load(":left_out.bzl", "is_left_out", "processors")
load(":targets.bzl", "target_items")
load(":toolchain.bzl", "TOOLCHAIN_TYPE")
load(":tools.bzl", "TOOLS_ATTRS", "run_with_tools")

def _ukembed_prepare_impl(ctx):
    if ctx.attr.level in ["lit", "check"]:
        return []
    catalog = read_catalog(ctx, warns = False)
    folder = for_action(ctx, catalog)
    items = target_items(ctx)
    listed = [path for path in catalog.paths if not is_left_out(path, items)]
    results = []
    for processor in processors(items, listed):
        paths = [path for path in listed if not is_left_out(path, [processor])]
        if not paths:
            continue
        results.append(ctx.actions.declare_file("%s/%s.prepared" % (ctx.label.name, processor)))
        run_with_tools(
            ctx,
            "prepare",
            ["--out=" + results[-1].path, "--targets=" + processor] + depth_arguments(ctx) + folder.arguments(paths),
            inputs = folder.inputs(paths),
            outputs = results[-1:],
            mnemonic = "UkembedPrepare",
            progress_message = "Compiling and running %{label} for " + processor,
        )
    return [DefaultInfo(files = depset(results))]

_ATTRS = CATALOG_ATTRS | CHECK_ATTRS | TOOLS_ATTRS

_ukembed_prepare = rule(implementation = _ukembed_prepare_impl, attrs = _ATTRS, toolchains = [TOOLCHAIN_TYPE])

_COMMON = ["compatible_with", "exec_compatible_with", "restricted_to", "target_compatible_with", "testonly"]

def prepare(name, attributes):
    """Declares the actions for a rule that verifies.

    Args:
      name: That rule's name.
      attributes: All of its attributes, with `tools_attributes`.

    Returns:
      A value for its attribute `prepared`.
    """
    _ukembed_prepare(
        name = name + ".prepare",
        tags = depset((attributes.get("tags") or []) + ["manual"]).to_list(),
        visibility = ["//visibility:private"],
        **{key: value for key, value in attributes.items() if key in _ATTRS or key in _COMMON}
    )
    return name + ".prepare"
