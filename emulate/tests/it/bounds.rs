//! Accesses outside memory, outside a resource's range, and to what was never written.

use ukembed_emulate::FaultKind::{
    DisputedGuard, GuardedOutOfBounds, OutOfBounds, UninitializedRead,
};
use ukembed_emulate::Location;

use crate::program::{FAMILIES, kinds, on, output, resource};

const USE: &str = "s_waitcnt 0 / global_store_dword v1, v2, s[10:11]";
/// RDNA's choice of a check by bytes. CDNA has nothing in those bits.
const RAW: u32 = 0x3000_0000;

#[test]
fn an_address_outside_every_buffer_is_put_down_to_the_nearest() {
    for (access, index, offset) in [
        ("global_load_dword v2, v1, s[8:9] offset:3844", 0, 4096),
        ("global_load_dword v2, v1, s[10:11] offset:-4", 1, -4),
        ("global_store_dword v1, v0, s[10:11] offset:3841", 1, 4096),
        ("s_load_dword s20, s[8:9], 0x1000", 0, 4096),
    ] {
        let outcome = on("gfx942", access).run();
        assert_eq!(kinds(&outcome), [OutOfBounds], "{access}");
        assert_eq!(outcome.faults[0].location, Some(Location::Buffer { index, offset }));
    }
    assert_eq!(on("gfx942", "global_load_dword v2, v1, s[8:9] offset:3840").faults(), []);
}

#[test]
fn scalar_loads_may_be_widened() {
    let code = "s_load_dwordx16 s[16:31], s[0:1], 0x0 / s_load_dwordx4 s[32:35], s[8:9], 0xffc";
    assert_eq!(on("gfx942", code).faults(), []);
}

#[test]
fn workgroup_memory_and_scratch_have_the_size_that_the_kernel_asks_for() {
    let faults = |code: &str| on("gfx942", code).faults();
    assert_eq!(faults("ds_write_b32 v1, v0 offset:1792"), []);
    assert_eq!(faults("ds_write_b32 v1, v0 offset:1796"), [OutOfBounds]);
    assert_eq!(faults(&format!("ds_read_b32 v2, v1 offset:2048 / {USE}")), [OutOfBounds]);
    assert_eq!(faults("scratch_store_dword off, v0, off offset:12"), []);
    assert_eq!(faults("scratch_store_dword off, v0, off offset:16"), [OutOfBounds]);
}

#[test]
fn what_was_never_written_may_be_read_but_not_used() {
    let read = "ds_write_b16 v1, v0 / ds_read2st64_b32 v[4:5], v1 offset1:1 / s_waitcnt lgkmcnt(0)";
    let faults = |code: &str| on("gfx942", &format!("{read} / {code} / {USE}")).faults();
    assert_eq!(faults("v_and_b32 v2, 0xffff, v4"), []);
    assert_eq!(faults("v_lshrrev_b32 v2, 16, v4"), [UninitializedRead]);
    assert_eq!(faults("v_add_u32 v2, 1, v5"), [UninitializedRead]);
    assert_eq!(faults("v_add_u32 v2, 1, v5 / v_mov_b32 v2, 0"), []);
    assert_eq!(faults("v_readfirstlane_b32 s20, v5 / v_mov_b32 v2, s20"), [UninitializedRead]);
}

#[test]
fn a_resource_checks_each_dword() {
    for processor in FAMILIES {
        let load = "v_mov_b32 v3, 8 / buffer_load_dwordx2 v[4:5], v3, s[12:15], 0 offen offset:4";
        let start = format!("{} / {load} / s_waitcnt 0", resource(8, 18, RAW));
        assert_eq!(on(processor, &format!("{start} / v_mov_b32 v2, v4")).result()[0], 3);
        let outcome = on(processor, &format!("{start} / v_add_u32 v2, 1, v5 / {USE}")).run();
        assert_eq!((kinds(&outcome), output(&outcome)[0]), (vec![GuardedOutOfBounds], 1));
    }
}

#[test]
fn the_scalar_offset_counts_and_on_cdna_that_is_disputed() {
    for processor in FAMILIES {
        let kind = if processor.starts_with("gfx9") { DisputedGuard } else { GuardedOutOfBounds };
        let load = "buffer_load_dwordx2 v[4:5], off, s[12:15], 16 offset:12";
        let start = format!("{} / {load} / s_waitcnt 0", resource(8, 32, RAW));
        assert_eq!(on(processor, &format!("{start} / v_mov_b32 v2, v4")).result()[0], 7);
        let outcome = on(processor, &format!("{start} / v_add_u32 v2, 1, v5 / {USE}")).run();
        assert_eq!((kinds(&outcome), output(&outcome)[0]), (vec![kind], 1));

        let store = "s_mov_b64 exec, 7 / buffer_store_dword v1, v1, s[12:15], 4 offen";
        let outcome = on(processor, &format!("{} / {store}", resource(10, 12, RAW))).run();
        assert_eq!((kinds(&outcome), &output(&outcome)[..4]), (vec![kind], &[0, 0, 4, 0][..]));
    }
}

#[test]
fn on_cdna_only_the_vector_offset_can_mask_a_lane_off() {
    let faults = |processor, access: &str| {
        let start = format!("{} / s_brev_b32 s20, 1 / v_bfrev_b32 v3, 1", resource(8, 4096, RAW));
        on(processor, &format!("{start} / s_mov_b32 m0, 0 / {access}")).faults()
    };
    for by_scalar in [
        "buffer_load_dword v2, v1, s[12:15], s20 offen",
        "buffer_store_dword v0, v1, s[12:15], s20 offen",
        "buffer_load_dword v1, s[12:15], s20 offen lds",
    ] {
        assert_eq!(faults("gfx950", by_scalar), [DisputedGuard], "{by_scalar}");
        assert_eq!(faults("gfx1100", by_scalar), [], "{by_scalar}");
    }
    assert_eq!(
        faults("gfx950", &format!("buffer_load_dword v2, v3, s[12:15], 16 offen / {USE}")),
        []
    );
}

#[test]
fn a_store_past_a_resource_is_dropped() {
    let code = format!("{} / buffer_store_dword v0, v1, s[12:15], 0 offen", resource(10, 12, 0));
    let outcome = on("gfx942", &code).run();
    assert_eq!(kinds(&outcome), [GuardedOutOfBounds]);
    assert_eq!(output(&outcome)[..5], [0, 1, 2, 0, 0]);
}

#[test]
fn a_guard_that_is_plainly_meant_is_no_fault() {
    let faults = |code: &str| on("gfx942", &format!("{} / {code}", resource(8, 4096, 0))).faults();
    let mask = "v_cmp_gt_u32 vcc, 4, v0";
    let steer = format!("{mask} / v_bfrev_b32 v3, 1 / v_cndmask_b32 v3, v3, v1, vcc");
    assert_eq!(
        faults(&format!("{steer} / buffer_load_dword v2, v3, s[12:15], 0 offen / {USE}")),
        []
    );
    assert_eq!(faults(&format!("{steer} / buffer_store_dword v0, v3, s[12:15], 0 offen")), []);
    let tail = "buffer_load_dword v2, v1, s[12:15], 0 offen offset:4080 / s_waitcnt vmcnt(0)";
    assert_eq!(faults(&format!("{tail} / {mask} / v_cndmask_b32 v2, 0, v2, vcc / {USE}")), []);
    assert_eq!(faults(&format!("{tail} / {USE}")), [GuardedOutOfBounds]);
    let fetch =
        "s_mov_b32 m0, 0 / v_add_u32 v3, 4080, v1 / buffer_load_dword v3, s[12:15], 0 offen lds";
    assert_eq!(faults(fetch), []);
    assert_eq!(faults(&format!("s_mov_b32 s14, 4084 / {fetch}")), [GuardedOutOfBounds]);
}

#[test]
fn rdna_can_turn_the_guard_off() {
    let load = |offset| format!("buffer_load_b32 v2, v1, s[12:15], 0 offen offset:{offset}");
    let unguarded = resource(8, 4, 0x2000_0000);
    assert_eq!(on("gfx1100", &format!("{unguarded} / {}", load(0))).result()[31], 31);
    assert_eq!(on("gfx1100", &format!("{unguarded} / {}", load(4092))).faults(), [OutOfBounds]);
}

#[test]
fn a_stride_counts_only_with_an_index() {
    let strided = format!("{} / s_or_b32 s13, s13, 0x40080000", resource(8, 64, 0));
    let by_index = format!("{strided} / buffer_load_dword v2, v0, s[12:15], 0 idxen offset:4");
    assert_eq!(on("gfx942", &by_index).result()[63], 127);
    assert_eq!(on("gfx942", &by_index.replace("0 idxen", "64 idxen")).result()[63], 143);
    let by_offset = format!("{strided} / buffer_load_dword v2, v1, s[12:15], 0 offen / {USE}");
    let outcome = on("gfx942", &by_offset).run();
    assert_eq!(output(&outcome)[14..18], [14, 15, 0, 0]);
}

#[test]
fn a_carry_that_is_dropped_from_an_address_leads_out_of_bounds() {
    let load = "global_load_dword v2, v1, s[8:9]";
    let with = |add: &str| on("gfx942", &format!("{add} / {load}")).faults();
    assert_eq!(with("s_add_u32 s8, s8, 128 / s_addc_u32 s9, s9, 0"), []);
    assert_eq!(with("s_add_u32 s8, s8, 128"), [OutOfBounds]);
}
