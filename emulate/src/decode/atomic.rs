//! Atomics. A mnemonic is a memory, an operation and a type: `global_atomic` `add` `f32`, or `ds` `max` `i32`.

use super::transfer::Data;
use super::{Decoded, Decoder};
use crate::instruction::{Addressing, Atomic, Change, Op, Piece, Register, Span, Transfer, Width};
use crate::memory::Touch;
use crate::opcodes;

/// gfx9 leaves out the type of an integer, and says `_x2` for one of 64 bits.
const UNTYPED: [(&str, &str, char); 11] = [
    ("add", "add", 'u'),
    ("sub", "sub", 'u'),
    ("smin", "min", 'i'),
    ("smax", "max", 'i'),
    ("umin", "min", 'u'),
    ("umax", "max", 'u'),
    ("and", "and", 'b'),
    ("or", "or", 'b'),
    ("xor", "xor", 'b'),
    ("swap", "swap", 'b'),
    ("cmpswap", "cmpswap", 'b'),
];

/// Each operation that is a row of the table of opcodes, and its kind.
const COMPUTED: [(&str, &str); 8] = [
    ("add", "sum"),
    ("pk_add", "sum"),
    ("sub", "sum"),
    ("min", "minimum"),
    ("max", "maximum"),
    ("and", "and"),
    ("or", "or"),
    ("xor", "xor"),
];

/// A mnemonic without its memory, as its operation and its type.
fn split(name: &str) -> Option<(String, String)> {
    let (short, bits) = name.strip_suffix("_x2").map_or((name, 32), |short| (short, 64));
    if let Some((_, operation, letter)) = UNTYPED.iter().find(|it| it.0 == short) {
        return Some(((*operation).into(), format!("{letter}{bits}")));
    }
    let (operation, of_type) = name.rsplit_once('_')?;
    Some((operation.replace("_rtn", "").replace("_num", ""), of_type.into()))
}

impl Decoder<'_> {
    pub(super) fn atomic(&mut self, name: &str) -> Decoded<Option<Op>> {
        let in_memory =
            name.split_once("_atomic_").or(name.split_once('_').filter(|it| it.0 == "ds"));
        let Some((memory, (operation, of_type))) =
            in_memory.and_then(|(memory, rest)| Some((memory, split(rest)?)))
        else {
            return Ok(None);
        };
        let words = match (&of_type[of_type.len().saturating_sub(2)..], &operation[..]) {
            ("32", _) | ("16", "pk_add") => 1,
            ("64", _) => 2,
            _ => return Ok(None),
        };
        let computed = COMPUTED.iter().find(|it| it.0 == operation).and_then(|(_, kind)| {
            let operation = operation.trim_start_matches("pk_");
            let mut names = ["v_{}_", "v_{}_nc_", "s_{}_"]
                .into_iter()
                .map(|it| it.replace("{}", operation) + &of_type);
            Some((names.find_map(|name| opcodes::find(&name))?, *kind))
        });
        let compares =
            ["cmpswap", "cmpst", "cmpstore"].contains(&&operation[..]) && of_type.starts_with('b');
        let exchanges = ["swap", "wrxchg", "storexchg"].contains(&&operation[..]);
        if computed.is_none() && !compares && !exchanges
            || !["ds", "global", "flat", "buffer"].contains(&memory)
        {
            return Ok(None);
        }

        let returns = if memory == "ds" { name.contains("_rtn") } else { self.returns_old_value() };
        let mut result =
            (returns && memory != "buffer").then(|| self.written_vectors(words)).transpose()?;
        // Outside workgroup memory, what is compared follows the operand in its registers.
        let operands = if compares && memory != "ds" { 2 } else { 1 };
        let width = |words: usize| Width { bytes: 4 * words, is_signed: false, half: None };
        let mut data = Data { touch: Touch::Write, width: width(operands * words), register: 0 };
        let addressing = match memory {
            "ds" => self.workgroup(&mut data)?,
            "buffer" => self.buffer(&mut data)?,
            _ => self.by_pointer(memory, &mut data)?,
        };
        let addressing = addressing.with_scale_at_most(4 * words as u32);
        if returns && memory == "buffer" {
            self.writes.push(Span::whole(Register::Vector(data.register), words));
            result = Some(data.register);
        }
        let change = match computed {
            Some((opcode, _)) => Change::Computed(opcode),
            None if exchanges => Change::Exchange,
            None if memory != "ds" => Change::ExchangeIfEqual(data.register + words),
            None if operation == "cmpstore" => Change::ExchangeIfEqual(self.read_vectors(words)?),
            // gfx9 has the two the other way round.
            None => Change::ExchangeIfEqual(std::mem::replace(
                &mut data.register,
                self.read_vectors(words)?,
            )),
        };
        let kind = computed.map(|(_, kind)| kind).filter(|_| result.is_none());
        Ok(Some(Op::Transfer(Transfer {
            touch: Touch::Atomic,
            addressing,
            width: width(words),
            pieces: vec![Piece::new(self.offset(), data.register)],
            transpose: None,
            atomic: Some(Atomic { change, result, kind, retry: None }),
        })))
    }

    fn returns_old_value(&mut self) -> bool {
        let by_flag = ["glc", "sc0"].into_iter().any(|flag| self.statement.flag(flag));
        let by_hint =
            self.statement.modifier("th", Some).is_some_and(|hint| hint.contains("RETURN"));
        self.skip_cache_policy();
        by_flag || by_hint
    }
}

impl Addressing {
    /// A compare-and-exchange has twice the registers of what it accesses.
    fn with_scale_at_most(mut self, bytes: u32) -> Self {
        if let Self::Global { scale, .. } = &mut self {
            *scale = bytes.min(*scale);
        }
        self
    }
}
