"""Finding a catalog's manifest when `srcs` does not list it. The sandbox would hide it."""

MANIFEST = "ukembed.toml"

# It declares no target.
# buildifier: disable=unnamed-macro
def manifests_near(srcs, strip_prefix):
    """For a macro: the manifests in this package that could be the catalog's.

    Only the rule knows the catalog's folder, since a macro sees into neither a label nor a `select`.

    Args:
      srcs: The attribute, as the macro got it.
      strip_prefix: Likewise, or `None`.

    Returns:
      A value for the attribute `nearby_manifests`.
    """
    if type(srcs) != "list" or type(strip_prefix or "") != "string":
        return native.glob(["**/" + MANIFEST], allow_empty = True)

    # A folder that holds the whole catalog holds its first file.
    first_file = native.package_relative_label(srcs[0]).name if srcs else ""
    folders = [""] + _folders_down_to(strip_prefix or "") + _folders_down_to(first_file.rpartition("/")[0])
    return native.glob([folder + MANIFEST for folder in folders], allow_empty = True)

def _folders_down_to(path):
    """For `a/b`, patterns for `a/` and `a/b/`."""
    folders = [""]
    for part in path.split("/"):
        if part not in ["", ".", ".."]:
            # A pattern cannot spell these.
            folders.append(folders[-1] + ("*" if "?" in part or "*" in part else part) + "/")
    return folders[1:]

def warn_of_manifests_below(ctx, prefix, sources):
    """For a rule whose catalog has no manifest: names each of `nearby_manifests` that may be meant.

    Args:
      ctx: The context of a rule with `CATALOG_ATTRS`.
      prefix: What starts the short path of each file of the catalog.
      sources: Its MLIR files.
    """
    for file in ctx.files.nearby_manifests:
        folder = file.short_path.removesuffix(MANIFEST)
        if folder.startswith(prefix) and all([source.short_path.startswith(folder) for source in sources]):
            # Starlark has no other way to warn.
            # buildifier: disable=print
            print("%s ignores %s, which is not in its catalog's folder. To use it, set strip_prefix = %r." % (
                ctx.label,
                file.short_path,
                file.owner.name.rpartition("/")[0],
            ))
