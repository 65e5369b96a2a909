//! Barriers pair up by arrival.

use ukembed_emulate::FaultKind::{BarrierMismatch, Race};
use ukembed_emulate::Stop;

use crate::program::{by_wave, kinds, on};

const SIGNAL: &str = "s_barrier_signal -1";
const WAIT: &str = "s_barrier_wait -1";

#[track_caller]
fn mismatch(processor: &'static str, code: &str) -> String {
    let mut outcome = on(processor, code).waves(2).run();
    assert_eq!((kinds(&outcome), outcome.stop), (vec![BarrierMismatch], Some(Stop::Fault)));
    assert!(outcome.workgroups.is_empty());
    outcome.faults.remove(0).message
}

#[test]
fn waves_can_meet_at_different_places() {
    assert_eq!(on("gfx942", &by_wave("s_barrier", "s_barrier")).waves(2).faults(), []);
}

#[test]
fn no_wave_may_end_while_another_waits() {
    for code in [by_wave("s_barrier", ""), by_wave("", "s_barrier")] {
        let message = mismatch("gfx942", &code);
        assert_eq!(message, "waits at a barrier that another wave ends without reaching");
    }
}

#[test]
fn each_wait_has_one_signal() {
    assert_eq!(on("gfx1201", &format!("{SIGNAL} / {WAIT}")).waves(2).faults(), []);
    assert!(mismatch("gfx1201", WAIT).contains("has not signalled"));
    assert!(mismatch("gfx1201", &format!("{SIGNAL} / {SIGNAL} / {WAIT}")).contains("twice"));
}

#[test]
fn only_what_comes_before_the_signal_is_ordered() {
    let write = "ds_store_b32 v1, v0 / s_wait_dscnt 0x0";
    let read = "v_xor_b32 v3, 128, v1 / ds_load_b32 v2, v3";
    let faults = |code: String| on("gfx1201", &code).waves(2).faults();
    assert_eq!(faults(format!("{write} / {SIGNAL} / {WAIT} / {read}")), []);
    assert_eq!(faults(format!("{SIGNAL} / {write} / {WAIT} / {read}")), [Race]);
    assert_eq!(faults(format!("{write} / {SIGNAL} / {read} / {WAIT}")), [Race]);
}
