//! The data that loads and stores move.

use crate::program::{bytes, on};

#[test]
fn narrow_loads_extend_or_keep_the_other_half() {
    let input = bytes([0x8483_8281; 64]);
    for (load, expected) in [
        ("global_load_ubyte", 0x81),
        ("global_load_i8", 0xffff_ff81),
        ("global_load_ushort", 0x8281),
        ("global_load_sshort", 0xffff_8281),
        ("global_load_d16_b16", 0x1234_8281),
        ("global_load_sbyte_d16", 0x1234_ff81),
        ("global_load_d16_hi_u8", 0x0081_5678),
        ("global_load_short_d16_hi", 0x8281_5678),
    ] {
        let code = format!("v_mov_b32 v2, 0x12345678 / {load} v2, v1, s[8:9]");
        assert_eq!(on("gfx1100", &code).result_on(&input)[0], expected, "{load}");
    }
}

#[test]
fn narrow_stores_take_the_half_that_they_name() {
    let code = "v_mov_b32 v3, 0x12345678 / ds_store_b16_d16_hi v1, v3 / ds_store_b8 v1, v3 offset:2
        ds_store_b8_d16_hi v1, v3 offset:3 / ds_load_b32 v2, v1";
    assert_eq!(on("gfx1100", code).result()[0], 0x3478_1234);
}

#[test]
fn paired_offsets_count_in_elements() {
    let code = "v_add_u32 v3, 100, v0 / ds_write2st64_b32 v1, v0, v3 offset0:1 offset1:2
        v_mov_b32 v2, v1 / ds_read2_b32 v[2:3], v2 offset0:128 offset1:64
        s_waitcnt lgkmcnt(0) / v_lshl_add_u32 v2, v2, 8, v3";
    assert_eq!(on("gfx942", code).result()[5], 105 << 8 | 5);
}

#[test]
fn an_access_can_cross_pages() {
    let code = "v_mov_b32 v3, 1020 / global_load_dwordx2 v[4:5], v3, s[8:9] / s_waitcnt vmcnt(0)
        ds_write_b64 v3, v[4:5] / ds_read_b32 v2, v3 offset:2";
    assert_eq!(on("gfx942", code).result()[0], 256 << 16);
}

#[test]
fn a_load_into_workgroup_memory_packs_the_lanes_from_m0_on() {
    let code = "v_lshlrev_b32 v3, 5, v0 / s_movk_i32 m0, 0x100
        global_load_lds_dwordx4 v3, s[8:9] offset:16 / s_waitcnt vmcnt(0)
        ds_read_b32 v2, v1 offset:272";
    assert_eq!(on("gfx950", code).result()[..6], [4, 5, 6, 7, 12, 13]);
}

#[test]
fn each_lane_has_its_own_scratch() {
    let code = "s_mov_b32 s20, 4 / scratch_store_dword off, v0, s20 offset:4
        v_mov_b32 v3, 8 / scratch_load_dword v2, v3, off";
    assert_eq!(on("gfx942", code).waves(2).result(), Vec::from_iter(0..128));
    let code = "s_add_u32 s0, s0, s7 / s_addc_u32 s1, s1, 0 / s_movk_i32 s20, 0x100
        buffer_store_dword v0, off, s[0:3], s20 offset:4
        buffer_load_dword v2, off, s[0:3], 0 offset:8";
    let program = on("gfx90a", code)
        .with("user_sgpr_private_segment_buffer 1")
        .with("system_sgpr_private_segment_wavefront_offset 1");
    assert_eq!(program.waves(2).result(), Vec::from_iter(0..128));
}

#[test]
fn a_flat_address_can_be_in_workgroup_memory() {
    let code = "s_mov_b64 s[20:21], src_shared_base / v_mov_b32 v4, v1 / v_mov_b32 v5, s21
        flat_store_dword v[4:5], v0 / ds_read_b32 v2, v1";
    assert_eq!(on("gfx942", code).result(), Vec::from_iter(0..64));
}

#[test]
fn a_transposing_load_gives_each_lane_a_column() {
    let input = Vec::from_iter((0..256u16).flat_map(u16::to_le_bytes));
    let code = "v_lshlrev_b32 v3, 3, v0 / global_load_dwordx2 v[4:5], v3, s[8:9]
        s_waitcnt vmcnt(0) / ds_write_b64 v3, v[4:5] / ds_read_b64_tr_b16 v[2:3], v3";
    assert_eq!(on("gfx950", code).result_on(&input)[21], 85 << 16 | 69);
    let code = "v_lshlrev_b32 v3, 4, v0 / global_load_tr_b128 v[2:5], v3, s[8:9]";
    assert_eq!(on("gfx1201", code).result_on(&input)[11], 75 << 16 | 67);
    let partial = on("gfx1201", &format!("s_mov_b32 exec_lo, 0xff / {code}")).run();
    assert!(matches!(partial.stop, Some(ukembed_emulate::Stop::Unmodelled(_))));
}
