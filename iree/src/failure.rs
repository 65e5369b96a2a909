//! Why a compile failed, as far as the compiler's output tells.

use crate::lower::KERNEL;
use crate::messages::messages;
use crate::spelling::{
    DUMP_HEADING, DYNAMIC_MEMORY, NO_THREAD_MAPPING, NOT_BUFFERIZED, ON_THE_HEAP, RANK_IS_REDUCED,
    TOO_MUCH_MEMORY, WRITE_OUTSIDE_THREADS,
};
use ukembed_host::process::{End, Output, cut_line};
use ukembed_model::ir::Loc;
use ukembed_model::{Allocation, allocations_in_ir};

/// A compile that failed because of what it was given.
pub struct Failure {
    pub end: End,
    /// IREE's or LLVM's first error, if either printed one.
    pub cause: Option<String>,
    /// The place in the kernel that it points at.
    pub at: Option<Loc>,
    pub trouble: Option<Trouble>,
    /// If it has too much workgroup memory, all of that.
    pub allocations: Vec<Allocation>,
}

/// A kind of failure that a kernel's author often meets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trouble {
    TooMuchMemory,
    NotBufferized,
    NoThreadMapping,
    WriteOutsideThreads,
    OnTheHeap,
    DynamicMemory,
    RankIsReduced,
}

const TROUBLES: [(Trouble, &[&str]); 7] = [
    (Trouble::TooMuchMemory, &[TOO_MUCH_MEMORY]),
    (Trouble::NotBufferized, &NOT_BUFFERIZED),
    (Trouble::NoThreadMapping, &NO_THREAD_MAPPING),
    (Trouble::WriteOutsideThreads, &[WRITE_OUTSIDE_THREADS]),
    (Trouble::OnTheHeap, &ON_THE_HEAP),
    (Trouble::DynamicMemory, &[DYNAMIC_MEMORY]),
    (Trouble::RankIsReduced, &[RANK_IS_REDUCED]),
];

impl Failure {
    /// Its cause, or else how the compiler ended.
    pub fn reason(&self) -> String {
        self.cause.clone().unwrap_or_else(|| format!("iree-compile {}", self.end))
    }

    pub fn of(output: &Output) -> Self {
        let lines = output.stderr.lines();
        let errors =
            lines.filter_map(|line| line.split_once("error: ").or(line.split_once("LLVM ERROR: ")));
        let errors = Vec::from_iter(errors.map(|(_, text)| text));
        let is_said = |words: &&str| errors.iter().any(|error| error.contains(words));
        let inside = messages(&output.stderr).into_iter().find(|message| message.file == KERNEL);
        Self {
            end: output.end,
            cause: errors.first().map(|text| cut_line(text)),
            at: inside.map(|message| Loc { line: message.line, column: message.column }),
            trouble: TROUBLES.iter().find(|(_, said)| said.iter().any(is_said)).map(|it| it.0),
            allocations: Vec::new(),
        }
    }
}

/// The workgroup memory in the first dump of a pass that failed. One from outside the kernel has no place.
pub(crate) fn allocations_in(stderr: &str) -> Vec<Allocation> {
    let dump = stderr.split(DUMP_HEADING).nth(1).and_then(|it| it.split_once('\n'));
    // Only the line that closes the op is not indented, and messages can follow it.
    let op = dump.and_then(|(_, dump)| {
        let last = dump.find("\n})")? + 1;
        Some(&dump[..last + dump[last..].find('\n')?])
    });
    op.map_or(Vec::new(), |op| allocations_in_ir(op, KERNEL))
}
