//! A kernel's registers and memory, from its assembly.

use ukembed_iree::Usage;

const ASSEMBLY: &str = "
    v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], a[0:3]
    v_add_f32 v0, v1, v2
    v_mfma_f32_16x16x16_f16 a[0:3], v[4:5], v[6:7], a[0:3]
    .group_segment_fixed_size: 2048
    .private_segment_fixed_size: 16
    .sgpr_count:     20
    .sgpr_spill_count: 1
    .vgpr_count:     40
    .vgpr_spill_count: 3
";

#[test]
fn every_figure_is_read_or_none_is() {
    let expected = Usage {
        vector_registers: 40,
        scalar_registers: 20,
        spills: 4,
        scratch: 16,
        workgroup_memory: 2048,
        matrix_instructions: [("v_mfma_f32_16x16x16_f16".into(), 2)].into(),
    };
    assert_eq!(Usage::read(ASSEMBLY), Some(expected));
    assert_eq!(Usage::read(&ASSEMBLY.replace(".vgpr_count", ".other")), None);
}
