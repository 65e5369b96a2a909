"""What repository rules ask of the machine."""

def run(ctx, *command):
    result = ctx.execute(command, timeout = 3600)
    if result.return_code != 0:
        fail("`%s` failed:\n%s" % (" ".join([str(word) for word in command]), result.stderr))
    return result.stdout

def is_script(ctx, program):
    return run(ctx, "head", "-c", "2", program) == "#!"

# One that holds a path. A relative path starts at the top of the workspace.
def variable(ctx, name):
    value = ctx.getenv(name)
    if not value:
        return None
    return ctx.path(value if value.startswith("/") else "%s/%s" % (ctx.workspace_root, value))
