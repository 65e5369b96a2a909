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

def _words(ctx):
    return "".join([c if c.isalnum() or c in "-_" else " " for c in _text(ctx).lower().elems()]).split(" ")

def targets_argument(ctx):
    """Spells the rule's target list for the command line.

    Args:
      ctx: The context of a rule with `TARGETS_ATTRS`.

    Returns:
      The argument. There always is one, so that the environment cannot supply a list.
    """
    if "native" in _words(ctx):
        fail("the target list says `native`, and no cache key covers a machine's GPUs. Name the targets instead.")
    return "--targets=" + _text(ctx)

_says_all = rule(
    implementation = lambda ctx: [config_common.FeatureFlagInfo(value = str("all" in _words(ctx)))],
    attrs = TARGETS_ATTRS,
    doc = "Whether the target list is `all`, for a `config_setting`. A macro sees neither the flag nor into a `select`.",
)

def compatible_if_all(name, targets):
    """A value for `target_compatible_with` that makes Bazel skip a target unless the target list is `all`.

    Args:
      name: A name for the targets that this declares.
      targets: The attribute `targets`, or `None`.

    Returns:
      A `select`.
    """
    private = {"tags": ["manual"], "visibility": ["//visibility:private"]}
    _says_all(name = name, targets = targets, **private)
    native.config_setting(name = name + "/all", flag_values = {":" + name: "True"}, **private)
    return select({":%s/all" % name: [], "//conditions:default": [Label(":needs_the_target_list_all")]})
