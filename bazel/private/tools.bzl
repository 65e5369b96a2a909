"""The programs that an action or a test runs: those in `tools`, else the toolchain's, else the default IREE."""

load(":toolchain.bzl", "TOOLCHAIN_TYPE", "files_to_run")

TOOLS_ATTRS = {
    "default_iree": attr.label(doc = "The macros set it where it may be needed, so that no other build fetches it."),
    # For the execution platform, Bazel would build the whole compiler a second time.
    "tools": attr.label_list(
        allow_files = True,
        cfg = "target",
        doc = "iree-opt, iree-compile and other programs, in place of the toolchain's IREE.",
    ),
}

def tools_attributes(tools):
    """For a macro: the values of `TOOLS_ATTRS`."""
    return {"tools": tools} if tools else {"default_iree": Label("//bazel:default_iree")}

def read_tools(ctx, path_of = lambda file: file.path):
    """Finds the programs.

    Args:
      ctx: The context of a rule with `TOOLS_ATTRS` and the toolchain.
      path_of: Gives a file's path from the working folder.

    Returns:
      A struct with the binary `ukembed`, the `arguments` and the whole `environment` that give it the
      other programs, all their `files`, and those of them that have runfiles, as `runnable`.
    """
    toolchain = ctx.toolchains[TOOLCHAIN_TYPE]
    default = {file.basename: file for file in ctx.files.default_iree}
    filecheck = toolchain.filecheck or default.get("FileCheck")
    environment = {
        # For bash, and whatever else RUN lines use.
        "PATH": "/bin:/usr/bin:/usr/local/bin",
        # Unset, it would let ukembed find a FileCheck on PATH, which is no declared input.
        "UKEMBED_FILECHECK": path_of(filecheck) if filecheck else "/no FileCheck in the Bazel toolchain or in `tools`",
    }
    files = [toolchain.ukembed_files, toolchain.filecheck_files, files_to_run(ctx.attr.tools)]
    programs = [file for tool in ctx.attr.tools for file in _programs(tool)]
    if ctx.attr.default_iree:
        environment["UKEMBED_IREE_DIR"] = path_of(toolchain.iree_opt or default["iree-opt"]).rpartition("/")[0] or "."
        files += [toolchain.iree_files, ctx.attr.default_iree[DefaultInfo].files]
    elif "iree-opt" not in [file.basename for file in programs]:
        fail("must hold iree-opt, and iree-compile unless the level is `lit`", attr = "tools")
    return struct(
        ukembed = toolchain.ukembed,
        arguments = ["--tool=" + path_of(file) for file in programs],
        environment = environment,
        files = depset(transitive = files),
        runnable = [tool[DefaultInfo].files_to_run for tool in ctx.attr.tools if tool[DefaultInfo].files_to_run.executable],
    )

def _programs(tool):
    executable = tool[DefaultInfo].files_to_run.executable
    return [executable] if executable else tool[DefaultInfo].files.to_list()

def run_with_tools(ctx, command, arguments, **kwargs):
    """Declares an action that runs a command of ukembed with the programs.

    Args:
      ctx: The context of a rule with `TOOLS_ATTRS` and the toolchain.
      command: Such as `embed`.
      arguments: Those that follow it.
      **kwargs: More for `ctx.actions.run`.
    """
    tools = read_tools(ctx)
    ctx.actions.run(
        executable = tools.ukembed,
        arguments = [command] + tools.arguments + arguments,
        env = tools.environment,
        tools = [tools.files] + tools.runnable,
        toolchain = TOOLCHAIN_TYPE,
        **kwargs
    )
