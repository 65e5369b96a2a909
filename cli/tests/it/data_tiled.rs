//! `run` on a data-tiled kernel of our own.

use crate::edits::*;
use crate::support::*;

const CATALOG: &str = "cli/tests/data_tiled";
const KERNEL: &str = "k/matmul_f16_tiled.mlir";

#[test]
fn a_kernel_that_follows_its_layout_passes() {
    let p = Project::copy_of(CATALOG);
    let run = p.run("verify k --level run --deny-warnings").passes().says("2 files passed `run`");
    run.says("note[unchecked]: cannot tell whether an op gets").says("data tiling is off");
}

/// Each pair has one size, so the types still agree and every element is still written.
#[test]
fn a_kernel_that_swaps_two_axes_of_its_layout_gives_wrong_results() {
    for swap in [
        Sub(KERNEL, "%out[0, 0, %wave_m, %wave_n,", "%out[0, 0, %wave_n, %wave_m,"),
        Sub(KERNEL, "(m, n, k) -> (m, k)", "(m, n, k) -> (k, m)"),
    ] {
        let p = Project::copy_of(CATALOG);
        p.edit(&[swap]);
        p.run("verify k --level run").fails_once(1, "[wrong-result]");
    }
}
