"""The default IREE, as a repository."""

load(":machine.bzl", "is_script", "run", "variable")
load(":versions.bzl", "IREE_RELEASE", "WHEEL_PLATFORM", "WHEEL_PYTHON")

_BUILD = """\
package(default_visibility = ["//visibility:public"])

filegroup(
    name = "iree",
    srcs = glob(["iree/**"]),
)

filegroup(
    name = "filecheck",
    srcs = glob(["FileCheck"], allow_empty = True),
)
"""

def _installed(ctx):
    """The folder that `ukembed toolchain install` made, if it did."""
    cache = ctx.getenv("XDG_CACHE_HOME") or ctx.getenv("HOME", "") + "/.cache"
    folder = ctx.path("%s/ukembed/iree/%s" % (cache, IREE_RELEASE))
    return folder if folder.get_child("iree-opt").exists else None

def _pip_install(ctx, wheel, folder):
    flags = ["--quiet", "--no-input", "--no-deps", "--no-compile", "--no-user", "--only-binary=:all:"]

    # Only the wheel's native files are used, so it need not suit this Python or its pip.
    flags.append("--python-version=" + WHEEL_PYTHON)
    if ctx.os.name == "linux":
        flags.append("--platform=%s_%s" % (WHEEL_PLATFORM, ctx.os.arch.replace("amd64", "x86_64")))
    return ctx.execute(
        ["python3", "-m", "pip", "install", "--target=" + folder, wheel] + flags,
        environment = {"PIP_REQUIRE_VIRTUALENV": "0"},
        timeout = 3600,
    )

def _download(ctx):
    ctx.report_progress("Installing IREE " + IREE_RELEASE)
    wheel = "iree-base-compiler==" + IREE_RELEASE
    result = _pip_install(ctx, wheel, "wheel")
    if result.return_code != 0:
        fail(
            "pip could not install %s:\n%s" % (wheel, result.stderr) +
            "Run `ukembed toolchain install`, or set UKEMBED_IREE_DIR to the folder that holds iree-opt.",
        )

    # Few catalogs need iree-run-module, and each probe that does says so if it is missing.
    if _pip_install(ctx, "iree-base-runtime==" + IREE_RELEASE, "wheel/runtime").return_code == 0:
        run(ctx, "mv", "wheel/runtime/iree/_runtime_libs", "wheel/iree")
    return ctx.path("wheel/iree/compiler/_mlir_libs")

def _copy_tools(ctx, folder, watch):
    # These are copies because a link would lead a tool out of the sandbox to its library, and
    # would dangle if it led into /tmp. A build from source keeps the library in ../lib.
    for source, copy, prefixes in [
        (folder, "iree/bin", ("iree", "libIREECompiler")),
        (ctx.path("%s/../../_runtime_libs" % folder), "iree/bin", "iree-run-module"),
        (folder.dirname.get_child("lib"), "iree/lib", "libIREECompiler"),
        (folder.dirname.get_child("lib64"), "iree/lib64", "libIREECompiler"),
    ]:
        entries = source.readdir(watch = "yes" if watch else "no") if source.is_dir else []
        for entry in [entry for entry in entries if entry.basename.startswith(prefixes)]:
            if watch:
                (ctx.watch_tree if entry.is_dir else ctx.watch)(entry)
            run(ctx, "mkdir", "-p", copy)
            run(ctx, "cp", "-RL", entry, copy)

def _find_filecheck(ctx, folder):
    named = variable(ctx, "UKEMBED_FILECHECK")
    if named and not named.exists:
        fail("UKEMBED_FILECHECK is %s, which is not a file" % named)
    beside = folder and folder.get_child("FileCheck")
    names = ["FileCheck"] + ["FileCheck-%d" % version for version in range(40, 10, -1)]
    found = [path for path in [named, beside] + [ctx.which(name) for name in names] if path and path.exists]
    return found[0] if found else None

def _place_filecheck(ctx, program):
    """Links to it, so that it finds its libraries. The sandbox hides /tmp, so one from there is copied, if that works."""
    if str(program).startswith("/tmp/") and not is_script(ctx, program):
        ctx.watch(program)
        run(ctx, "cp", program, "FileCheck")
        if ctx.execute(["./FileCheck", "--version"], timeout = 60).return_code == 0:
            return
        ctx.delete("FileCheck")
    ctx.symlink(program, "FileCheck")

def _iree_repository_impl(ctx):
    folder = variable(ctx, "UKEMBED_IREE_DIR") or _installed(ctx)
    if folder:
        opt = folder.get_child("iree-opt")
        if not opt.exists:
            fail("UKEMBED_IREE_DIR is %s, and there is no iree-opt in it" % folder)
        if is_script(ctx, opt):
            fail(
                "%s is a script, so Bazel cannot know what it runs. " % opt +
                "Set UKEMBED_IREE_DIR to the native tools: a wheel has them in iree/compiler/_mlir_libs.",
            )
        ctx.watch(opt)
        _copy_tools(ctx, opt.realpath.dirname, watch = True)
    else:
        _copy_tools(ctx, _download(ctx), watch = False)
        ctx.delete("wheel")

    filecheck = _find_filecheck(ctx, folder)
    if filecheck:
        _place_filecheck(ctx, filecheck.realpath)
    ctx.file("BUILD.bazel", _BUILD)

iree_repository = repository_rule(
    implementation = _iree_repository_impl,
    doc = "The IREE in `UKEMBED_IREE_DIR`, else the pinned release from the user's cache, else its wheel through pip.",
)
