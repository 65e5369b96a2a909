"""Stand-in: the Cargo and rustc on PATH, in place of those that rules_rust would download."""

def _tools_on_path_impl(ctx):
    ctx.file("BUILD.bazel")
    for tool in ["cargo", "rustc"]:
        ctx.symlink(ctx.which(tool) or fail("PATH has no " + tool), "bin/" + tool)

tools_on_path = repository_rule(implementation = _tools_on_path_impl, local = True)

rust_host_tools = module_extension(implementation = lambda _ctx: tools_on_path(name = "rust_host_tools"))
