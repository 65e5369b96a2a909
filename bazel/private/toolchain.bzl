"""The programs that actions and tests run."""

TOOLCHAIN_TYPE = Label("//bazel:toolchain_type")

def _ukembed_toolchain_impl(ctx):
    iree = {file.basename: file for file in ctx.files.iree}
    for tool in ["iree-opt", "iree-compile"]:
        if tool not in iree or iree[tool].dirname != iree["iree-opt"].dirname:
            fail("must hold iree-opt and iree-compile, in one folder", attr = "iree")
    programs = ctx.attr.iree + ([ctx.attr.filecheck] if ctx.attr.filecheck else [])
    filecheck = ctx.attr.filecheck and ctx.attr.filecheck[DefaultInfo].files_to_run.executable
    return [platform_common.ToolchainInfo(
        ukembed = ctx.executable.ukembed,
        iree_opt = iree["iree-opt"],
        filecheck = filecheck,
        all_files = _files([ctx.attr.ukembed] + programs),
    )]

def _files(programs):
    infos = [program[DefaultInfo] for program in programs]
    return depset(transitive = [info.files for info in infos] + [info.default_runfiles.files for info in infos])

ukembed_toolchain = rule(
    implementation = _ukembed_toolchain_impl,
    doc = "The tools, for a `toolchain` of type `@ukembed//bazel:toolchain_type`. All are built for the execution platform.",
    attrs = {
        "filecheck": attr.label(
            allow_files = True,
            cfg = "exec",
            doc = "LLVM's FileCheck. Without it, a RUN line that uses FileCheck fails.",
        ),
        "iree": attr.label_list(
            allow_files = True,
            cfg = "exec",
            mandatory = True,
            doc = "`iree-opt` and `iree-compile`, in one folder, and every file that they need besides their runfiles. With `iree-run-module` beside them, `run` checks ops other than contractions too.",
        ),
        "ukembed": attr.label(
            allow_files = True,
            cfg = "exec",
            default = Label("//cli:ukembed"),
            executable = True,
            doc = "The ukembed binary. `@ukembed//bazel:cargo_binary` is the one that Cargo builds.",
        ),
    },
)

def environment(tools, path_of):
    """The whole environment of a run of ukembed.

    Args:
      tools: The toolchain.
      path_of: Gives a file's path from the working folder.

    Returns:
      The variables.
    """
    return {
        # For bash, and whatever else RUN lines use.
        "PATH": "/bin:/usr/bin:/usr/local/bin",
        # Unset, it would let ukembed find a FileCheck on PATH, which is no declared input.
        "UKEMBED_FILECHECK": path_of(tools.filecheck) if tools.filecheck else "/no FileCheck in the Bazel toolchain",
        "UKEMBED_IREE_DIR": path_of(tools.iree_opt).rpartition("/")[0] or ".",
    }
