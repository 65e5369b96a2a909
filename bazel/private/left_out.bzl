"""Which files a target list leaves out, as far as their paths tell.

A test that has started can only pass or fail. Bazel can skip one only before any program has run,
so this is the one part of selecting that the binary cannot do.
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
    named = []
    for part in path.lower().removesuffix(".mlir").split("/"):
        # Only a processor or a generic reaches itself.
        named = [word for word in part.split("_") if word in REACH.get(word, [])] or named

    # The other items are `all`, and the manifest's own targets, which may fall back to any.
    if not named or [item for item in items if item not in REACH]:
        return False
    return not [target for item in items for target in REACH[item] if target in named]
