"""The target list: a rule's attribute, or else the build flag."""

_TargetsInfo = provider("The value of the flag.", fields = ["list"])

# An unset list attribute is empty, and an empty target list means no targets.
_UNSET = ["<the flag>"]

targets_flag = rule(
    implementation = lambda ctx: [_TargetsInfo(list = ctx.build_setting_value)],
    build_setting = config.string(flag = True),
    doc = "A flag that holds a target list.",
)

TARGETS_ATTRS = {
    "targets": attr.string_list(
        default = _UNSET,
        doc = "The GPUs to build for. `[]` is none. When unset, the flag `@ukembed//bazel:targets`.",
    ),
    "_targets": attr.label(default = Label("//bazel:targets")),
}

def _text(ctx):
    return ctx.attr._targets[_TargetsInfo].list if ctx.attr.targets == _UNSET else ";".join(ctx.attr.targets)

def target_items(ctx):
    """The items of the rule's target list, in lower case and without features.

    Args:
      ctx: The context of a rule with `TARGETS_ATTRS`.

    Returns:
      A list of names.
    """
    words = "".join([c if c.isalnum() or c in "-_:+" else " " for c in _text(ctx).lower().elems()]).split(" ")
    return [word.removeprefix("amdgcn-amd-amdhsa--").partition(":")[0] for word in words if word]

def targets_arguments(ctx):
    """Spells the rule's target list for the command line.

    Args:
      ctx: The context of a rule with `TARGETS_ATTRS`.

    Returns:
      The arguments. There always is a list, so that the environment cannot supply one.
    """
    if "native" in target_items(ctx):
        fail("the target list says `native`, and no cache key covers a machine's GPUs. Name the targets instead.")
    origin = "the flag --@ukembed//bazel:targets" if ctx.attr.targets == _UNSET else "the attribute `targets`"
    return ["--targets=" + _text(ctx), "--targets-from=" + origin]
