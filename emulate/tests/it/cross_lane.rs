//! Which lane each value comes from.

use crate::program::on;

/// `v2` starts as 99, and the code moves thread ids into it.
#[track_caller]
fn moves<const N: usize>(processor: &'static str, code: &str, expected: [(usize, u32); N]) {
    let result = on(processor, &format!("v_mov_b32 v2, 99 / {code}")).result();
    assert_eq!(expected.map(|(lane, _)| (lane, result[lane])), expected, "{code}");
}

#[test]
fn dpp_controls_choose_the_source() {
    for (control, expected) in [
        ("quad_perm:[1,0,3,2]", [(4, 5), (7, 6)]),
        ("row_shl:2", [(17, 19), (30, 99)]),
        ("row_shr:2 bound_ctrl:1", [(19, 17), (17, 0)]),
        ("row_ror:1", [(16, 31), (17, 16)]),
        ("row_mirror", [(17, 30), (0, 15)]),
        ("row_half_mirror", [(17, 22), (8, 15)]),
        ("row_bcast:15 row_mask:0xa", [(20, 15), (40, 99)]),
        ("row_bcast:31 bank_mask:0x1", [(50, 31), (52, 99)]),
        ("wave_shr:1", [(32, 31), (0, 99)]),
    ] {
        moves("gfx942", &format!("v_mov_b32_dpp v2, v0 {control}"), expected);
    }
    moves("gfx1100", "v_mov_b32_dpp v2, v0 dpp8:[7,6,5,4,3,2,1,0]", [(9, 14)]);
    moves("gfx1100", "v_add_nc_u32_dpp v2, v0, v1 row_xmask:3", [(17, 18 + 68)]);
}

#[test]
fn an_inactive_source_is_read_only_on_request() {
    let code = "s_mov_b32 exec_lo, 1 / v_mov_b32_dpp v2, v0 row_shl:1";
    moves("gfx1100", code, [(0, 99)]);
    moves("gfx1100", &format!("{code} fi:1"), [(0, 1)]);
    moves("gfx1100", "s_mov_b32 exec_lo, 1 / ds_bpermute_b32 v2, v1, v0 offset:4", [(0, 0)]);
}

#[test]
fn permutes_move_between_rows() {
    moves("gfx1100", "v_permlanex16_b32 v2, v0, 0x76543210, 0x89abcdef", [(1, 17), (24, 15)]);
    moves("gfx1100", "v_permlane16_b32 v2, v0, 3, 0", [(16, 19), (17, 16)]);
    moves("gfx950", "v_mov_b32 v3, v0 / v_permlane32_swap_b32 v2, v3", [(1, 99), (33, 1)]);
    moves("gfx950", "v_mov_b32 v3, v0 / v_permlane16_swap_b32 v3, v2", [(33, 49), (49, 99)]);
}

#[test]
fn workgroup_memory_hardware_permutes_too() {
    moves("gfx942", "ds_bpermute_b32 v2, v1, v0 offset:8", [(0, 2), (63, 1)]);
    moves("gfx942", "ds_permute_b32 v2, v1, v0 offset:8", [(2, 0), (1, 63)]);
    moves("gfx942", "ds_swizzle_b32 v2, v0 offset:swizzle(SWAP,16)", [(1, 17), (49, 33)]);
    moves("gfx942", "ds_swizzle_b32 v2, v0 offset:swizzle(BROADCAST,8,3)", [(41, 43)]);
    moves("gfx942", r#"ds_swizzle_b32 v2, v0 offset:swizzle(BITMASK_PERM,"01pip")"#, [(21, 15)]);
    moves("gfx942", "ds_swizzle_b32 v2, v0 offset:32795", [(4, 7)]);
}

#[test]
fn single_lanes_go_to_and_from_scalars() {
    moves("gfx942", "v_readlane_b32 s20, v0, 40 / v_writelane_b32 v2, s20, 3", [(3, 40), (4, 99)]);
    moves(
        "gfx942",
        "s_mov_b64 exec, 12 / v_readfirstlane_b32 s20, v0 / v_mov_b32 v2, s20",
        [(3, 2)],
    );
}
