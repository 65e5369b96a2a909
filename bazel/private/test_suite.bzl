"""A test for each file of a catalog, and one for the whole."""

load(":catalog.bzl", "CATALOG_ATTRS", "CHECK_ATTRS", "MANIFEST", "check_arguments", "for_action", "read_catalog")
load(":targets.bzl", "targets_argument")
load(":toolchain.bzl", "TOOLCHAIN_TYPE", "environment")

_SelectionInfo = provider(
    "What the tests of one suite share.",
    fields = {
        "catalog": "What `read_catalog` returned.",
        "list": "The output of `ukembed list`. An ordinary edit leaves it the same, so other files' tests stay cached.",
        "runfiles": "What RUN lines read.",
        "targets": "The argument that holds the target list.",
    },
)

def _selection_impl(ctx):
    tools = ctx.toolchains[TOOLCHAIN_TYPE]
    catalog = read_catalog(ctx)
    inputs, catalog_arguments = for_action(ctx, catalog)
    targets = targets_argument(ctx)
    out = ctx.actions.declare_file(ctx.label.name + ".txt")
    ctx.actions.run_shell(
        command = '"${@:2}" >"$1"',
        arguments = [out.path, "./" + tools.ukembed.path, "list", targets] + catalog_arguments,
        inputs = inputs,
        tools = tools.ukembed_files,
        outputs = [out],
        mnemonic = "UkembedList",
        progress_message = "Selecting the files of %{label}",
        toolchain = TOOLCHAIN_TYPE,
    )
    lit_inputs = [file for file in ctx.files.srcs if "Inputs" in file.short_path[len(catalog.prefix):].split("/")]
    runfiles = ctx.runfiles(catalog.manifest + lit_inputs + ctx.files.data)
    return [_SelectionInfo(catalog = catalog, list = out, runfiles = runfiles, targets = targets)]

_selection = rule(implementation = _selection_impl, attrs = CATALOG_ATTRS, toolchains = [TOOLCHAIN_TYPE])

def _quote(word):
    return "'" + word.replace("'", "'\\''") + "'"

def _words(words):
    return " ".join([_quote(word) for word in words])

def _ukembed_test_impl(ctx):
    tools = ctx.toolchains[TOOLCHAIN_TYPE]
    selection = ctx.attr.selection[_SelectionInfo]
    prefix = selection.catalog.prefix
    paths = [file.short_path[len(prefix):] for file in ctx.files.srcs if file.extension == "mlir"]
    if not paths:
        fail("holds no .mlir file. Name the manifest by its own label.", attr = "srcs")
    variables = environment(tools, lambda file: file.short_path)

    # Bazel's test wrapper cannot run a program whose name a shell would interpret.
    plain_name = "".join([c if c.isalnum() or c in "/._-" else "+%d+" % hash(c) for c in ctx.label.name.elems()])
    script = ctx.actions.declare_file(plain_name + ".sh")
    values = {
        "arguments": [selection.targets] + check_arguments(ctx),
        "environment": ["%s=%s" % item for item in variables.items()],
        "folder": [prefix.rstrip("/") or "."],
        "paths": paths,
        "selection": [selection.list.short_path if ctx.attr.is_part else ""],
        "ukembed": ["./" + tools.ukembed.short_path],
    }
    ctx.actions.expand_template(
        template = ctx.file._template,
        output = script,
        # Substitutions are made one after another, so no value may hold a later one's key.
        substitutions = {"{{%s}}" % key: _words(words).replace("{", "{''") for key, words in values.items()},
        is_executable = True,
    )
    runfiles = ctx.runfiles(ctx.files.srcs + ([selection.list] if ctx.attr.is_part else []), tools.all_files)
    return [DefaultInfo(executable = script, runfiles = runfiles.merge(selection.runfiles))]

_ukembed_test = rule(
    implementation = _ukembed_test_impl,
    test = True,
    attrs = CHECK_ATTRS | {
        "is_part": attr.bool(doc = "Whether `srcs` is less than the catalog."),
        "selection": attr.label(providers = [_SelectionInfo], doc = "The catalog."),
        "srcs": attr.label_list(allow_files = True, doc = "The files to verify."),
        "_template": attr.label(allow_single_file = True, default = Label(":test.sh.tpl")),
    },
    toolchains = [TOOLCHAIN_TYPE],
)

def ukembed_test_suite(name, srcs, **kwargs):
    """A `test_suite` of `NAME/FILE` for each file, at the level `lit`, and `NAME/catalog`, at `level`.

    Args:
      name: The suite's name.
      srcs: As for `ukembed_embed`, but not a `select`. The files of one label share a test.
      **kwargs: `allow`, `data`, `deny_warnings`, `level`, `require_targets`, `strip_prefix` and
        `targets`, as for `ukembed_embed`. The rest, such as `size` and `tags`, go to each test.
    """
    if type(srcs) != "list":
        fail("`srcs` must be a plain list, since each of its labels gets a test")
    _selection(
        name = name + "/selection",
        srcs = srcs,
        tags = ["manual"],
        testonly = True,
        visibility = ["//visibility:private"],
        **{key: value for key, value in kwargs.items() if key in CATALOG_ATTRS or key == "compatible_with"}
    )
    whole = {key: value for key, value in kwargs.items() if key not in CATALOG_ATTRS}
    whole["selection"] = name + "/selection"
    tests = [name + "/catalog"]
    _ukembed_test(name = tests[0], srcs = srcs, **whole)

    # These two rules are about what a catalog lacks, and one file lacks nearly everything.
    allow = (whole.get("allow") or []) + ["empty-component", "unserved-target"]
    part = {"size": "small"} | whole | {"allow": allow, "is_part": True, "level": "lit", "require_targets": False}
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
