//! Other releases of IREE, each on a kernel of its own.

use super::input;
use super::seeded::keep_one_pattern;
use crate::support::*;
use ukembed_iree::spelling::OLDEST_RELEASE;

const PROGRAM: &str = "func.func @m(%a: tensor<2048x1024xf16>, %b: tensor<2048x1024xf16>) -> tensor<2048x2048xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<2048x2048xf32>
  %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<2048x2048xf32>) -> tensor<2048x2048xf32>
  %c = linalg.matmul
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
      ins(%a, %b : tensor<2048x1024xf16>, tensor<2048x1024xf16>) outs(%start : tensor<2048x2048xf32>) -> tensor<2048x2048xf32>
  return %c : tensor<2048x2048xf32>
}";

fn verify(p: &Project, release: &str, flags: &str) -> Run {
    let iree = p.run(&format!("toolchain install {release}")).passes().stdout;
    let mut verify = p.ukembed(&format!("verify k --probe program.mlir --format json {flags}"));
    verify.env("UKEMBED_IREE_DIR", iree.trim_end()).run()
}

fn files_of(release: &str) -> Project {
    let p = Project::copy_of(input(release));
    keep_one_pattern(&p, "like_f16_large");
    p.write("program.mlir", PROGRAM);
    p
}

#[test]
#[ignore = "needs IREE's builtin files"]
fn the_oldest_release_proves_its_own_kernel_and_fails_a_wrong_one() {
    const KERNEL: &str = "k/iree_uk_amdgpu_matmul_f16.mlir";
    const FLAGS: &str = "--allow unused-kernel --file ukernel_patterns_gfx942.mlir --file iree_uk_amdgpu_matmul_f16.mlir";
    let p = files_of(OLDEST_RELEASE);
    let report = verify(&p, OLDEST_RELEASE, FLAGS).passes().never_says("warning[").json();
    assert!(report["iree"].as_str().unwrap().starts_with(OLDEST_RELEASE));
    assert_eq!(report["kernels"][0]["evidence"], "proved");

    p.write(KERNEL, p.read(KERNEL).replace("col_major = true", "col_major = false"));
    verify(&p, OLDEST_RELEASE, FLAGS).exits(1).says("error[wrong-result]");
}

#[test]
#[ignore = "needs IREE's builtin files"]
fn a_release_that_cannot_take_probes_says_so_once_and_blames_no_file() {
    let p = files_of("3.9.0");
    let report =
        verify(&p, "3.9.0", "--targets gfx942 --level lower --allow unused-kernel").passes().json();
    let findings = report["diagnostics"].as_array().unwrap().iter();
    let about_release =
        Vec::from_iter(findings.filter(|it| it["message"].to_string().contains("cannot take")));
    assert_eq!(about_release.len(), 1, "{report}");
    assert!(about_release[0]["place"].is_null());
    let mut files = report["files"].as_array().unwrap().iter();
    let spec = files.find(|it| it["path"] == "iree_default_tuning_spec_gfx942.mlir").unwrap();
    assert_eq!(spec["status"], "unchecked");
}
