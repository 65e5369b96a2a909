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

def targets_argument(ctx):
    """Spells the rule's target list for the command line.

    Args:
      ctx: The context of a rule with `TARGETS_ATTRS`.

    Returns:
      The argument. There always is one, so that the environment cannot supply a list.
    """
    is_unset = ctx.attr.targets == _UNSET
    text = ctx.attr._targets[_TargetsInfo].list if is_unset else ";".join(ctx.attr.targets)
    words = "".join([c if c.isalnum() or c in "-_" else " " for c in text.lower().elems()])
    if "native" in words.split(" "):
        fail("the target list says `native`, and no cache key covers a machine's GPUs. Name the targets instead.")
    return "--targets=" + text
