"""A ukembed binary that is on the machine already, such as the wheel's."""

load(":machine.bzl", "is_script", "run", "variable")
load(":versions.bzl", "VERSION")

_ADVICE = "Set UKEMBED_EXECUTABLE to the binary of ukembed %s, with --repo_env." % VERSION

def _prebuilt_repository_impl(ctx):
    program = variable(ctx, "UKEMBED_EXECUTABLE") or ctx.getenv("PATH") and ctx.which("ukembed")
    if not program or not program.exists:
        fail("there is no %s. %s" % (program or "ukembed on PATH", _ADVICE))
    if is_script(ctx, program):
        fail("%s is a script, so Bazel cannot know what it runs. %s" % (program, _ADVICE))
    ctx.watch(program)

    # The rules use flags that may change in any release.
    found = run(ctx, program, "--version").strip()
    if found != "ukembed " + VERSION:
        fail("%s is %s. %s" % (program, found, _ADVICE))

    # A link would dangle if it led into /tmp, which the sandbox hides.
    run(ctx, "cp", "-L", program, "ukembed")
    ctx.file("BUILD.bazel", 'exports_files(["ukembed"])\n')

prebuilt_repository = repository_rule(
    implementation = _prebuilt_repository_impl,
    doc = "The program in `UKEMBED_EXECUTABLE`, else the `ukembed` on `PATH`.",
)
