//! Makes a kernel of a few instructions, and runs it.

use ukembed_emulate::{Buffer, FaultKind, Invocation, Kernel, Limits, Outcome};

pub const FAMILIES: [&str; 6] = ["gfx908", "gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201"];
pub const BUFFER_BYTES: usize = 4096;

/// Its code starts with the input's address in `s[8:9]`, the output's in `s[10:11]`, the thread in
/// `v0` and four times that in `v1`. Each dword of the input holds its own index.
#[derive(Clone)]
pub struct Program {
    pub processor: &'static str,
    pub lanes: usize,
    pub waves: usize,
    pub workgroups: u32,
    /// Each with `.amdhsa_` left off.
    pub directives: Vec<&'static str>,
    /// Instructions, with a line end or ` / ` between them.
    pub code: String,
}

pub fn on(processor: &'static str, code: &str) -> Program {
    let lanes = if processor.starts_with("gfx9") { 64 } else { 32 };
    Program { processor, lanes, waves: 1, workgroups: 1, directives: Vec::new(), code: code.into() }
}

impl Program {
    pub fn waves(self, waves: usize) -> Self {
        Self { waves, ..self }
    }

    pub fn workgroups(self, workgroups: u32) -> Self {
        Self { workgroups, ..self }
    }

    pub fn with(mut self, directive: &'static str) -> Self {
        self.directives.push(directive);
        self
    }

    pub fn assembly(&self) -> String {
        let Self { processor, lanes, waves, .. } = self;
        let directives = self.directives.join("\n.amdhsa_");
        let has_resource = directives.contains("private_segment_buffer");
        let arguments = if has_resource { "s[4:5]" } else { "s[0:1]" };
        format!(
            r#"
.amdgcn_target "amdgcn-amd-amdhsa--{processor}"
test:
s_load_dwordx4 s[8:11], {arguments}, 0x0
v_lshlrev_b32 v1, 2, v0
s_waitcnt lgkmcnt(0)
{code}
s_endpgm
.Lfunc_end0:
.amdhsa_kernel test
.amdhsa_group_segment_fixed_size 2048
.amdhsa_private_segment_fixed_size 16
.amdhsa_user_sgpr_kernarg_segment_ptr 1
.amdhsa_float_denorm_mode_32 3
.amdhsa_wavefront_size32 {is_wave32}
.amdhsa_{directives}
.end_amdhsa_kernel
amdhsa.kernels:
  - .args:
      - .offset: 0
        .size: 8
        .value_kind: global_buffer
      - .offset: 8
        .size: 8
        .value_kind: global_buffer
      - .offset: 16
        .size: 4
        .value_kind: hidden_block_count_x
    .max_flat_workgroup_size: {threads}
    .name: test
"#,
            code = self.code.replace(" / ", "\n"),
            is_wave32 = u8::from(*lanes == 32),
            threads = lanes * waves,
        )
    }

    pub fn kernel(&self) -> Kernel {
        Kernel::read(&self.assembly(), "test").unwrap()
    }

    pub fn run(&self) -> Outcome {
        self.run_on(&bytes(0..BUFFER_BYTES as u32 / 4))
    }

    pub fn run_on(&self, input: &dyn Buffer) -> Outcome {
        run(&self.kernel(), self.workgroups, input)
    }

    /// The kinds of its faults. It must run to its end.
    #[track_caller]
    pub fn faults(&self) -> Vec<FaultKind> {
        let outcome = self.run();
        assert_eq!(outcome.stop, None, "{}", self.code);
        kinds(&outcome)
    }

    /// What `v2` ends up with, in each thread. There must be no fault.
    #[track_caller]
    pub fn result(&self) -> Vec<u32> {
        self.result_on(&bytes(0..BUFFER_BYTES as u32 / 4))
    }

    #[track_caller]
    pub fn result_on(&self, input: &dyn Buffer) -> Vec<u32> {
        let store = "s_waitcnt 0 / s_mov_b64 exec, -1 / global_store_dword v1, v2, s[10:11]";
        let program = Self { code: format!("{} / {store}", self.code), ..self.clone() };
        let outcome = program.run_on(input);
        assert!(outcome.stop.is_none() && outcome.faults.is_empty(), "{}: {outcome:?}", self.code);
        output(&outcome)[..self.lanes * self.waves].to_vec()
    }
}

pub fn run(kernel: &Kernel, workgroups: u32, input: &dyn Buffer) -> Outcome {
    run_within(2000, kernel, workgroups, input)
}

pub fn run_within(
    step_limit: u64,
    kernel: &Kernel,
    workgroups: u32,
    input: &dyn Buffer,
) -> Outcome {
    kernel.run(&Invocation {
        grid: [workgroups, 1, 1],
        workgroups: &Vec::from_iter((0..workgroups).map(|x| [x, 0, 0])),
        buffers: &[input, &vec![0; BUFFER_BYTES]],
        constants: &[],
        limits: Limits { steps: step_limit, ..Limits::NONE },
        should_stop: &|| false,
    })
}

pub fn kinds(outcome: &Outcome) -> Vec<FaultKind> {
    outcome.faults.iter().map(|fault| fault.kind).collect()
}

pub fn bytes(words: impl IntoIterator<Item = u32>) -> Vec<u8> {
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

pub fn output(outcome: &Outcome) -> Vec<u32> {
    let mut bytes = vec![0; BUFFER_BYTES];
    let writes = outcome.workgroups.iter().flat_map(|workgroup| &workgroup.written);
    for written in writes.filter(|written| written.buffer == 1) {
        bytes[written.offset as usize..][..written.bytes.len()].copy_from_slice(&written.bytes);
    }
    bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect()
}

/// Code that runs `first` in wave 0 and `second` in the others. It can be used once in a kernel.
pub fn by_wave(first: &str, second: &str) -> String {
    format!(
        "v_readfirstlane_b32 s20, v0 / s_cmp_eq_u32 s20, 0 / s_cbranch_scc0 .Lsecond
        {first} / s_branch .Lboth / .Lsecond: / {second} / .Lboth:"
    )
}

/// Code that makes `s[12:15]` a resource over the start of the buffer at `s{address}`.
pub fn resource(address: u32, bytes: u32, flags: u32) -> String {
    let high = address + 1;
    format!(
        "s_mov_b64 s[12:13], s[{address}:{high}] / s_mov_b32 s14, {bytes} / s_mov_b32 s15, {flags}"
    )
}
