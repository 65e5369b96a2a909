"""A test for each file of a catalog, and one for the whole."""

load(":catalog.bzl", "CATALOG_ATTRS", "CHECK_ATTRS", "check_arguments", "read_catalog")
load(":left_out.bzl", "is_left_out")
load(":manifest.bzl", "MANIFEST", "manifests_near")
load(":prepare.bzl", "prepare")
load(":targets.bzl", "target_items", "targets_arguments")
load(":toolchain.bzl", "TOOLCHAIN_TYPE")
load(":tools.bzl", "TOOLS_ATTRS", "read_tools", "tools_attributes")

_SuiteInfo = provider(
    "What the tests of one suite share.",
    fields = {
        "embedded": "The files of the catalog that are not under `test`.",
        "items": "The items of the target list.",
        "prefix": "What starts the short path of each file of the catalog.",
        "runfiles": "The manifest, and what RUN lines read.",
        "targets": "The arguments that hold the target list.",
    },
)

def _shared_impl(ctx):
    catalog = read_catalog(ctx)
    folders = {file: file.short_path[len(catalog.prefix):].split("/") for file in ctx.files.srcs if file.extension == "mlir"}
    lit_inputs = [file for file, parts in folders.items() if "Inputs" in parts]
    return [_SuiteInfo(
        embedded = [file for file, parts in folders.items() if "test" not in parts],
        items = target_items(ctx),
        prefix = catalog.prefix,
        runfiles = ctx.runfiles(catalog.manifest + lit_inputs + ctx.files.data),
        targets = targets_arguments(ctx),
    )]

_shared = rule(implementation = _shared_impl, attrs = CATALOG_ATTRS)

_PART_ATTRS = {
    "srcs": attr.label_list(allow_files = True, doc = "The files to verify."),
    "suite": attr.label(providers = [_SuiteInfo], doc = "The catalog that they are in."),
}

def _paths(ctx):
    prefix = ctx.attr.suite[_SuiteInfo].prefix
    paths = [file.short_path[len(prefix):] for file in ctx.files.srcs if file.extension == "mlir"]
    if not paths:
        fail("holds no .mlir file. Name the manifest by its own label.", attr = "srcs")
    return paths

def _paths_not_left_out(ctx):
    return [path for path in _paths(ctx) if not is_left_out(path, ctx.attr.suite[_SuiteInfo].items)]

_has_work = rule(
    implementation = lambda ctx: [config_common.FeatureFlagInfo(value = str(bool(_paths_not_left_out(ctx))))],
    attrs = _PART_ATTRS,
    doc = "Whether a test has a file to verify, for a `config_setting`. A macro sees neither the flag nor into a `select`.",
)

def _compatible_if_it_has_work(test, src, suite, compatible_with):
    """A value for the test's `target_compatible_with`, with which Bazel skips it otherwise."""
    private = {"tags": ["manual"], "testonly": True, "visibility": ["//visibility:private"]}
    _has_work(name = test + ".work", srcs = [src], suite = suite, compatible_with = compatible_with, **private)
    native.config_setting(name = test + ".has_work", flag_values = {":%s.work" % test: "True"}, **private)
    return select({":%s.has_work" % test: [], "//conditions:default": [Label(":left_out_by_the_target_list")]})

def _quote(word):
    return "'" + word.replace("'", "'\\''") + "'"

def _ukembed_test_impl(ctx):
    tools = read_tools(ctx, lambda file: file.short_path)
    suite = ctx.attr.suite[_SuiteInfo]

    # A file's own test verifies it whatever the list, so that it cannot pass with nothing done.
    targets = ["--targets=all"] if ctx.attr.is_part else suite.targets
    paths = _paths_not_left_out(ctx) if ctx.attr.is_part else _paths(ctx)
    folder = suite.prefix.rstrip("/") or "."

    # A lit test may turn on the tools' built-in files, and then it matters whether those are these.
    is_lit_test = ctx.attr.is_part and all(["test" in path.split("/") for path in paths])
    embedded = suite.embedded if ctx.attr.tools and is_lit_test else []
    only = ["--only=" + suite.prefix + path for path in paths] if embedded else []
    paths = paths + [file.short_path[len(suite.prefix):] for file in embedded]
    command = (
        ["%s=%s" % item for item in tools.environment.items()] +
        ["./" + tools.ukembed.short_path, "verify", "--bazel-test"] +
        only +
        targets +
        tools.arguments +
        check_arguments(ctx) +
        ["--prepared=" + file.short_path for file in ctx.files.prepared] +
        ["--file=" + path for path in paths] +
        [("./" if folder.startswith("-") else "") + folder]
    )

    # Bazel's test wrapper cannot run a program whose name a shell would interpret.
    plain_name = "".join([c if c.isalnum() or c in "/._-" else "+%d+" % hash(c) for c in ctx.label.name.elems()])
    script = ctx.actions.declare_file(plain_name + ".sh")
    ctx.actions.write(script, "#!/bin/sh\nexec env %s\n" % " ".join([_quote(word) for word in command]), is_executable = True)
    runfiles = ctx.runfiles(ctx.files.srcs + embedded + ctx.files.prepared, tools.files)
    of_tools = [tool[DefaultInfo].default_runfiles for tool in ctx.attr.tools]
    return [DefaultInfo(executable = script, runfiles = runfiles.merge_all([suite.runfiles] + of_tools))]

_ukembed_test = rule(
    implementation = _ukembed_test_impl,
    test = True,
    attrs = CHECK_ATTRS | TOOLS_ATTRS | _PART_ATTRS | {
        "is_part": attr.bool(doc = "Whether `srcs` is less than the catalog."),
        "prepared": attr.label(doc = "What `prepare` returned."),
    },
    toolchains = [TOOLCHAIN_TYPE],
)

def ukembed_test_suite(name, srcs, tools = None, **kwargs):
    """A `test_suite` of `NAME/FILE` for each file, at the level `lit`, and `NAME/catalog`, at `level`.

    Bazel skips the test of a file whose path names only targets that the list leaves out.

    Args:
      name: The suite's name.
      srcs: As for `ukembed_embed`, but not a `select`. The files of one label share a test.
      tools: iree-opt, iree-compile and other programs, in place of the toolchain's IREE.
      **kwargs: `allow`, `data`, `deny_warnings`, `level`, `require_targets`, `strip_prefix` and
        `targets`, as for `ukembed_embed`. The rest, such as `size` and `tags`, go to each test.
    """
    if type(srcs) != "list":
        fail("`srcs` must be a plain list, since each of its labels gets a test")
    kwargs |= tools_attributes(tools) | {"nearby_manifests": manifests_near(srcs, kwargs.get("strip_prefix")), "srcs": srcs}
    _shared(
        name = name + "/shared",
        tags = ["manual"],
        testonly = True,
        visibility = ["//visibility:private"],
        **{key: value for key, value in kwargs.items() if key in CATALOG_ATTRS or key == "compatible_with"}
    )
    whole = {key: value for key, value in kwargs.items() if key not in CATALOG_ATTRS}
    whole["suite"] = name + "/shared"
    tests = [name + "/catalog"]
    _ukembed_test(name = tests[0], srcs = srcs, prepared = prepare(tests[0], kwargs | {"testonly": True}), **whole)

    # These two rules are about what a catalog lacks, and one file lacks nearly everything.
    allow = (whole.get("allow") or []) + ["empty-component", "unserved-target"]
    part = {"size": "small"} | whole | {"allow": allow, "is_part": True, "level": "lit", "require_targets": False}
    constraints = part.pop("target_compatible_with", None) or []
    for src in srcs:
        label = native.package_relative_label(src)
        parts = label.name.split("/")
        if parts[-1] == MANIFEST or ("test" in parts and "Inputs" in parts):
            continue
        is_local = label == native.package_relative_label(":" + label.name)
        path = label.name if is_local or not label.package else label.package + "/" + label.name
        tests.append("%s/%s%s" % (name, path, "" if path.endswith(".mlir") else ".files"))
        has_work = _compatible_if_it_has_work(tests[-1], src, part["suite"], part.get("compatible_with"))
        _ukembed_test(name = tests[-1], srcs = [src], target_compatible_with = constraints + has_work, **part)

    native.test_suite(
        name = name,
        tests = tests,
        # Any other tag of a suite would filter its tests.
        tags = [tag for tag in kwargs.get("tags") or [] if tag == "manual"],
        visibility = kwargs.get("visibility"),
    )
