//! What gfx1250 has that RDNA 4 has not.

use ukembed_emulate::FaultKind::{GuardedOutOfBounds, MissingWait};

use crate::program::on;

fn by_thread(value: impl Fn(u32) -> u32) -> Vec<u32> {
    (0..32).map(value).collect()
}

#[test]
fn a_register_past_255_is_not_the_one_with_its_low_bits() {
    let code = "v_mov_b32 v2, 1 / s_set_vgpr_msb 64 / v_mov_b32 v2 /*v258*/, 20
        s_set_vgpr_msb 0x4001 / v_add_nc_u32 v2, v2 /*v258*/, v2";
    assert_eq!(on("gfx1250", code).result(), [21; 32]);
    let load = "global_load_b64 v[4:5] /*v[772:773]*/, v1, s[8:9]";
    assert_eq!(on("gfx1250", &format!("{load} / v_mov_b32 v5, 0")).faults(), []);
    assert_eq!(
        on("gfx1250", &format!("{load} / v_mov_b32 v2, v5 /*v773*/")).faults(),
        [MissingWait]
    );
}

#[test]
fn an_offset_is_signed_and_can_count_in_accesses() {
    assert_eq!(
        on("gfx1250", "global_load_b64 v[2:3], v0, s[8:9] scale_offset").result(),
        by_thread(|it| 2 * it)
    );
    let backwards = "v_sub_nc_u32 v3, 0, v1 / global_load_b32 v2, v3, s[8:9] offset:400";
    assert_eq!(on("gfx1250", backwards).result(), by_thread(|it| 100 - it));
}

#[test]
fn the_size_of_a_buffer_resource_starts_in_its_second_word() {
    let with = |bytes: u32| {
        let resource = format!(
            "s_mov_b32 s12, s8 / s_or_b32 s13, s9, {} / s_mov_b32 s14, {} / s_mov_b32 s15, 0",
            bytes << 25,
            bytes >> 7
        );
        let keep = "s_wait_loadcnt 0x0 / global_store_b32 v1, v2, s[10:11]";
        on(
            "gfx1250",
            &format!("{resource} / buffer_load_b32 v2, v1, s[12:15], null offen offset:4 / {keep}"),
        )
    };
    assert_eq!(with(132).faults(), []);
    assert_eq!(with(128).faults(), [GuardedOutOfBounds]);
}

#[test]
fn a_constant_of_bf16_is_in_the_high_half() {
    // The halves are 3 and 5.
    let with =
        |code: &str| on("gfx1250", &format!("v_mov_b32 v2, 0x40a04040 / {code}")).result()[0];
    let difference = "v2, -v2, 1.0, v2 op_sel:[0,1,1] op_sel_hi:[1,1,1]";
    assert_eq!(with(&format!("v_fma_mix_f32_bf16 {difference}")), 2.0_f32.to_bits());
    assert_eq!(with(&format!("v_fma_mixlo_bf16 {difference}")), 0x40a0_4000);
    assert_eq!(with(&format!("v_fma_mixhi_bf16 {difference}")), 0x4000_4040);
    assert_eq!(with("v_pk_add_bf16 v2, v2, 1.0 op_sel:[0,1]"), 0x40c0_4080);
}
