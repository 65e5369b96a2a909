"""Which files a target list leaves out, as far as their paths tell.

Bazel decides which tests to skip, and which actions there are, before any program has run. So this
is the one part of selecting that the binary cannot do.
"""

load(":target_table.bzl", "REACH")

def is_left_out(path, items):
    """Whether a path names targets, and the list can select none of them.

    Args:
      path: A file's path in the catalog.
      items: The list's items, in lower case and without features.

    Returns:
      A boolean.
    """
    named = _named_in(path)

    # The other items are `all`, and the manifest's own targets, which may fall back to any.
    if not named or [item for item in items if item not in REACH]:
        return False
    return not [target for item in items for target in REACH[item] if target in named]

def _named_in(path):
    named = []
    for part in path.lower().removesuffix(".mlir").split("/"):
        # Only a processor or a generic reaches itself.
        named = [word for word in part.split("_") if word in REACH.get(word, [])] or named
    return named

def processors(items, paths):
    """The built-in processors that a list has a catalog verified for.

    Args:
      items: The list's items, in lower case and without features.
      paths: Those of the catalog's files.

    Returns:
      A sorted list.
    """
    wanted = [item for item in items if item in REACH]
    if len(wanted) < len(items):
        wanted += [target for path in paths for target in _named_in(path)]
    reached = {target: None for item in wanted for target in REACH[item]}
    return [
        name
        for name, targets in sorted(REACH.items())
        if name in targets and not name.endswith("-generic") and (name in reached or any([it in wanted for it in targets]))
    ]
