//! The table of arithmetic: for each mnemonic, what one lane computes.
//!
//! A row is a closure, and its types tell the decoder what the operands are. A `bool` is a flag: SCC
//! for a scalar instruction, and a lane's bit of a mask for a vector one.

mod compare;
mod convert;
mod divide;
mod float;
mod integer;
mod rules;
mod scalar;
mod value;

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::symbolic::Rule;
pub(crate) use value::Type;
use value::{Output, Value};

/// Up to four sources, with a value for each lane.
pub(crate) type Inputs = [[u64; 64]; 4];

/// Fills as many lanes as the slice has, and returns their flags as a mask.
type Compute = dyn Fn(&Inputs, &mut [u64]) -> u64 + Send + Sync;

pub(crate) struct Opcode {
    pub sources: &'static [Type],
    pub result: Option<Type>,
    pub sets_flag: bool,
    pub form: Form,
    pub compute: Box<Compute>,
    /// What it does to symbols. Without one, a proof ends where its result is needed.
    pub rule: Option<Rule>,
}

impl Opcode {
    /// The result of one with two sources, in a single lane.
    pub(crate) fn of_two(&self, [first, second]: [u64; 2]) -> u64 {
        let mut result = [0];
        (self.compute)(&[[first; 64], [second; 64], [0; 64], [0; 64]], &mut result);
        result[0]
    }
}

/// What an instruction uses beyond the operands that are written out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Plain,
    /// The destination is also the source that follows the written ones.
    Accumulates,
    /// The last source is the lane's number.
    WithLaneId,
    /// The last source is the value of this modifier.
    WithModifier(&'static str),
    /// It writes part of a register, and leaves the rest alone on every processor.
    KeepsRest,
    /// The last source is EXEC, which also gets the result. The destination gets the old EXEC.
    SavesExec,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    scalar::add_rows(&mut table);
    integer::add_rows(&mut table);
    float::add_rows(&mut table);
    compare::add_rows(&mut table);
    convert::add_rows(&mut table);
    divide::add_rows(&mut table);
    rules::add_to(&mut table);
    table
});

/// A row whose meaning depends on more than the mnemonic has a suffix: `.clamp` or `.fnuz`.
pub(crate) fn find(name: &str) -> Option<&'static Opcode> {
    TABLE.by_name.get(name).map(|index| &TABLE.opcodes[*index])
}

/// Each with one of its names.
#[cfg(test)]
pub(crate) fn rows() -> Vec<(&'static str, &'static Opcode)> {
    let name =
        |row: usize| TABLE.by_name.iter().filter(|it| *it.1 == row).map(|it| &it.0[..]).max();
    TABLE.opcodes.iter().enumerate().map(|(row, opcode)| (name(row).unwrap(), opcode)).collect()
}

#[derive(Default)]
struct Table {
    opcodes: Vec<Opcode>,
    by_name: HashMap<String, usize>,
    /// Stands for `#` in the names of the rows that are being added.
    type_name: &'static str,
}

impl Table {
    /// `names` has each spelling that any family uses, with spaces between.
    fn row<Sources>(&mut self, names: &str, function: impl Function<Sources>) {
        self.insert(names, function.into_opcode(Form::Plain));
    }

    fn row_as<Sources>(&mut self, form: Form, names: &str, function: impl Function<Sources>) {
        self.insert(names, function.into_opcode(form));
    }

    /// Adds rows that are written once for several types.
    fn for_type(&mut self, type_name: &'static str, add_rows: fn(&mut Self)) {
        self.type_name = type_name;
        add_rows(self);
    }

    /// Any one name of a row stands for all of its names.
    fn rule(&mut self, names: &str, rule: Rule) {
        for name in names.split_whitespace() {
            self.opcodes[self.by_name[&name.replace('#', self.type_name)]].rule = Some(rule);
        }
    }

    fn insert(&mut self, names: &str, opcode: Opcode) {
        for name in names.split_whitespace() {
            let earlier =
                self.by_name.insert(name.replace('#', self.type_name), self.opcodes.len());
            debug_assert!(earlier.is_none(), "{name} has two rows");
        }
        self.opcodes.push(opcode);
    }
}

/// A closure of one to four values.
trait Function<Sources> {
    fn into_opcode(self, form: Form) -> Opcode;
}

macro_rules! function_of {
    ($($source:ident $index:literal),+) => {
        impl<F, R: Output, $($source: Value),+> Function<($($source,)+)> for F
        where
            F: Fn($($source),+) -> R + Send + Sync + 'static,
        {
            fn into_opcode(self, form: Form) -> Opcode {
                let compute = Box::new(move |inputs: &Inputs, results: &mut [u64]| {
                    let mut flags = 0;
                    for lane in 0..results.len().min(64) {
                        let output = self($($source::from_register(inputs[$index][lane])),+);
                        let (bits, flag) = output.split();
                        results[lane] = bits;
                        flags |= u64::from(flag) << lane;
                    }
                    flags
                });
                let sources = const { &[$($source::TYPE),+] };
                Opcode { sources, result: R::VALUE, sets_flag: R::HAS_FLAG, form, compute, rule: None }
            }
        }
    };
}

function_of!(A 0);
function_of!(A 0, B 1);
function_of!(A 0, B 1, C 2);
function_of!(A 0, B 1, C 2, D 3);
