"""Stand-in: this machine's constraints."""

def _host_repository_impl(ctx):
    cpu = {"amd64": "x86_64"}.get(ctx.os.arch, ctx.os.arch)
    os = {"mac os x": "osx"}.get(ctx.os.name, ctx.os.name)
    ctx.file("BUILD.bazel")
    ctx.file("host.bzl", "HOST = %r\n" % ["@platforms//cpu:" + cpu, "@platforms//os:" + os])

host_repository = repository_rule(implementation = _host_repository_impl)
