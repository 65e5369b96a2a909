"""The toolchain: the ukembed binary, and an IREE if that is not the default one."""

TOOLCHAIN_TYPE = Label("//bazel:toolchain_type")

def _ukembed_toolchain_impl(ctx):
    iree = {file.basename: file for file in ctx.files.iree}
    for tool in ["iree-opt", "iree-compile"] if ctx.attr.iree else []:
        if tool not in iree or iree[tool].dirname != iree["iree-opt"].dirname:
            fail("must hold iree-opt and iree-compile, in one folder", attr = "iree")
    return [platform_common.ToolchainInfo(
        ukembed = ctx.executable.ukembed,
        ukembed_files = files_to_run([ctx.attr.ukembed]),
        iree_opt = iree.get("iree-opt"),
        iree_files = files_to_run(ctx.attr.iree),
        filecheck = ctx.attr.filecheck and ctx.attr.filecheck[DefaultInfo].files_to_run.executable,
        filecheck_files = files_to_run([ctx.attr.filecheck] if ctx.attr.filecheck else []),
    )]

def files_to_run(programs):
    """The files of these targets, with their runfiles."""
    infos = [program[DefaultInfo] for program in programs]
    return depset(transitive = [info.files for info in infos] + [info.default_runfiles.files for info in infos])

ukembed_toolchain = rule(
    implementation = _ukembed_toolchain_impl,
    doc = "The tools, for a `toolchain` of type `@ukembed//bazel:toolchain_type`. All are built for the execution platform.",
    attrs = {
        "filecheck": attr.label(
            allow_files = True,
            cfg = "exec",
            doc = "LLVM's FileCheck. With `iree` and without this, a RUN line that uses FileCheck fails.",
        ),
        "iree": attr.label_list(
            allow_files = True,
            cfg = "exec",
            doc = "`iree-opt` and `iree-compile`, in one folder, and every file that they need besides their runfiles. With `iree-run-module` beside them, `run` checks ops other than contractions too. When unset, the default IREE.",
        ),
        "ukembed": attr.label(
            allow_files = True,
            cfg = "exec",
            default = Label("//cli:ukembed"),
            executable = True,
            doc = "The ukembed binary. By default, the one that rules_rust builds.",
        ),
    },
)

has_iree = rule(
    implementation = lambda ctx: [config_common.FeatureFlagInfo(value = str(bool(ctx.toolchains[TOOLCHAIN_TYPE].iree_opt)))],
    doc = "Whether the toolchain has an IREE of its own, for a `config_setting`.",
    toolchains = [TOOLCHAIN_TYPE],
)
