//! The `check` level across files and runs. Each rule's own cases are in `../rules`.

use crate::edits::*;
use crate::support::*;

#[test]
fn patterns_that_miss_one_file_share_an_error() {
    let p = Project::small(&[Move(KERNEL, "elsewhere.mlir")]);
    let first = p.read(PATTERN);
    p.write(PATTERN, first.clone() + &first.replace("@select_matmul_f16", "@second"));
    p.run("verify k --level check")
        .fails_once(1, "error[missing-file]")
        .says("@second names it too");

    // Accepting it for one pattern does not accept it for the other.
    p.edit(&[Sub(
        PATTERN,
        "pdl.pattern @select",
        "// ukembed: allow(missing-file)\npdl.pattern @select",
    )]);
    p.run("verify k --level check").fails_once(1, "error[missing-file]").says("in @second");
}

#[test]
fn a_kernel_for_an_unselected_target_is_not_unused() {
    let p = Project::small(&[Append(KERNEL, "util.func private @wide() { util.return }")]);
    p.write("k/gfx950/p.mlir", "module attributes {test.kernel = \"wide\"} {}");
    p.run("verify k --level check --targets gfx942 --deny-warnings").passes();
}

#[test]
fn a_lock_at_lit_does_not_cover_check() {
    let p = Project::small(&START_FROM_ZERO);
    p.run("lock k --level lit").passes();
    p.ukembed("embed k --level check --out out")
        .without_iree()
        .run()
        .fails_once(2, "this build asks for `check`");
    p.run("embed k --level check --out out").fails_once(1, "ignored-accumulator");
}
