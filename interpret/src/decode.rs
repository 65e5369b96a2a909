//! From LLVM-dialect IR to a [`Program`]. An op that is not modelled stops the run when it is
//! reached, by name.

use crate::matrix::Matrix;
use crate::memory::{Region, pointer};
use crate::number::Number;
use crate::program::{Block, Edge, Instruction, Program, Register};
use crate::{Result, scalar};
use std::collections::HashMap;
use ukembed_model::Shaped;
use ukembed_model::ir::{self, Op, Text, Value};

/// Hints and waits. Memory is sequentially consistent here, so they change nothing.
const IGNORED: [&str; 8] = [
    "llvm.fence",
    "llvm.intr.assume",
    "llvm.intr.lifetime.",
    "rocdl.s.setprio",
    "rocdl.s.wait",
    "rocdl.sched.",
    "rocdl.iglp.opt",
    "rocdl.s.nop",
];
/// Marks an index of `llvm.getelementptr` that is an operand.
const DYNAMIC: i64 = i32::MIN as i64;
const MAX_ROWS: usize = 1 << 18;
const MAX_ALLOCATION: usize = 1 << 20;

pub(crate) fn program(text: &str, processor: &str) -> Result<Program> {
    let top = ir::read(text, None)?;
    let ops = top.walk();
    let find = |name: &str| {
        ops.iter()
            .find(|op| op.name == name && (op.name != "llvm.func" || op.blocks().next().is_some()))
    };
    let (export, function) = find("hal.executable.export")
        .zip(find("llvm.func"))
        .ok_or("an executable with no kernel")?;
    let sizes = export.get("workgroup_size").and_then(Text::ints).unwrap_or_default();
    let lanes = export
        .int("subgroup_size")
        .filter(|lanes| [32, 64].contains(lanes))
        .ok_or("a kernel with no subgroup size")?;
    let program = Program {
        blocks: Vec::new(),
        rows: 0,
        constants: Vec::new(),
        shared: Vec::new(),
        private: Vec::new(),
        lanes: lanes as usize,
        threads: [0, 1, 2].map(|axis| sizes.get(axis).map_or(1, |size| size.unsigned_abs())),
        grid: [None; 3],
    };
    let mut decoder = Decoder {
        processor,
        program,
        registers: HashMap::new(),
        known: HashMap::new(),
        globals: HashMap::new(),
        labels: Vec::new(),
    };
    for global in
        ops.iter().filter(|op| op.name == "llvm.mlir.global" && op.int("addr_space") == Some(3))
    {
        decoder
            .globals
            .insert(global.string("sym_name").unwrap_or_default(), decoder.program.shared.len());
        decoder.program.shared.push(size_of(global.get("global_type").unwrap_or_default())?);
    }
    // A block can use a value that is defined further down the text.
    for block in function.blocks() {
        decoder.labels.push(block.label);
        let results =
            block.ops.iter().flat_map(|op| op.results.iter().copied().zip(op.result_types()));
        block
            .arguments
            .iter()
            .copied()
            .chain(results)
            .try_for_each(|(value, kind)| decoder.allocate(value, kind))?;
    }
    for block in function.blocks() {
        let arguments =
            decoder.all(&block.arguments.iter().map(|(value, _)| *value).collect::<Vec<_>>())?;
        let decode =
            |op| decoder.instruction(op).unwrap_or_else(|what| Some(Instruction::Unmodelled(what)));
        let instructions = block.ops.iter().filter_map(decode).collect();
        decoder.program.blocks.push(Block { arguments, instructions });
    }
    Ok(decoder.program)
}

/// The number of elements of a scalar or a vector, and their format.
fn elements(kind: Text<'_>) -> Result<(usize, Number)> {
    match Shaped::read(kind) {
        Some(Shaped { dims, element }) if dims.len() == 1 => {
            Ok((dims[0].unwrap_or(0) as usize, Number::named(element.name())?))
        }
        _ => Ok((1, Number::named(kind.0)?)),
    }
}

/// The length and the element type of an array.
fn array(kind: Text<'_>) -> Option<(usize, Text<'_>)> {
    let (count, element) =
        kind.body().0.split_once(" x ").filter(|_| kind.head().ends_with("array"))?;
    Some((count.parse().ok()?, Text(element)))
}

fn size_of(kind: Text<'_>) -> Result<usize> {
    let size = match array(kind) {
        Some((count, element)) => count.saturating_mul(size_of(element)?),
        None => elements(kind).map(|(len, number)| (len * number.bytes()).next_power_of_two())?,
    };
    if size > MAX_ALLOCATION { Err(format!("an allocation of {size} bytes")) } else { Ok(size) }
}

/// The bits of each element of a constant.
fn constant(value: Text<'_>, len: usize, number: Number) -> Option<Vec<u64>> {
    let (value, kind) = value.typed();
    // An f8 constant has i8 as its result, and its own type in the attribute.
    let number = if kind.0.contains("f8") { elements(kind).ok()?.1 } else { number };
    let element = |text: Text<'_>| match (text.0, text.0.strip_prefix("0x"), number) {
        ("true", ..) => Some(1),
        ("false", ..) => Some(0),
        (_, Some(bits), _) => u64::from_str_radix(bits, 16).ok(),
        (_, _, Number::Int(_)) => text.int().map(|int| int.cast_unsigned() & number.mask()),
        (decimal, ..) => decimal.parse().ok().map(|value| number.encode(value)),
    };
    let value = if value.head() == "dense" { value.body() } else { value };
    value.items().unwrap_or(vec![value; len]).into_iter().map(element).collect()
}

struct Decoder<'a> {
    processor: &'a str,
    program: Program,
    /// The error names a type that is not modelled.
    registers: HashMap<Value<'a>, Result<Register>>,
    /// The value of each row that is a constant.
    known: HashMap<usize, u64>,
    globals: HashMap<String, usize>,
    labels: Vec<&'a str>,
}

impl<'a> Decoder<'a> {
    fn allocate(&mut self, value: Value<'a>, kind: Text<'_>) -> Result<()> {
        // An array of vectors is how MLIR holds a vector of several dimensions.
        let (mut count, mut kind) = (1usize, kind);
        while let Some((length, element)) = array(kind) {
            (count, kind) = (count.saturating_mul(length), element);
        }
        let row = self.program.rows;
        let register = elements(kind).map(|(len, number)| Register {
            row,
            len: len.saturating_mul(count),
            number,
        });
        self.program.rows =
            row.saturating_add(register.as_ref().map_or(0, |register| register.len));
        self.registers.insert(value, register);
        if self.program.rows > MAX_ROWS { Err("a kernel this large".into()) } else { Ok(()) }
    }

    fn all(&self, values: &[Value<'a>]) -> Result<Vec<Register>> {
        values
            .iter()
            .map(|value| {
                self.registers
                    .get(value)
                    .cloned()
                    .unwrap_or(Err(format!("the value {}", value.name)))
            })
            .collect()
    }

    fn define(&mut self, out: Register, values: impl IntoIterator<Item = u64>) {
        for (row, value) in (out.row..out.row + out.len).zip(values) {
            self.known.insert(row, value);
            self.program.constants.push((row, value));
        }
    }

    fn instruction(&mut self, op: &Op<'a>) -> Result<Option<Instruction>> {
        let (inputs, out) = (self.all(&op.operands)?, self.all(&op.results)?.first().copied());
        if IGNORED.iter().any(|prefix| op.name.starts_with(prefix))
            || out.is_some_and(|out| self.constant(op, out, &inputs).is_some())
        {
            return Ok(None);
        }
        let instruction = match out {
            Some(out) => self.computation(op, out, &inputs),
            None => self.effect(op, &inputs),
        };
        let callee = op.string("callee").map(|callee| format!(" of {callee}"));
        instruction.map(Some).ok_or(format!("the op `{}`{}", op.name, callee.unwrap_or_default()))
    }

    /// Defines `out`, if the op gives it one value for good.
    fn constant(&mut self, op: &Op<'a>, out: Register, inputs: &[Register]) -> Option<()> {
        let values = match op.name {
            "llvm.mlir.constant" => constant(op.get("value")?, out.len, out.number)
                .filter(|all| all.len() == out.len)?,
            "llvm.mlir.zero" => vec![0; out.len],
            // All ones is NaN in the formats that results have, so a use of it shows.
            "llvm.mlir.poison" | "llvm.mlir.undef" => vec![out.number.mask(); out.len],
            "llvm.mlir.addressof" => {
                vec![pointer(Region::Shared(*self.globals.get(&op.string("global_name")?)?))]
            }
            "llvm.alloca" => {
                let size = size_of(op.get("elem_type")?)
                    .ok()?
                    .checked_mul(*self.known.get(&inputs.first()?.row)? as usize)?;
                self.program.private.push(Some(size).filter(|size| *size <= MAX_ALLOCATION / 16)?);
                vec![pointer(Region::Private(self.program.private.len() - 1))]
            }
            name => vec![self.program.threads[axis(name, "rocdl.workgroup.dim.")?]],
        };
        self.define(out, values);
        Some(())
    }

    fn computation(
        &mut self,
        op: &Op<'a>,
        out: Register,
        inputs: &[Register],
    ) -> Option<Instruction> {
        let rows = |register: &Register| register.row..register.row + register.len;
        // Where a part of an array starts, by its position.
        let start = |part: Register| {
            let mut kind = *op.operand_types().first()?;
            let step = |index: i64| {
                array(kind).map(|(length, element)| (kind = element, (length, index as usize)).1)
            };
            let steps: Vec<_> =
                op.get("position")?.ints()?.into_iter().map(step).collect::<Option<_>>()?;
            Some(steps.iter().fold(0, |flat, (length, index)| flat * length + index) * part.len)
        };
        Some(match (op.name, inputs) {
            ("llvm.bitcast", &[input])
                if input.number.bits().is_multiple_of(8) && out.number.bits().is_multiple_of(8) =>
            {
                Instruction::Bitcast { out, input }
            }
            ("llvm.load", &[address]) if out.len == 1 || out.number.bits().is_multiple_of(8) => {
                Instruction::Load { out, address }
            }
            ("llvm.getelementptr", [base, indices @ ..]) if out.len == 1 => {
                address(op, out, *base, indices)?
            }
            ("llvm.extractelement", &[vector, index]) => {
                Instruction::Extract { out, vector, index }
            }
            ("llvm.insertelement", &[vector, value, index]) => {
                Instruction::Insert { out, vector, value, index }
            }
            ("llvm.shufflevector", [a, b]) => {
                let both: Vec<_> = rows(a).chain(rows(b)).collect();
                let row = |index: i64| both.get(index.max(0) as usize).copied();
                Instruction::Gather {
                    out,
                    rows: op.get("mask")?.ints()?.into_iter().map(row).collect::<Option<_>>()?,
                }
            }
            ("llvm.extractvalue", [whole]) => Instruction::Gather {
                out,
                rows: rows(whole).skip(start(out)?).take(out.len).collect(),
            },
            ("llvm.insertvalue", [whole, part]) => {
                let start = start(*part)?;
                Instruction::Gather {
                    out,
                    rows: rows(whole)
                        .take(start)
                        .chain(rows(part))
                        .chain(rows(whole).skip(start + part.len))
                        .collect(),
                }
            }
            ("llvm.call", &[axis]) if op.string("callee")? == "__ockl_get_num_groups" => {
                Instruction::WorkgroupCount { out, axis }
            }
            ("rocdl.readfirstlane", &[input]) => Instruction::FirstLane { out, input },
            // MLIR gives a raw buffer a stride only to swizzle the cache, which changes no address.
            ("rocdl.make.buffer.rsrc", &[base, _, bytes, _]) => {
                Instruction::Resource { out, base, bytes }
            }
            (name, &[a, b, c]) if name.starts_with("rocdl.") => {
                let is_plain = ["cbsz", "abid", "blgp"]
                    .iter()
                    .filter_map(|key| op.get(key))
                    .all(|flag| flag.int() == Some(0) || flag.body().0 == "none");
                let matrix = Matrix::new(name, self.processor, self.program.lanes, [a, b, c])
                    .filter(|_| is_plain)?;
                Instruction::Multiply { out, matrix, inputs: [a, b, c] }
            }
            (name, []) => {
                match (axis(name, "rocdl.workitem.id."), axis(name, "rocdl.workgroup.id.")) {
                    (Some(axis), _) => Instruction::ThreadId { out, axis },
                    (_, axis) => {
                        self.program.grid[axis?] =
                            Some(op.get("range")?.body().split().last()?.int()?.unsigned_abs());
                        Instruction::WorkgroupId { out, axis: axis? }
                    }
                }
            }
            (name, _) if inputs.len() <= 3 => Instruction::Map {
                out,
                operation: scalar::operation(name, op.int("predicate"))?,
                inputs: inputs.into(),
            },
            _ => return None,
        })
    }

    fn effect(&self, op: &Op<'a>, inputs: &[Register]) -> Option<Instruction> {
        let edge = |i: usize, values: &[Value<'a>]| {
            let block = self.labels.iter().position(|label| Some(label) == op.successors.get(i))?;
            Some(Edge { block, arguments: self.all(values).ok()? })
        };
        Some(match (op.name, inputs) {
            ("llvm.store", &[value, address])
                if value.len == 1 || value.number.bits().is_multiple_of(8) =>
            {
                Instruction::Store { value, address }
            }
            ("rocdl.s.barrier" | "rocdl.barrier" | "rocdl.s.barrier.wait", _) => {
                Instruction::Barrier
            }
            ("rocdl.s.barrier.signal", _) => Instruction::Signal,
            // How MLIR writes a barrier for workgroup memory on the oldest chips.
            ("llvm.inline_asm", [])
                if op.string("asm_string")?.trim_end().ends_with("s_barrier") =>
            {
                Instruction::Barrier
            }
            ("llvm.br", _) => Instruction::Jump(edge(0, &op.operands)?),
            ("llvm.cond_br", [condition, ..]) => {
                let [_, then, otherwise] = op.segments()[..] else { return None };
                Instruction::Branch {
                    condition: *condition,
                    edges: [edge(0, then)?, edge(1, otherwise)?],
                }
            }
            ("llvm.return", _) => Instruction::Return,
            _ => return None,
        })
    }
}

fn axis(name: &str, prefix: &str) -> Option<usize> {
    ["x", "y", "z"].iter().position(|axis| name.strip_prefix(prefix) == Some(axis))
}

fn address(
    op: &Op<'_>,
    out: Register,
    base: Register,
    mut operands: &[Register],
) -> Option<Instruction> {
    let (mut kind, mut offset, mut indices) = (op.get("elem_type")?, 0, Vec::new());
    for (i, index) in op.get("rawConstantIndices")?.ints()?.into_iter().enumerate() {
        if i > 0 {
            kind = array(kind)?.1;
        }
        let stride = size_of(kind).ok()? as i64;
        match index {
            DYNAMIC => indices.push((*operands.split_off_first()?, stride)),
            _ => offset += index * stride,
        }
    }
    Some(Instruction::Address { out, base, offset, indices })
}
