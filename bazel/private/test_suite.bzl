"""A test for each file of a catalog, and one for the whole."""

load(":catalog.bzl", "CATALOG_ATTRS", "CHECK_ATTRS", "MANIFEST", "check_arguments", "read_catalog")
load(":targets.bzl", "compatible_if_all", "targets_argument")
load(":toolchain.bzl", "TOOLCHAIN_TYPE", "environment")

_SuiteInfo = provider(
    "What the tests of one suite share.",
    fields = {
        "prefix": "What starts the short path of each file of the catalog.",
        "runfiles": "The manifest, and what RUN lines read.",
        "targets": "The argument that holds the target list.",
    },
)

def _shared_impl(ctx):
    catalog = read_catalog(ctx)
    lit_inputs = [file for file in ctx.files.srcs if "Inputs" in file.short_path[len(catalog.prefix):].split("/")]
    runfiles = ctx.runfiles(catalog.manifest + lit_inputs + ctx.files.data)
    return [_SuiteInfo(prefix = catalog.prefix, runfiles = runfiles, targets = targets_argument(ctx))]

_shared = rule(implementation = _shared_impl, attrs = CATALOG_ATTRS)

def _quote(word):
    return "'" + word.replace("'", "'\\''") + "'"

def _ukembed_test_impl(ctx):
    tools = ctx.toolchains[TOOLCHAIN_TYPE]
    suite = ctx.attr.suite[_SuiteInfo]
    paths = [file.short_path[len(suite.prefix):] for file in ctx.files.srcs if file.extension == "mlir"]
    if not paths:
        fail("holds no .mlir file. Name the manifest by its own label.", attr = "srcs")
    command = (
        ["%s=%s" % item for item in environment(tools, lambda file: file.short_path).items()] +
        ["./" + tools.ukembed.short_path, "verify", "--bazel-test", suite.targets] +
        check_arguments(ctx) +
        ["--file=" + path for path in paths] +
        ["--", suite.prefix.rstrip("/") or "."]
    )

    # Bazel's test wrapper cannot run a program whose name a shell would interpret.
    plain_name = "".join([c if c.isalnum() or c in "/._-" else "+%d+" % hash(c) for c in ctx.label.name.elems()])
    script = ctx.actions.declare_file(plain_name + ".sh")
    ctx.actions.write(script, "#!/bin/sh\nexec env %s\n" % " ".join([_quote(word) for word in command]), is_executable = True)
    return [DefaultInfo(executable = script, runfiles = ctx.runfiles(ctx.files.srcs, tools.all_files).merge(suite.runfiles))]

_ukembed_test = rule(
    implementation = _ukembed_test_impl,
    test = True,
    attrs = CHECK_ATTRS | {
        "srcs": attr.label_list(allow_files = True, doc = "The files to verify."),
        "suite": attr.label(providers = [_SuiteInfo], doc = "The catalog that they are in."),
    },
    toolchains = [TOOLCHAIN_TYPE],
)

def ukembed_test_suite(name, srcs, **kwargs):
    """A `test_suite` of `NAME/FILE` for each file, at the level `lit`, and `NAME/catalog`, at `level`.

    Unless the target list is `all`, Bazel skips each `NAME/FILE`, and `NAME/catalog` verifies the selected files.

    Args:
      name: The suite's name.
      srcs: As for `ukembed_embed`, but not a `select`. The files of one label share a test.
      **kwargs: `allow`, `data`, `deny_warnings`, `level`, `require_targets`, `strip_prefix` and
        `targets`, as for `ukembed_embed`. The rest, such as `size` and `tags`, go to each test.
    """
    if type(srcs) != "list":
        fail("`srcs` must be a plain list, since each of its labels gets a test")
    _shared(
        name = name + "/shared",
        srcs = srcs,
        tags = ["manual"],
        testonly = True,
        visibility = ["//visibility:private"],
        **{key: value for key, value in kwargs.items() if key in CATALOG_ATTRS or key == "compatible_with"}
    )
    whole = {key: value for key, value in kwargs.items() if key not in CATALOG_ATTRS}
    whole["suite"] = name + "/shared"
    tests = [name + "/catalog"]
    _ukembed_test(name = tests[0], srcs = srcs, **whole)

    # A test that has started can only pass or fail. Whether a list selects a file depends on the
    # text of other files, which Bazel cannot know before. So only `all` is sure to select it.
    compatibility = (whole.get("target_compatible_with") or []) + compatible_if_all(name + "/targets", kwargs.get("targets"))

    # These two rules are about what a catalog lacks, and one file lacks nearly everything.
    allow = (whole.get("allow") or []) + ["empty-component", "unserved-target"]
    part = {"size": "small"} | whole | {
        "allow": allow,
        "level": "lit",
        "require_targets": False,
        "target_compatible_with": compatibility,
    }
    for src in srcs:
        label = native.package_relative_label(src)
        parts = label.name.split("/")
        if parts[-1] == MANIFEST or ("test" in parts and "Inputs" in parts):
            continue
        is_local = label == native.package_relative_label(":" + label.name)
        path = label.name if is_local or not label.package else label.package + "/" + label.name
        tests.append("%s/%s%s" % (name, path, "" if path.endswith(".mlir") else ".files"))
        _ukembed_test(name = tests[-1], srcs = [src], **part)

    native.test_suite(
        name = name,
        tests = tests,
        # Any other tag of a suite would filter its tests.
        tags = [tag for tag in kwargs.get("tags") or [] if tag == "manual"],
        visibility = kwargs.get("visibility"),
    )
