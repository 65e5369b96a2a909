"""From an entry of crate_graph.bzl to the targets of rules_rust."""

load("@rules_rust//cargo:defs.bzl", "cargo_build_script")
load("@rules_rust//rust:defs.bzl", "rust_binary", "rust_library", "rust_proc_macro")
load(":crate_graph.bzl", "OWN_CRATES", "PLATFORMS", "THIRD_PARTY_CRATES")

RULES = {"binary": rust_binary, "library": rust_library, "proc-macro": rust_proc_macro}

_CRATES = OWN_CRATES | THIRD_PARTY_CRATES

def _label(dependency):
    folder = dependency["crate"]
    repository = "" if folder in OWN_CRATES else "@ukembed_third_party"
    return Label("%s//%s:%s" % (repository, folder, _CRATES[folder]["name"]))

def _labels_on(platform, dependencies):
    return [_label(dependency) for dependency in dependencies if platform in dependency.get("platforms", PLATFORMS)]

def _labels(dependencies):
    elsewhere = _labels_on(PLATFORMS[0], dependencies)
    if not any(["platforms" in dependency for dependency in dependencies]):
        return elsewhere
    choices = {Label("@rules_rust//rust/platform:" + platform): _labels_on(platform, dependencies) for platform in PLATFORMS[1:]}
    return select(choices | {"//conditions:default": elsewhere})

def _is_macro(dependency):
    return _CRATES[dependency["crate"]]["kind"] == "proc-macro"

def attributes(crate, dependencies):
    """What a crate, its build script and its unit tests each take.

    Args:
      crate: An entry of the graph.
      dependencies: The key of its list for the target in question.

    Returns:
      Attributes for a rule of rules_rust.
    """
    needed = crate.get(dependencies, [])
    return {
        "aliases": {_label(dependency): dependency["rename"] for dependency in needed if "rename" in dependency},
        "crate_features": crate["features"],
        "deps": _labels([dependency for dependency in needed if not _is_macro(dependency)]),
        "edition": crate["edition"],
        "proc_macro_deps": _labels([dependency for dependency in needed if _is_macro(dependency)]),
        "rustc_env": {"CARGO_PKG_NAME": crate["package"]},
        "version": crate["version"],
    }

def third_party_crate(name):
    """The vendored crate in this package, and its build script.

    Args:
      name: The crate's name.
    """
    crate = THIRD_PARTY_CRATES[native.package_name()]
    files = native.glob(["**"])
    common = {
        "compile_data": files,
        # Its warnings are not ours to mend, nor a user's.
        "rustc_flags": ["--cap-lints=allow"],
        "srcs": native.glob(["**/*.rs"]),
        "tags": ["manual", "noclippy", "norustfmt"],
    }
    library = attributes(crate, "deps")
    if "build_script" in crate:
        cargo_build_script(
            name = "build_script",
            crate_root = crate["build_script"],
            data = files,
            pkg_name = crate["package"],
            **(common | attributes(crate, "build_deps"))
        )
        library["deps"] = [":build_script"] + library["deps"]
    RULES[crate["kind"]](name = name, crate_root = crate["root"], visibility = ["//visibility:public"], **(common | library))
