//! Atomics: their values, what they race with, and where their order matters.

use ukembed_emulate::FaultKind::{self, MissingWait, OutOfBounds, Race, UninitializedRead};
use ukembed_emulate::Stop;

use crate::program::{Program, by_wave, kinds, on, output};

/// `v3` is 0, which is an address that holds 40 in workgroup memory.
const START: &str =
    "v_mov_b32 v3, 0 / v_mov_b32 v4, 40 / ds_write_b32 v3, v4 / s_waitcnt 0 / s_barrier";
const READ_BACK: &str = "s_waitcnt 0 / s_barrier / ds_read_b32 v2, v3";

fn two_waves(processor: &'static str, code: &str) -> Program {
    on(processor, &format!("{START} / {code}")).waves(2)
}

#[test]
fn each_operation_takes_in_every_lane_of_every_wave() {
    for (mnemonic, expected) in [
        ("ds_add_u32", 40 + (0..128).sum::<u32>()),
        ("ds_sub_u32", 40_u32.wrapping_sub((0..128).sum())),
        ("ds_max_i32", 127),
        ("ds_min_u32", 0),
        ("ds_and_b32", 0),
        ("ds_or_b32", 127),
        ("ds_xor_b32", 40),
    ] {
        let program = two_waves("gfx942", &format!("{mnemonic} v3, v0 / {READ_BACK}"));
        assert_eq!(program.result(), [expected; 128], "{mnemonic}");
    }
}

#[test]
fn each_family_has_its_own_spelling_in_global_memory() {
    let one = 1.0_f32.to_bits();
    for (processor, mnemonic, operand, expected) in [
        ("gfx908", "global_atomic_add", 3, 3 * 128),
        ("gfx90a", "global_atomic_smax", 7, 7),
        ("gfx942", "global_atomic_add_f32", one, 128.0_f32.to_bits()),
        ("gfx950", "global_atomic_pk_add_f16", 0x4000_3c00, 0x5c00_5800),
        ("gfx950", "global_atomic_pk_add_bf16", 0x4000_3f80, 0x4380_4300),
        ("gfx1100", "global_atomic_add_u32", 3, 3 * 64),
        ("gfx1201", "global_atomic_max_num_f32", one, one),
        ("gfx1250", "global_atomic_add_f32", one, 64.0_f32.to_bits()),
    ] {
        let code = format!("v_mov_b32 v4, {operand} / {mnemonic} v3, v4, s[10:11]");
        let outcome = two_waves(processor, &code).run();
        assert!(outcome.faults.is_empty() && outcome.stop.is_none(), "{mnemonic}: {outcome:?}");
        assert_eq!(output(&outcome)[0], expected, "{mnemonic}");
    }
}

#[test]
fn a_thread_gets_the_old_value_of_its_own_address() {
    let own = "ds_write_b32 v1, v0 / v_mov_b32 v4, 5 / v_mov_b32 v5, 9";
    let threads = |value: fn(u32) -> u32, count| Vec::from_iter((0..count).map(value));
    let old = on("gfx942", &format!("{own} / ds_add_rtn_u32 v2, v1, v4"));
    assert_eq!(old.result(), threads(|thread| thread, 64));
    // The families differ in which operand is compared.
    for (processor, exchange, count) in [
        ("gfx942", "ds_cmpst_rtn_b32 v6, v1, v4, v5", 64),
        ("gfx1100", "ds_cmpstore_rtn_b32 v6, v1, v5, v4", 32),
    ] {
        let program = on(processor, &format!("{own} / {exchange} / ds_read_b32 v2, v1"));
        assert_eq!(program.result(), threads(|thread| if thread == 5 { 9 } else { thread }, count));
    }
    let early = format!("{own} / ds_add_rtn_u32 v2, v1, v4 / v_mov_b32 v7, v2");
    assert_eq!(on("gfx942", &early).faults(), [MissingWait]);
}

#[track_caller]
fn faults(one: &str, other: &str) -> Vec<FaultKind> {
    let [forward, backward] =
        [by_wave(one, other), by_wave(other, one)].map(|it| two_waves("gfx942", &it).faults());
    assert_eq!(forward, backward, "{one} against {other}");
    forward
}

#[test]
fn they_race_with_plain_accesses_and_not_with_each_other() {
    let keep = "s_waitcnt 0 / global_store_dword v1, v2, s[10:11] offset:1024";
    for (atomic, read, write) in [
        ("ds_add_u32 v3, v0", "ds_read_b32 v2, v3", "ds_write_b32 v3, v4"),
        (
            "global_atomic_add v3, v0, s[10:11]",
            "global_load_dword v2, v3, s[10:11]",
            "global_store_dword v3, v4, s[10:11]",
        ),
    ] {
        assert_eq!(faults(atomic, atomic), []);
        assert_eq!(faults(atomic, &format!("{read} / {keep}")), [Race]);
        assert_eq!(faults(atomic, &format!("{atomic} / {read} / {keep}")), [Race]);
        assert_eq!(faults(atomic, write), [Race]);
    }
    let unfinished = "ds_add_u32 v3, v0 / s_barrier / ds_read_b32 v2, v3";
    assert_eq!(two_waves("gfx942", unfinished).faults(), [MissingWait]);
}

#[test]
fn workgroups_add_to_what_the_others_left() {
    let add = "v_mov_b32 v3, 0 / v_mov_b32 v4, 1 / global_atomic_add v3, v4, s[10:11]";
    let outcome = on("gfx942", add).workgroups(3).run();
    assert!(outcome.faults.is_empty() && outcome.has_shared_results);
    assert!(outcome.workgroups.iter().all(|it| it.written[0].bytes == (3 * 64_u32).to_le_bytes()));
    let after_clearing = format!("v_mov_b32 v5, 0 / global_store_dword v5, v5, s[10:11] / {add}");
    assert_eq!(on("gfx942", &after_clearing).workgroups(2).faults(), [Race]);
}

#[test]
fn their_addresses_are_checked() {
    assert_eq!(on("gfx942", "ds_add_u32 v1, v0").faults(), [UninitializedRead]);
    assert_eq!(on("gfx942", "ds_add_u32 v1, v0 offset:4096").faults(), [OutOfBounds]);
    assert_eq!(
        on("gfx942", "global_atomic_add v1, v0, s[10:11] offset:4000").faults(),
        [OutOfBounds]
    );
}

#[test]
fn a_run_whose_order_matters_is_no_pass_and_no_fault() {
    let spin = ".Lagain: / ds_or_rtn_b32 v2, v3, v3 / s_waitcnt 0 / v_cmp_eq_u32 vcc, 40, v2 / s_cbranch_vccnz .Lagain";
    for code in [
        "ds_add_rtn_u32 v2, v3, v0".into(),
        "ds_wrxchg_rtn_b32 v2, v3, v0".into(),
        by_wave("ds_add_u32 v3, v0", "ds_max_u32 v3, v0"),
        by_wave(spin, "ds_add_u32 v3, v4"),
    ] {
        let outcome = two_waves("gfx942", &code).run();
        assert!(
            matches!(&outcome.stop, Some(Stop::Unmodelled(what)) if what.0.contains("each order")),
            "{code}"
        );
        assert_eq!(kinds(&outcome), [], "{code}");
    }
}

/// One turn of a loop that puts `change` of `v6` at the address `v3`, after the load of that.
fn attempt(label: &str, change: &str) -> String {
    format!(
        "ds_read_b32 v6, v3 / s_mov_b64 s[20:21], exec / {label}: / s_waitcnt 0 / {change}
        ds_cmpst_rtn_b32 v8, v3, v6, v7 / s_waitcnt 0 / v_cmp_eq_u32 vcc, v8, v6 / v_mov_b32 v6, v8"
    )
}

fn retried(label: &str, change: &str) -> String {
    let retry = format!("s_andn2_b64 exec, exec, vcc / s_cbranch_execnz {label}");
    format!("{} / {retry} / s_mov_b64 exec, s[20:21]", attempt(label, change))
}

const ADD_ONE: &str = "v_add_u32 v7, 1, v6";

#[test]
fn a_loop_of_exchanges_is_a_sum() {
    let sum = retried(".Lsum", ADD_ONE);
    assert_eq!(two_waves("gfx942", &format!("{sum} / {READ_BACK}")).result(), [40 + 128; 128]);
    let reusing = format!("{sum} / v_mov_b32 v8, 7 / v_mov_b32 v2, v8");
    assert_eq!(two_waves("gfx942", &reusing).result(), [7; 128]);
    let mixed = by_wave(&sum, "ds_add_u32 v3, v4");
    let total = 40 + 64 + 64 * 40;
    assert_eq!(two_waves("gfx942", &format!("{mixed} / {READ_BACK}")).result(), [total; 128]);
}

#[test]
fn a_loop_of_exchanges_whose_order_matters_is_no_pass() {
    let sum = retried(".Lsum", ADD_ONE);
    for code in [
        attempt(".Lonce", ADD_ONE),
        format!("{sum} / v_mov_b32 v2, v8"),
        format!("{sum} / v_mov_b32 v2, v7"),
        by_wave(&sum, &retried(".Lmax", "v_max_u32 v7, v0, v6")),
        retried(".Lother", "v_mad_u32_u24 v7, v6, 3, v0"),
        retried(".Ltwice", "v_add_u32 v7, v6, v6 / v_add_u32 v7, v7, v0"),
        retried(".Lhalf", "v_add_u32 v7, 1, v6 / v_bfi_b32 v7, 15, v7, v6"),
    ] {
        let outcome = two_waves("gfx942", &code).run();
        assert!(matches!(outcome.stop, Some(Stop::Unmodelled(_))), "{code}");
    }
}

#[test]
fn an_old_value_that_no_other_thread_can_change_hides_no_race() {
    let own = "ds_write_b32 v1, v0 offset:4 / ds_add_rtn_u32 v5, v1, v4 offset:4 / s_waitcnt 0";
    let racing = by_wave("ds_write_b32 v3, v5", "ds_read_b32 v2, v3");
    assert_eq!(two_waves("gfx942", &format!("{own} / {racing}")).faults(), [Race]);
}

#[test]
fn a_load_that_only_feeds_a_store_is_not_taken_for_that_of_a_loop() {
    let forwarded = "ds_read_b32 v6, v3 / s_waitcnt 0 / ds_write_b32 v1, v6 offset:4";
    let own_loop = retried(".Lown", ADD_ONE)
        .replace("ds_read_b32 v6, v3", forwarded)
        .replace("v8, v3, v6, v7", "v8, v1, v6, v7 offset:4");
    assert_eq!(
        two_waves("gfx942", &format!("{own_loop} / ds_read_b32 v2, v3")).result(),
        [40; 128]
    );
}
