"""Tables as libraries."""

load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("@rules_rust//rust:defs.bzl", "rust_library")
load(":embed.bzl", "EMBED_ATTRS", "ukembed_embed")

_FOR_BOTH = ["compatible_with", "exec_compatible_with", "restricted_to", "tags", "target_compatible_with", "testonly"]

def _embed(name, outs, kwargs):
    """Declares the tables, and returns the attributes that are the library's."""
    ukembed_embed(
        name = name + "_embed",
        outs = outs,
        visibility = ["//visibility:private"],
        **{key: value for key, value in kwargs.items() if key in EMBED_ATTRS or key in _FOR_BOTH}
    )
    return {key: value for key, value in kwargs.items() if key not in EMBED_ATTRS}

def ukembed_cc_library(name, identifier = None, **kwargs):
    """A `cc_library` of a verified catalog, with the header `IDENTIFIER.h`.

    Args:
      name: The library's name.
      identifier: The name of the header and the prefix of what it declares. By default `name`.
      **kwargs: The attributes of `ukembed_embed` but `outs`. The rest go to `cc_library`.
    """
    header, source = [(identifier or name) + suffix for suffix in [".h", ".c"]]
    rest = _embed(name, [header, source], kwargs)
    cc_library(name = name, srcs = [source], hdrs = [header], **rest)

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
