"""Tables as libraries."""

load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("@rules_rust//rust:defs.bzl", "rust_library")
load(":embed.bzl", "EMBED_ATTRS", "embed_and_verify")

_FOR_TABLES = EMBED_ATTRS.keys() + ["testonly_tools"]
_FOR_BOTH = ["compatible_with", "exec_compatible_with", "restricted_to", "tags", "target_compatible_with", "testonly"]

def _embed(name, outs, kwargs):
    """Declares the tables, and returns the attributes that are the library's."""
    embed_and_verify(
        name = name + "_embed",
        verified = {"name": name + "_verified", "visibility": kwargs.get("visibility")},
        outs = outs,
        visibility = ["//visibility:private"],
        **{key: value for key, value in kwargs.items() if key in _FOR_TABLES or key in _FOR_BOTH}
    )
    return {key: value for key, value in kwargs.items() if key not in _FOR_TABLES}

def ukembed_cc_library(name, identifier = None, **kwargs):
    """A `cc_library` of a verified catalog, with the header `IDENTIFIER.h`.

    With `tables`, each of those is a library too, with a header of its name.

    Args:
      name: The library's name.
      identifier: The name of the header and the prefix of what it declares. By default `name`.
      **kwargs: The attributes of `ukembed_embed` but `outs`. The rest go to `cc_library`.
    """
    tables = kwargs.get("tables") or {}
    if type(tables) != "dict":
        fail("`tables` cannot be a `select`, since each of its keys gets a library")
    if name in tables and len(tables) > 1:
        fail("%s is the library of all the tables, so none of them can have that name" % name)
    if tables and identifier:
        fail("`tables` names each table, so there can be no `identifier`")

    # The library of each table.
    libraries = {table: table for table in tables} or {identifier or name: name}
    rest = _embed(name, [table + suffix for table in libraries for suffix in [".h", ".c"]], kwargs)
    for table, library in libraries.items():
        cc_library(name = library, srcs = [table + ".c"], hdrs = [table + ".h"], **rest)
    if name not in libraries.values():
        cc_library(name = name, hdrs = [table + ".h" for table in tables], **(rest | {"deps": tables.keys()}))

def ukembed_rust_library(name, identifier = None, runtime = Label("//runtime:ukembed"), **kwargs):
    """A `rust_library` of a verified catalog, with `TABLE` at its root.

    Args:
      name: The library's name.
      identifier: The name of the table and of the crate. By default `name`.
      runtime: The `ukembed` crate, for those who have their own build of it.
      **kwargs: The attributes of `ukembed_embed` but `outs`. The rest go to `rust_library`.
    """
    source = (identifier or name) + ".rs"
    rest = {"crate_name": identifier or name, "edition": "2021"} | _embed(name, [source], kwargs)
    rust_library(name = name, srcs = [source], deps = [runtime], **rest)
