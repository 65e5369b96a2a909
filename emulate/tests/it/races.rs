//! Two waves, or two workgroups, at the same bytes.

use ukembed_emulate::FaultKind::{self, MissingWait, Race};
use ukembed_emulate::{Action, Location};

use crate::program::{by_wave, on};

const WRITE: &str = "ds_write_b32 v3, v0";
const READ: &str = "ds_read_b32 v2, v3";
const WAIT: &str = "s_waitcnt vmcnt(0) lgkmcnt(0)";
const USE: &str = "s_waitcnt vmcnt(0) lgkmcnt(0) / global_store_dword v1, v2, s[10:11] offset:1024";
/// `v3` is the same address in both waves, and all workgroup memory there has been written.
const START: &str = "v_and_b32 v3, 124, v1 / v_mov_b32 v4, 7 / v_mov_b32 v5, 8
    ds_write_b32 v1, v1 / s_waitcnt lgkmcnt(0) / s_barrier";

/// The faults must not depend on which of the two waves is run first.
#[track_caller]
fn faults_on(processor: &'static str, one: &str, other: &str) -> Vec<FaultKind> {
    let [forward, backward] = [by_wave(one, other), by_wave(other, one)]
        .map(|code| on(processor, &format!("{START} / {code}")).waves(2).faults());
    assert_eq!(forward, backward, "{one} against {other}");
    forward
}

#[track_caller]
fn faults(one: &str, other: &str) -> Vec<FaultKind> {
    faults_on("gfx942", one, other)
}

#[test]
fn a_race_names_both_accesses_and_the_byte() {
    let code = by_wave("ds_write_b32 v1, v0", "v_mov_b32 v3, 12 / ds_read_b32 v2, v3");
    let program = on("gfx942", &code).waves(2);
    let (kernel, outcome) = (program.kernel(), program.run());
    let [fault] = &outcome.faults[..] else { panic!("{outcome:?}") };
    assert_eq!(
        fault.message,
        "reads workgroup memory that another wave wrote, with no barrier between"
    );
    let accesses = [fault.at, fault.earlier.unwrap()]
        .map(|it| (it.wave, it.action, kernel.instructions()[it.place.0].as_str()));
    assert_eq!(accesses, [(1, Action::Read, READ), (0, Action::Write, "ds_write_b32 v1, v0")]);
    assert_eq!(fault.location, Some(Location::Workgroup { offset: 12 }));
}

#[test]
fn a_write_races_with_any_other_access() {
    assert_eq!(faults(READ, READ), []);
    assert_eq!(faults(WRITE, READ), [Race]);
    assert_eq!(faults(WRITE, WRITE), [Race]);
    assert_eq!(faults(&format!("{WRITE} / {READ}"), ""), []);
}

#[test]
fn a_race_is_not_also_a_read_of_nothing() {
    let (write, read) = (format!("{WRITE} offset:1024"), format!("{READ} offset:1024 / {USE}"));
    assert_eq!(faults(&write, &read), [Race]);
}

#[test]
fn writes_of_one_value_do_not_race() {
    let (seven, eight) = ("ds_write_b32 v3, v4", "ds_write_b32 v3, v5");
    assert_eq!(faults(seven, seven), []);
    assert_eq!(faults(&format!("{seven} / {READ}"), &format!("{seven} / {READ}")), []);
    assert_eq!(faults(&format!("{eight} / {seven}"), seven), [Race]);
    assert_eq!(faults(&format!("{READ} / {seven}"), seven), [Race]);
}

#[test]
fn neighbouring_bytes_do_not_race() {
    assert_eq!(faults("ds_write_b8 v3, v4", "ds_write_b8 v3, v5 offset:1"), []);
    assert_eq!(faults("ds_write_b16 v3, v4", "ds_read_u16 v2, v3 offset:2"), []);
    assert_eq!(faults("ds_write_b8 v3, v4 offset:3", READ), [Race]);
}

#[test]
fn a_write_must_be_finished_at_the_barrier() {
    let read = format!("s_barrier / {READ}");
    assert_eq!(faults(&format!("{WRITE} / {WAIT} / s_barrier"), &read), []);
    assert_eq!(faults(&format!("{WRITE} / s_barrier / {WAIT}"), &read), [MissingWait]);
    let late = format!("{WRITE} / s_barrier / {WAIT} / s_barrier");
    assert_eq!(faults(&late, &format!("s_barrier / {read}")), []);
}

#[test]
fn a_load_into_workgroup_memory_must_be_finished_at_the_barrier() {
    let fetches = "s_mov_b32 m0, 0 / global_load_lds_dword v1, s[8:9]
        s_movk_i32 m0, 0x400 / global_load_lds_dword v1, s[8:9]";
    let with_wait = |left| format!("{fetches} / s_waitcnt vmcnt({left}) lgkmcnt(0) / s_barrier");
    assert_eq!(faults(&with_wait(1), &format!("s_barrier / {READ}")), []);
    assert_eq!(faults(&with_wait(2), &format!("s_barrier / {READ}")), [MissingWait]);
}

#[test]
fn a_read_must_be_finished_at_the_barrier_if_its_value_is_used() {
    let write = format!("s_barrier / {WRITE}");
    assert_eq!(faults(&format!("{READ} / {WAIT} / s_barrier / {USE}"), &write), []);
    assert_eq!(faults(&format!("{READ} / s_barrier / {USE}"), &write), [MissingWait]);
    assert_eq!(
        faults(&format!("{READ} / s_barrier / {WAIT} / v_mov_b32 v2, 0 / {USE}"), &write),
        []
    );
}

#[test]
fn a_global_store_needs_a_wait_only_where_waves_have_two_caches() {
    let (store, load) =
        ("global_store_dword v3, v0, s[10:11]", "global_load_dword v2, v3, s[10:11]");
    let (unwaited, later) = (format!("{store} / s_barrier"), format!("s_barrier / {load}"));
    assert_eq!(faults(store, load), [Race]);
    assert_eq!(faults(&unwaited, &later), []);
    assert_eq!(faults_on("gfx1100", &unwaited, &later), [MissingWait]);
    let waited = format!("{store} / s_waitcnt_vscnt null, 0x0 / s_barrier");
    assert_eq!(faults_on("gfx1100", &waited, &later), []);
    let on_one_unit = on("gfx1100", &format!("{START} / {}", by_wave(&unwaited, &later)));
    assert_eq!(on_one_unit.waves(2).with("workgroup_processor_mode 0").faults(), []);
}

#[test]
fn workgroups_race_whatever_their_barriers() {
    let faults =
        |code: &str| on("gfx942", &format!("v_mov_b32 v3, s2 / {code}")).workgroups(3).faults();
    let own = "v_lshl_add_u32 v4, v3, 8, v1 / global_store_dword v4, v3, s[10:11]";
    assert_eq!(faults(&format!("global_load_dword v2, v1, s[8:9] / {own}")), []);
    assert_eq!(faults("global_store_dword v1, v0, s[10:11]"), []);
    assert_eq!(faults("s_barrier / global_store_dword v1, v3, s[10:11]"), [Race]);
    for offset in [0, 512] {
        assert_eq!(
            faults(&format!("global_load_dword v2, v1, s[10:11] offset:{offset} / {own}")),
            [Race]
        );
    }
}
