"""From `srcs` to the folder and the list of files that the command line takes."""

load(":manifest.bzl", "MANIFEST", "warn_of_manifests_below")
load(":targets.bzl", "TARGETS_ATTRS")

CATALOG_ATTRS = TARGETS_ATTRS | {
    "data": attr.label_list(
        allow_files = True,
        doc = "Other files that RUN lines read.",
    ),
    "nearby_manifests": attr.label_list(
        allow_files = [".toml"],
        doc = "What `manifests_near` found. The macros set it.",
    ),
    "srcs": attr.label_list(
        allow_files = [".mlir", ".toml"],
        mandatory = True,
        doc = "The catalog's MLIR files, and its `ukembed.toml` if that is generated or in another package.",
    ),
    "strip_prefix": attr.string(
        doc = "The catalog's folder, relative to the package of `srcs`, when it is not that package itself.",
    ),
}

CHECK_ATTRS = {
    "allow": attr.string_list(doc = "Rules whose findings are accepted everywhere."),
    "deny_warnings": attr.bool(doc = "Whether warnings fail."),
    "level": attr.string(doc = "How much to prove. When unset, the manifest's `level`, else `run`."),
    "require_targets": attr.bool(doc = "Whether an empty list fails, and also a listed target that gets no file of its own."),
}

def depth_arguments(ctx):
    """The arguments for those of `CHECK_ATTRS` that decide what is compiled and run."""
    return ["--allow=" + rule for rule in ctx.attr.allow] + (["--level=" + ctx.attr.level] if ctx.attr.level else [])

def check_arguments(ctx):
    """The arguments for `CHECK_ATTRS`."""
    return (
        # Bazel is the cache.
        ["--no-cache"] +
        depth_arguments(ctx) +
        (["--deny-warnings"] if ctx.attr.deny_warnings else []) +
        (["--require-targets"] if ctx.attr.require_targets else [])
    )

def read_catalog(ctx, warns = True):
    """Finds the catalog's folder, and the place of each file in it.

    Args:
      ctx: The context of a rule with `CATALOG_ATTRS`.
      warns: Whether to say that a manifest is passed over. Only one rule of a macro does.

    Returns:
      A struct. `prefix` starts the short path of each file, `paths` are those of the MLIR files
      after it, and `manifest` is a list of one file or none.
    """
    sources = [file for file in ctx.files.srcs if file.extension == "mlir"]
    if not sources:
        fail("holds no .mlir file", attr = "srcs")
    folder = _common_package(ctx.files.srcs) + ctx.attr.strip_prefix.split("/")
    prefix = "".join([part + "/" for part in folder if part not in ["", "."]])
    manifest = [file for file in ctx.files.srcs if file.extension != "mlir"]
    for file in sources:
        if not _is_below(file, prefix):
            fail("%s is outside the catalog's folder, ./%s" % (file.short_path, prefix), attr = "srcs")
    for file in manifest:
        if file.short_path != prefix + MANIFEST:
            fail(
                ("%s is neither MLIR nor the manifest, %s. " % (file.short_path, prefix + MANIFEST)) +
                "`strip_prefix` names another folder, and `data` takes other files.",
                attr = "srcs",
            )
    manifest = manifest or [file for file in ctx.files.nearby_manifests if file.short_path == prefix + MANIFEST]
    if warns and not manifest:
        warn_of_manifests_below(ctx, prefix, sources)
    return struct(
        prefix = prefix,
        paths = sorted([file.short_path[len(prefix):] for file in sources]),
        manifest = manifest,
    )

def _is_below(file, prefix):
    return file.short_path.startswith(prefix) and not file.short_path.startswith(prefix + "../")

def _common_package(files):
    """The parts of the short path of the deepest folder that holds the package of every file."""
    common = None
    for file in files:
        repository = file.short_path.split("/")[:2] if file.short_path.startswith("../") else []
        parts = repository + file.owner.package.split("/")
        if common == None:
            common = parts
        same = [ours == theirs for ours, theirs in zip(common, parts)]
        common = common[:(same + [False]).index(False)]
    return common

def for_action(ctx, catalog):
    """Puts the catalog in one folder of the execution root.

    Args:
      ctx: The context of a rule with `CATALOG_ATTRS`.
      catalog: What `read_catalog` returned.

    Returns:
      A struct of two functions, which take some of the catalog's paths. `inputs` gives those of an
      action on just these files, and `arguments` the last ones of its command.
    """
    inputs = depset(ctx.files.srcs + catalog.manifest + ctx.files.data).to_list()
    inside = {file.short_path[len(catalog.prefix):]: file for file in inputs if _is_below(file, catalog.prefix)}

    # Source files stay where they are if they can, so that diagnostics name the file to edit.
    placed = dict(inside)
    if not all([file.is_source for file in inside.values()]):
        for path, file in inside.items():
            declare = ctx.actions.declare_directory if file.is_directory else ctx.actions.declare_file
            placed[path] = declare("%s.catalog/%s" % (ctx.label.name, path))
            ctx.actions.symlink(output = placed[path], target_file = file)
    folder = placed[catalog.paths[0]].path.removesuffix(catalog.paths[0]).rstrip("/")
    sources = {path: None for path in catalog.paths}
    others = [path for path in inside if path not in sources]
    outside = [file for file in inputs if not _is_below(file, catalog.prefix)]
    return struct(
        inputs = lambda paths: outside + [files[path] for path in paths + others for files in [inside, placed]],
        arguments = lambda paths: ["--file=" + path for path in paths] + ["--", folder or "."],
    )
