"""The ukembed binary, built by the machine's Cargo."""

def _cargo(ctx, root, target, *arguments):
    cargo = ctx.which("cargo") or fail("building ukembed with Cargo needs cargo, and PATH has none")
    result = ctx.execute(
        [cargo] + list(arguments) + ["--locked"],
        environment = {"CARGO_TARGET_DIR": str(target)},
        timeout = 3600,
        working_directory = str(root),
    )
    if result.return_code != 0:
        fail("`cargo %s` failed. If a crate is missing, run `cargo fetch` in %s.\n%s" % (arguments[0], root, result.stderr))
    return [json.decode(line) for line in result.stdout.splitlines()]

def _claim(ctx, root, target, packages):
    """Drops what another checkout left in a shared target folder.

    Cargo compares only times, and would take that checkout's newer build for one of these sources.
    """
    owner = target.get_child("ukembed-checkout")
    if owner.exists and ctx.read(owner, watch = "no") == str(root):
        return
    if owner.exists:
        _cargo(ctx, root, target, "clean", "--release", *["--package=" + package["name"] for package in packages])
    ctx.file("owner", str(root))
    for command in [["mkdir", "-p", target], ["mv", "owner", owner]]:
        result = ctx.execute(command)
        if result.return_code != 0:
            fail("cannot use %s as a target folder: %s" % (target, result.stderr))

def _watch_sources(ctx, root, target, binary):
    """Watches what Cargo says the binary was made from, so that an edit to a kernel builds nothing."""
    rule = ctx.read(binary + ".d", watch = "no").strip().replace("\\ ", "\n")
    for word in rule.split(" ")[1:]:
        source = ctx.path(word.replace("\n", " "))
        if str(source).startswith("%s/" % root) and not str(source).startswith("%s/" % target):
            (ctx.watch_tree if source.is_dir else ctx.watch)(source)

def _cargo_repository_impl(ctx):
    root = ctx.path(ctx.attr._manifest).dirname.realpath
    shared = ctx.getenv("UKEMBED_CARGO_TARGET_DIR")
    if shared and not shared.startswith("/"):
        fail("UKEMBED_CARGO_TARGET_DIR is %s, and must be an absolute path" % shared)
    target = ctx.path(shared or "target")

    for name in ["Cargo.toml", "Cargo.lock", ".cargo/config.toml", "rust-toolchain.toml"]:
        ctx.watch(root.get_child(name))
    packages = _cargo(ctx, root, target, "metadata", "--no-deps", "--format-version=1")[0]["packages"]
    for package in packages:
        ctx.watch(package["manifest_path"])
    if shared:
        _claim(ctx, root, target, packages)

    ctx.report_progress("Building ukembed with Cargo")
    messages = _cargo(
        ctx,
        root,
        target,
        "build",
        "--release",
        "--package=ukembed-cli",
        "--bin=ukembed",
        "--message-format=json-render-diagnostics",
    )
    binary = [message["executable"] for message in messages if message.get("executable")][-1]
    _watch_sources(ctx, root, target, binary)
    result = ctx.execute(["cp", binary, "ukembed"])
    if result.return_code != 0:
        fail(result.stderr)
    ctx.delete("target")
    ctx.file("BUILD.bazel", 'exports_files(["ukembed"])\n')

cargo_repository = repository_rule(
    implementation = _cargo_repository_impl,
    doc = "Runs `cargo build --locked --release`, in the target folder `UKEMBED_CARGO_TARGET_DIR` if that is set.",
    attrs = {"_manifest": attr.label(default = Label("//:Cargo.toml"))},
)
