//! Reading a kernel, and starting and stopping it.

use std::cell::Cell;

use ukembed_emulate::{Buffer, FaultKind, Invocation, Kernel, Place, SourceLine, Stop, Unmodelled};

use crate::program::{kinds, on, output};

fn unmodelled(what: &str) -> Unmodelled {
    Unmodelled(what.to_owned())
}

#[test]
fn what_is_not_modelled_is_named_once_it_is_reached() {
    for (code, what) in [
        ("v_cubeid_f32 v2, v0, v0, v0", "the instruction `v_cubeid_f32`"),
        ("ds_write_b32 v1, v0 gds", "the modifier `gds` of `ds_write_b32`"),
        ("v_mul_lo_u32 v2, v0, v0 clamp", "the modifier `clamp` of `v_mul_lo_u32`"),
        ("s_mov_b32 s20, src_vccz", "the operand `src_vccz` of `s_mov_b32`"),
        (
            "v_mfma_f32_16x16x4_f32 a[0:3], v0, v0, 0 blgp:1",
            "the modifier `blgp:1` of `v_mfma_f32_16x16x4_f32`",
        ),
    ] {
        assert_eq!(on("gfx942", code).run().stop, Some(Stop::Unmodelled(unmodelled(what))));
        let skipping = on("gfx942", &format!("s_branch .Lend / {code} / .Lend:"));
        assert_eq!(skipping.faults(), []);
        assert_eq!(Vec::from_iter(skipping.kernel().unmodelled()), [(Place(4), &unmodelled(what))]);
    }
}

#[test]
fn another_processor_or_mode_is_not_modelled() {
    let error = |assembly: String| Kernel::read(&assembly, "test").err();
    assert_eq!(error(on("gfx1030", "").assembly()), Some(unmodelled("the processor gfx1030")));
    let rounding = on("gfx942", "").with("float_round_mode_32 1").assembly();
    assert_eq!(error(rounding), Some(unmodelled("the directive `.amdhsa_float_round_mode_32 1`")));
}

#[test]
fn a_file_can_hold_several_kernels() {
    let first = on("gfx942", "s_nop 1").assembly().replace("test", "first");
    let second = on("gfx942", "global_store_dword v1, v0, s[10:11]").waves(2).assembly();
    let [(code_1, listed_1), (code_2, listed_2)] =
        [&first, &second].map(|it| it.split_once("amdhsa.kernels:\n").unwrap());
    let both = format!("{code_1}{code_2}amdhsa.kernels:\n{listed_1}{listed_2}");
    assert_eq!(Kernel::read(&both, "first").unwrap().instructions()[3..], ["s_nop 1", "s_endpgm"]);
    let outcome = crate::program::run(&Kernel::read(&both, "test").unwrap(), 1, &Vec::new());
    assert_eq!(output(&outcome)[127..129], [127, 0]);
}

#[test]
fn an_instruction_has_the_source_line_before_it() {
    let code = r#".file 1 "/d\303\251" "a.mlir" / .loc 1 7 3 prologue_end / s_nop 0 ; why
        s_nop 1 / .loc 1 0 3 / s_nop 2"#;
    let kernel = on("gfx942", code).kernel();
    let line = Some(SourceLine { file: "/dé/a.mlir", line: 7, column: 3 });
    assert_eq!(
        [2, 3, 4, 5].map(|index| kernel.source_line(Place(index))),
        [None, line, line, None]
    );
    assert_eq!(kernel.instructions()[3], "s_nop 0");
}

#[test]
fn a_workgroup_knows_its_id_and_the_grid() {
    for (processor, id) in [("gfx942", "s2"), ("gfx1100", "s2"), ("gfx1201", "ttmp9")] {
        let code = format!(
            "s_load_dword s20, s[0:1], 0x10 / s_waitcnt 0 / v_mov_b32 v3, {id}
            v_lshl_add_u32 v2, v3, 4, s20 / v_lshlrev_b32 v3, 2, v3
            global_store_dword v3, v2, s[10:11]"
        );
        assert_eq!(output(&on(processor, &code).workgroups(3).run())[..4], [0x03, 0x13, 0x23, 0]);
    }
}

#[test]
fn thread_ids_are_packed_on_all_but_the_first_family() {
    for (processor, y) in [("gfx908", "v_mov_b32 v2, v9"), ("gfx90a", "v_bfe_u32 v2, v0, 10, 10")] {
        let code = format!(
            "{y} / v_mbcnt_lo_u32_b32 v3, -1, 0 / v_lshlrev_b32 v3, 2, v3
            s_mov_b32 exec_hi, 0 / global_store_dword v3, v2, s[10:11]"
        );
        let assembly = on(processor, &code)
            .with("system_vgpr_workitem_id 1")
            .assembly()
            .replace("v_lshlrev_b32 v1, 2, v0", "v_mov_b32 v9, v1")
            .replace(
                "    .name:",
                "    .reqd_workgroup_size:\n      - 8\n      - 3\n      - 1\n    .name:",
            );
        let outcome =
            crate::program::run(&Kernel::read(&assembly, "test").unwrap(), 1, &Vec::new());
        assert_eq!([7, 8, 23, 24].map(|thread| output(&outcome)[thread]), [0, 1, 2, 0]);
    }
}

#[test]
fn writes_are_grouped_by_the_last_instruction_to_store_them() {
    let code = "v_lshlrev_b32 v3, 4, v0 / global_store_dwordx4 v3, v[4:7], s[10:11] offset:512
        v_mov_b32 v3, 600 / global_store_byte v3, v4, s[10:11]";
    let outcome = on("gfx942", code).run();
    let written =
        outcome.workgroups[0].written.iter().map(|it| (it.offset, it.bytes.len(), it.place.0));
    assert_eq!(Vec::from_iter(written), [(512, 88, 4), (600, 1, 6), (601, 935, 4)]);
}

/// Each dword holds the count of whole GiB before it.
struct Huge {
    size: u64,
    filled: Cell<usize>,
}

impl Buffer for Huge {
    fn size(&self) -> u64 {
        self.size
    }

    fn fill(&self, offset: u64, bytes: &mut [u8]) {
        self.filled.set(self.filled.get() + bytes.len());
        bytes.as_chunks_mut().0.fill(((offset >> 30) as u32).to_le_bytes());
    }
}

#[test]
fn only_what_is_touched_is_filled_and_only_once() {
    let input = Huge { size: 2 << 40, filled: Cell::new(0) };
    let code =
        "s_add_u32 s9, s9, 511 / v_add_u32 v3, 0x40000000, v1 / global_load_dword v2, v3, s[8:9]";
    assert_eq!(on("gfx942", code).workgroups(4).result_on(&input), [2045; 64]);
    assert_eq!(input.filled.get(), 1024);

    let stop = on("gfx942", code).run_on(&Huge { size: input.size + 1, ..input }).stop;
    assert_eq!(stop, Some(Stop::Unmodelled(unmodelled("a buffer of more than 2 TiB"))));
}

#[test]
fn an_endless_loop_stops_at_the_limit_or_when_asked() {
    let program = on("gfx942", ".Lagain: / s_branch .Lagain");
    let outcome = program.run();
    assert_eq!((kinds(&outcome), outcome.counts.instructions), (vec![FaultKind::StepLimit], 2000));
    assert_eq!(outcome.stop, Some(Stop::Fault));

    let (questions, empty) = (Cell::new(0), Vec::new());
    let outcome = program.kernel().run(&Invocation {
        grid: [1; 3],
        workgroups: &[[0; 3]],
        buffers: &[&empty, &empty],
        constants: &[],
        limits: ukembed_emulate::Limits::NONE,
        should_stop: &|| questions.replace(questions.get() + 1) == 3,
    });
    assert_eq!((kinds(&outcome), outcome.stop), (vec![], Some(Stop::Asked)));
}

#[test]
fn a_kernel_can_be_run_from_other_threads() {
    let kernel = on("gfx942", "").kernel();
    let run = || crate::program::run(&kernel, 1, &Vec::new()).counts.instructions;
    assert_eq!(std::thread::scope(|scope| scope.spawn(run).join().unwrap()), 4);
}

#[test]
fn kernels_have_one_identity_just_where_they_run_alike() {
    let identity = |program: crate::program::Program| program.kernel().identity();
    let code = "v_mov_b32 v2, 1";
    assert_eq!(identity(on("gfx1100", code)), identity(on("gfx1151", code)));
    for other in [
        on("gfx1201", code),
        on("gfx1100", "v_mov_b32 v2, 2"),
        on("gfx1100", code).waves(2),
        on("gfx1100", code).with("workgroup_processor_mode 0"),
    ] {
        assert_ne!(identity(other), identity(on("gfx1100", code)));
    }
}

#[test]
fn a_run_stops_at_the_limit_of_memory() {
    struct Zeros;
    impl ukembed_emulate::Buffer for Zeros {
        fn size(&self) -> u64 {
            1 << 32
        }
        fn fill(&self, _: u64, _: &mut [u8]) {}
    }
    // Each lane reads a byte of another page in each turn.
    let code = "v_lshlrev_b32 v3, 10, v0 / .Lagain: / global_load_ubyte v2, v3, s[8:9] / s_waitcnt vmcnt(0) / v_add_u32 v3, 0x10000, v3 / s_branch .Lagain";
    let outcome = crate::program::run_within(100_000, &on("gfx942", code).kernel(), 1, &Zeros);
    assert_eq!(outcome.stop, Some(ukembed_emulate::Stop::OutOfMemory));
}
