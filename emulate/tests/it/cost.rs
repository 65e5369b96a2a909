//! Bank conflicts and cache lines. `cli/tests/it/occupancy.rs` holds occupancy against LLVM's.

use crate::program::*;
use ukembed_emulate::cost::{Loaded, Phases, Traffic};
use ukembed_emulate::{Invocation, Kernel};

fn traffic(program: &Program) -> Traffic {
    let assembly = program.assembly().replace("fixed_size 2048", "fixed_size 65536");
    let (outcome, traffic) = Kernel::read(&assembly, "test").unwrap().run_recording(&Invocation {
        grid: [1; 3],
        workgroups: &[[0; 3]],
        buffers: &[&vec![0; 1 << 16], &vec![0; BUFFER_BYTES]],
        constants: &[],
        limits: ukembed_emulate::Limits { steps: 2000, multiplications: u64::MAX },
        should_stop: &|| false,
    });
    assert_eq!(outcome.stop, None, "{}", program.code);
    traffic
}

/// `None` if any read has no rule.
fn phases(program: &Program) -> Option<Phases> {
    let (traffic, mut total) = (traffic(program), Phases::default());
    for ((_, read), times) in &traffic.reads {
        total += traffic.banks?.phases(read)? * *times;
    }
    Some(total)
}

fn read_of(bytes: u32) -> String {
    format!("ds_read_b{} v[4:{}], v3 / s_waitcnt lgkmcnt(0)", 8 * bytes, 3 + bytes / 4)
}

fn strided(processor: &'static str, stride: u32, reads: &str) -> Program {
    on(processor, &format!("v_mul_u32_u24 v3, {stride}, v0 / {reads}"))
}

/// The figures are rocprof's, for 64 reads by one wave, from `docs/empirical-lds/cdna3info.md` of
/// nod-ai/amd-shark-ai. The stride starts at the width and doubles.
#[test]
fn the_counts_measured_on_an_mi300x_come_out_exactly() {
    let measured: [(u32, &[u64]); 3] = [
        (4, &[0, 128, 384, 896, 1920, 3968, 3968, 3968]),
        (8, &[0, 256, 768, 1792, 3840, 3840, 3840]),
        (16, &[0, 512, 1536, 3584, 3584, 3584]),
    ];
    for (bytes, counts) in measured {
        let reads = vec![read_of(bytes); 64].join(" / ");
        for (doublings, count) in counts.iter().enumerate() {
            let found = phases(&strided("gfx942", bytes << doublings, &reads));
            let wanted = Phases { least: 64 * u64::from(bytes) / 2, extra: *count };
            assert_eq!(found, Some(wanted), "{bytes} bytes, {doublings} doublings");
        }
    }
}

/// The lanes that conflict with `lane` when just the two read other words of one bank.
fn phase_of(processor: &'static str, bytes: u32, lane: usize) -> Vec<usize> {
    let conflicts = |other: &usize| {
        let mask = 1_u64 << lane | 1 << other;
        let (low, high) = (mask as u32, mask >> 32);
        let code =
            format!("s_mov_b32 exec_lo, {low} / s_mov_b32 exec_hi, {high} / {}", read_of(bytes));
        *other == lane || phases(&strided(processor, 256, &code)).unwrap().extra == 1
    };
    (0..on(processor, "").lanes).filter(conflicts).collect()
}

#[test]
fn lanes_conflict_only_within_the_published_phases() {
    let lanes =
        |ranges: &[(usize, usize)]| Vec::from_iter(ranges.iter().flat_map(|it| it.0..=it.1));
    let crossed =
        [[(0, 3), (20, 23)], [(4, 7), (16, 19)], [(8, 11), (28, 31)], [(12, 15), (24, 27)]];
    let mut published = vec![
        ("gfx942", 4, lanes(&[(32, 63)])),
        ("gfx942", 8, lanes(&[(16, 31)])),
        ("gfx942", 16, lanes(&[(40, 43), (60, 63)])),
        ("gfx950", 4, lanes(&[(0, 63)])),
        ("gfx950", 8, lanes(&[(32, 63)])),
        ("gfx950", 16, lanes(&[(0, 3), (12, 15), (20, 27)])),
        ("gfx950", 16, lanes(&[(36, 43), (48, 51), (60, 63)])),
        ("gfx1100", 4, lanes(&[(0, 31)])),
        ("gfx1100", 8, lanes(&[(16, 31)])),
        ("gfx1201", 4, lanes(&[(0, 31)])),
        ("gfx1201", 8, lanes(&[(0, 15)])),
        ("gfx1201", 16, lanes(&[(8, 15)])),
    ];
    for phase in crossed {
        published.extend(["gfx942", "gfx1100"].map(|processor| (processor, 16, lanes(&phase))));
    }
    for (processor, bytes, phase) in published {
        assert_eq!(phase_of(processor, bytes, phase[0]), phase, "{processor}, {bytes} bytes");
    }
}

#[test]
fn gfx950_has_64_banks_and_equal_addresses_do_not_conflict() {
    let extra = |stride| phases(&strided("gfx950", stride, &read_of(4))).unwrap().extra;
    assert_eq!([0, 4, 8, 128, 256].map(extra), [0, 0, 1, 31, 63]);
}

#[test]
fn a_paired_read_is_two_reads() {
    let pair = strided("gfx942", 16, "ds_read2_b64 v[4:7], v3 offset1:1");
    assert_eq!(phases(&pair), Some(Phases { least: 8, extra: 8 }));
}

#[test]
fn what_was_not_measured_is_not_counted() {
    for program in [
        strided("gfx90a", 4, &read_of(4)),
        strided("gfx1150", 4, &read_of(4)),
        Program { lanes: 64, ..strided("gfx1100", 4, &read_of(4)) },
        strided("gfx942", 4, "ds_read_u16 v4, v3"),
        strided("gfx942", 16, &read_of(12)),
        strided("gfx942", 8, &read_of(16)),
        strided("gfx950", 8, "ds_read_b64_tr_b16 v[4:5], v3"),
    ] {
        assert_eq!(phases(&program), None, "{} on {}", program.code, program.processor);
    }
}

#[test]
fn a_load_is_held_against_the_lines_that_it_touches() {
    let loaded = |processor, stride, code: &str| {
        let loads = Vec::from_iter(traffic(&strided(processor, stride, code)).loads.into_values());
        let [Loaded { bytes, bytes_of_lines }] = loads[..] else { panic!("{loads:?}") };
        (bytes, bytes_of_lines)
    };
    let load = "global_load_dwordx4 v[4:7], v3, s[8:9]";
    assert_eq!(loaded("gfx942", 16, load), (1024, 1024));
    assert_eq!(loaded("gfx942", 16, &format!("{load} offset:16")), (1024, 1152));
    assert_eq!(loaded("gfx942", 512, load), (1024, 8192));
    assert_eq!(loaded("gfx942", 0, load), (16, 128));
    assert_eq!(loaded("gfx90a", 512, load), (1024, 4096));
    assert_eq!(loaded("gfx1201", 512, load), (512, 0));
    // What the resource's range check cuts off is not loaded.
    let guarded = resource(8, 128, 0) + " / buffer_load_dwordx4 v[4:7], v3, s[12:15], 0 offen";
    assert_eq!(loaded("gfx942", 16, &guarded), (128, 128));
}
