//! A load's register, used before and after the wait that covers it.

use ukembed_emulate::FaultKind::MissingWait;
use ukembed_emulate::{Action, Place};

use crate::program::{FAMILIES, on};

const LOAD: &str = "global_load_dword v2, v1, s[8:9]";
const OTHER_LOAD: &str = "global_load_dword v3, v1, s[8:9]";
const STORE: &str = "global_store_dword v1, v0, s[10:11]";
const READ: &str = "ds_write_b32 v1, v0 / ds_read_b32 v2, v1";
const USE: &str = "v_mov_b32 v4, v2";

/// The code has `WAIT` where one of the two is put.
#[track_caller]
fn needs(processor: &'static str, code: &str, enough: &str, too_little: &str) {
    assert_eq!(on(processor, &code.replace("WAIT", enough)).faults(), [], "{enough}");
    assert_eq!(
        on(processor, &code.replace("WAIT", too_little)).faults(),
        [MissingWait],
        "{too_little}"
    );
}

#[test]
fn a_fault_names_the_use_and_the_load() {
    let outcome = on("gfx942", &format!("{LOAD} / {USE}")).run();
    let [fault] = &outcome.faults[..] else { panic!("{outcome:?}") };
    assert_eq!(fault.message, "uses a register that is still being loaded, with no wait between");
    assert_eq!(fault.at.place, Place(4));
    assert_eq!(fault.earlier.map(|it| (it.place, it.action)), Some((Place(3), Action::Read)));
}

#[test]
fn loads_finish_in_order() {
    let code = format!("{LOAD} / {OTHER_LOAD} / WAIT / {USE}");
    for processor in &FAMILIES[..5] {
        needs(processor, &code, "s_waitcnt vmcnt(1)", "s_waitcnt vmcnt(2) lgkmcnt(0)");
    }
    needs("gfx1201", &code, "s_wait_loadcnt 0x1", "s_wait_loadcnt 0x2");
    needs("gfx1201", &code, "s_wait_loadcnt_dscnt 0x102", "s_wait_loadcnt_dscnt 0x201");
    needs("gfx942", &code, "s_waitcnt 0xf71", "s_waitcnt 0x4071");
    needs("gfx1100", &code, "s_waitcnt 0x7f7", "s_waitcnt 0x807");
}

#[test]
fn stores_share_the_counter_of_loads_only_on_cdna() {
    let code = format!("{LOAD} / {STORE} / WAIT / {USE}");
    needs("gfx942", &code, "s_waitcnt vmcnt(1)", "s_waitcnt vmcnt(2)");
    needs("gfx1100", &code, "s_waitcnt vmcnt(0)", "s_waitcnt vmcnt(1) / s_waitcnt_vscnt null, 0x0");
    needs("gfx1201", &code, "s_wait_loadcnt 0x0", "s_wait_loadcnt 0x1 / s_wait_storecnt 0x0");
}

#[test]
fn a_cache_invalidation_counts_as_a_load() {
    let code = format!("{LOAD} / global_inv scope:SCOPE_SE / WAIT / {USE}");
    needs("gfx1201", &code, "s_wait_loadcnt 0x1", "s_wait_loadcnt 0x2");
}

#[test]
fn scalar_loads_finish_in_any_order() {
    let scalar = "s_load_dword s20, s[8:9], 0x0";
    let code = format!("{scalar} / s_load_dword s21, s[8:9], 0x4 / WAIT / s_mov_b32 s22, s20");
    needs("gfx942", &code, "s_waitcnt lgkmcnt(0)", "s_waitcnt lgkmcnt(1)");
    needs("gfx1201", &code, "s_wait_kmcnt 0x0", "s_wait_kmcnt 0x1 / s_wait_dscnt 0x0");
    let code = format!("{READ} / {scalar} / WAIT / {USE}");
    needs("gfx942", &code, "s_waitcnt lgkmcnt(0)", "s_waitcnt lgkmcnt(1)");
    needs("gfx1201", &code, "s_wait_storecnt_dscnt 0x100", "s_wait_kmcnt 0x0");
    needs("gfx942", &format!("{scalar} / WAIT / {scalar}"), "s_waitcnt lgkmcnt(0)", "s_nop 0");
}

#[test]
fn a_full_counter_stands_for_a_wait() {
    let write = "ds_write_b32 v1, v0\n";
    let (after_read, after_load) =
        (format!("{READ} / WAIT / {USE}"), format!("{LOAD} / WAIT / {USE}"));
    needs("gfx942", &after_read, &write.repeat(15), &write.repeat(14));
    needs("gfx1100", &after_read, &write.repeat(63), &write.repeat(62));
    let store = format!("{STORE}\n");
    needs("gfx942", &after_load, &store.repeat(63), &store.repeat(62));
}

#[test]
fn only_a_load_that_is_sure_to_come_later_may_overwrite() {
    assert_eq!(on("gfx942", &format!("{LOAD} / {LOAD}")).faults(), []);
    assert_eq!(on("gfx1201", &format!("{LOAD} / {LOAD}")).faults(), [MissingWait]);
    for later in ["v_mov_b32 v2, 0", READ] {
        needs("gfx942", &format!("{LOAD} / WAIT / {later}"), "s_waitcnt vmcnt(0)", "s_nop 0");
    }
}

#[test]
fn the_other_half_and_the_other_lanes_are_free() {
    let code = "global_load_d16_hi_b16 v2, v1, s[8:9] / WAIT";
    needs("gfx1201", code, "v_mov_b16 v3.l, v2.l / v_mov_b16 v2.l, 0", "v_mov_b16 v3.l, v2.h");
    let code = format!("s_mov_b64 exec, 0xff / {LOAD} / WAIT / v_mov_b32 v2, 0");
    needs("gfx942", &code, "s_not_b64 exec, exec", "s_mov_b64 exec, 0x180");
}

#[test]
fn a_permute_through_workgroup_memory_is_waited_for() {
    let code = format!("ds_bpermute_b32 v2, v1, v0 / WAIT / {USE}");
    needs("gfx942", &code, "s_waitcnt lgkmcnt(0)", "s_waitcnt vmcnt(0)");
}

#[test]
fn a_flat_load_keeps_its_place_on_both_counters_only_on_rdna() {
    let flat = "v_mov_b32 v6, s8 / v_mov_b32 v7, s9 / flat_load_dword v3, v[6:7]";
    let code = format!("{READ} / {flat} / WAIT / {USE}");
    needs("gfx1100", &code, "s_waitcnt lgkmcnt(1)", "s_waitcnt lgkmcnt(2)");
    needs("gfx942", &code, "s_waitcnt lgkmcnt(0)", "s_waitcnt lgkmcnt(1)");
}

#[test]
fn a_wave_waits_for_its_own_load_into_workgroup_memory() {
    let code = "s_mov_b32 m0, 0 / global_load_lds_dword v1, s[8:9] / WAIT / ds_read_b32 v2, v1";
    needs("gfx942", code, "s_waitcnt vmcnt(0)", "s_waitcnt lgkmcnt(0)");
}
