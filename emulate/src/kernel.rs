//! One kernel of an assembly file, ready to run.

use crate::{Launch, Outcome, Unmodelled};

/// An instruction's position in its kernel. Two builds with the same instructions agree on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place(pub usize);

/// What a `.loc` directive says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceLine<'a> {
    pub file: &'a str,
    pub line: u32,
    pub column: u32,
}

pub enum Kernel {}

impl Kernel {
    /// An instruction that is not modelled is no error here. It stops the run that reaches it.
    pub fn read(_assembly: &str, name: &str) -> Result<Self, Unmodelled> {
        Err(Unmodelled(format!("the kernel {name}")))
    }

    pub fn run(&self, _launch: &Launch<'_>) -> Outcome {
        match *self {}
    }

    /// Each instruction as the assembly has it, without its comment. A [`Place`] indexes this.
    pub fn instructions(&self) -> &[String] {
        match *self {}
    }

    /// The `.loc` that is in force at an instruction, unless its line is 0.
    pub fn source_line(&self, _place: Place) -> Option<SourceLine<'_>> {
        match *self {}
    }
}
