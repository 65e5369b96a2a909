//! What is known of a processor, and of a release.

use ukembed_iree::Facts;
use ukembed_iree::spelling::reads_archs;

const TARGET: &str = "#hal.executable.target<\"rocm\", \"some-format\", {info = #iree_gpu.target<\
    arch = \"gfx000\", wgp = <mma = [<MFMA_F32_16x16x16_F16>], \
    scaled_mma = [<intrinsic = MFMA_SCALE_F32_16x16x128_B32, acc_elem_type = f32>], \
    subgroup_size_choices = [32, 64], max_workgroup_sizes = [512, 4, 2], \
    max_thread_count_per_workgroup = 512, max_workgroup_memory_bytes = 4096>>}>";

#[test]
fn facts_have_both_lists_of_intrinsics_and_the_limits() {
    let facts = Facts::read(TARGET).unwrap();
    let names: Vec<_> = facts.intrinsics.iter().map(|it| it.name.as_str()).collect();
    assert_eq!(names, ["MFMA_F32_16x16x16_F16", "MFMA_SCALE_F32_16x16x128_B32"]);
    assert_eq!(facts.subgroup_sizes, [32, 64]);
    assert_eq!(facts.max_workgroup_sizes, [512, 4, 2]);
    assert_eq!((facts.max_threads, facts.workgroup_memory), (512, 4096));
}

#[test]
fn a_target_without_a_limit_gives_no_facts() {
    assert!(Facts::read("").is_none());
    assert!(Facts::read(&TARGET.replace("max_workgroup_memory_bytes", "other")).is_none());
}

#[test]
fn archs_count_from_3_10() {
    let releases = ["3.9.0rc20251125", "3.10.0", "3.14.0rc20261115", "4.0.0", "unknown"];
    assert_eq!(releases.map(reads_archs), [false, true, true, true, true]);
}
