//! A kernel's assembly, read only as far as waits and barriers need, and without the emulator.

/// The memory operations that finish in order among themselves, and that a wait counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Queue {
    /// Loads from global memory. On CDNA, stores too.
    Vector,
    /// RDNA's stores to global memory.
    Store,
    Workgroup,
    /// These finish in any order, so only a wait for none to be left covers one.
    Scalar,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    ReadsWorkgroup,
    WritesWorkgroup,
    ReadsGlobal,
    WritesGlobal,
    /// It is counted, and touches nothing that a wave could write.
    Other,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    None,
    Transfer(Queue, Access),
    /// Until no more than so many are left in each queue.
    Wait(Vec<(Queue, usize)>),
    Barrier,
    BarrierSignal,
    BarrierWait,
    Jump {
        label: String,
        is_conditional: bool,
    },
    End,
}

/// A register's file, such as `v`, and its number.
pub type Register = (char, u32);

pub struct Instruction {
    /// Its line in the assembly, from 0.
    pub line: usize,
    pub effect: Effect,
    /// The registers that it fills some time later.
    pub loads: Vec<Register>,
    /// All others that it reads or writes.
    pub uses: Vec<Register>,
}

pub struct Listing {
    pub instructions: Vec<Instruction>,
    /// Each label, and the index of the instruction after it.
    pub labels: Vec<(String, usize)>,
}

impl Listing {
    /// `assembly` holds one function.
    pub fn read(assembly: &str, processor: &str) -> Self {
        let is_cdna = processor.starts_with("gfx9");
        let (mut instructions, mut labels) = (Vec::new(), Vec::new());
        for (line, text) in assembly.lines().enumerate() {
            let text = text.split(';').next().unwrap().trim();
            if text.starts_with(".Lfunc_end") {
                break;
            } else if let Some(label) = text.strip_suffix(':') {
                labels.push((label.into(), instructions.len()));
            } else if !text.is_empty() && !text.starts_with('.') {
                instructions.push(Instruction::read(line, text, is_cdna));
            }
        }
        Self { instructions, labels }
    }

    pub fn index_of(&self, label: &str) -> usize {
        self.labels.iter().find(|(name, _)| name == label).expect(label).1
    }
}

impl Instruction {
    fn read(line: usize, text: &str, is_cdna: bool) -> Self {
        let (mnemonic, operands) = text.split_once(' ').unwrap_or((text, ""));
        let effect = effect(mnemonic, operands, is_cdna);
        let is_load = matches!(effect, Effect::Transfer(..))
            && (mnemonic.contains("load") || mnemonic.contains("read"));
        let (loaded, used) =
            if is_load { operands.split_once(',').unwrap() } else { ("", operands) };
        Self { line, effect, loads: registers(loaded), uses: registers(used) }
    }
}

fn effect(mnemonic: &str, operands: &str, is_cdna: bool) -> Effect {
    let is = |prefixes: &[&str]| prefixes.iter().any(|prefix| mnemonic.starts_with(prefix));
    let jump = |is_conditional| Effect::Jump { label: operands.into(), is_conditional };
    let stores = if is_cdna { Queue::Vector } else { Queue::Store };
    match mnemonic {
        "s_endpgm" => Effect::End,
        "s_branch" => jump(false),
        "s_barrier" => Effect::Barrier,
        "s_barrier_signal" => Effect::BarrierSignal,
        "s_barrier_wait" => Effect::BarrierWait,
        "global_inv" => Effect::Transfer(Queue::Vector, Access::Other),
        // The first two hold an arithmetic instruction back, and have nothing to do with memory.
        "s_wait_alu" | "s_waitcnt_depctr" | "buffer_gl0_inv" => Effect::None,
        // The first is for replays after a page fault, and the second moves no data.
        "s_wait_xcnt" | "global_prefetch_b8" => Effect::None,
        _ if is(&["s_cbranch"]) => jump(true),
        _ if is(&["s_wait"]) => Effect::Wait(limits(mnemonic, operands)),
        _ if is(&["s_load"]) => Effect::Transfer(Queue::Scalar, Access::Other),
        _ if is(&["ds_read", "ds_load"]) => {
            Effect::Transfer(Queue::Workgroup, Access::ReadsWorkgroup)
        }
        _ if is(&["ds_write", "ds_store"]) => {
            Effect::Transfer(Queue::Workgroup, Access::WritesWorkgroup)
        }
        _ if is(&["global_load", "buffer_load"]) => {
            Effect::Transfer(Queue::Vector, Access::ReadsGlobal)
        }
        _ if is(&["global_store", "buffer_store"]) => {
            Effect::Transfer(stores, Access::WritesGlobal)
        }
        _ if is(&["ds_", "global_", "buffer_", "flat_", "scratch_"]) => {
            panic!("this test does not know {mnemonic}")
        }
        _ => Effect::None,
    }
}

fn limits(mnemonic: &str, operands: &str) -> Vec<(Queue, usize)> {
    let last_number = || number(operands.rsplit(' ').next().unwrap());
    match mnemonic {
        "s_waitcnt" => operands.split(' ').flat_map(named_limits).collect(),
        "s_wait_loadcnt" => vec![(Queue::Vector, last_number())],
        "s_wait_storecnt" | "s_waitcnt_vscnt" => vec![(Queue::Store, last_number())],
        "s_wait_dscnt" => vec![(Queue::Workgroup, last_number())],
        "s_wait_kmcnt" => vec![(Queue::Scalar, last_number())],
        "s_wait_loadcnt_dscnt" => {
            vec![(Queue::Vector, last_number() >> 8), (Queue::Workgroup, last_number() & 0xff)]
        }
        _ => panic!("this test does not know {mnemonic}"),
    }
}

/// Reads one such as `vmcnt(2)`.
fn named_limits(word: &str) -> Vec<(Queue, usize)> {
    let (counter, limit) = word.trim_end_matches(')').split_once('(').expect(word);
    match counter {
        "vmcnt" => vec![(Queue::Vector, number(limit))],
        "lgkmcnt" => vec![(Queue::Workgroup, number(limit)), (Queue::Scalar, number(limit))],
        _ => panic!("this test does not know {counter}"),
    }
}

pub fn number(text: &str) -> usize {
    match text.strip_prefix("0x") {
        Some(hex) => usize::from_str_radix(hex, 16).expect(text),
        None => text.parse().expect(text),
    }
}

fn registers(operands: &str) -> Vec<Register> {
    let words = operands.split(|c: char| !c.is_ascii_alphanumeric() && !"[:]_".contains(c));
    words.filter_map(register_range).flatten().collect()
}

/// Reads one such as `s3` or `v[4:7]`.
fn register_range(word: &str) -> Option<Vec<Register>> {
    let numbers = word.strip_prefix(['v', 's', 'a'])?.trim_matches(['[', ']']);
    let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
    let file = word.chars().next()?;
    Some((first.parse().ok()?..=last.parse().ok()?).map(|number| (file, number)).collect())
}
