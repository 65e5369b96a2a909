//! For an atomic that the hardware lacks, LLVM loads the old value, computes the new one, and repeats a
//! compare-and-exchange until no other thread has come between. This finds such loops, and what each computes.

use std::ops::Range;

use crate::Unmodelled;
use crate::instruction::{
    Addressing, Atomic, BufferAddress, Change, Instruction, Op, Retry, Span, Transfer,
};
use crate::memory::Touch;

/// `texts` has each instruction as it was written.
pub(crate) fn find_retried_atomics(code: &mut [Instruction], texts: &[String]) {
    for exchange in 0..code.len() {
        let Some(body) = loop_around(code, exchange) else { continue };
        let load = first_load(code, exchange, &body);
        if texts[body.clone()].iter().any(|text| takes_a_part(text)) {
            let what =
                "an atomic on fewer than 32 bits, or another loop of exchanges that masks bits";
            code[load.unwrap_or(exchange)].op = Op::Unmodelled(Unmodelled(what.into()));
            continue;
        }
        let kind = kind_of(&texts[body.clone()]);
        let registers = written(&code[body.clone()]).collect();
        if let Op::Transfer(Transfer { atomic: Some(atomic), .. }) = &mut code[exchange].op {
            atomic.kind = kind;
            atomic.retry = Some(Box::new(Retry { body, registers }));
        }
        // The load races with nothing, since a stale value only costs a turn.
        if let Some(Op::Transfer(load)) = load.map(|position| &mut code[position].op) {
            let result = Some(load.pieces[0].register);
            load.atomic = Some(Atomic { change: Change::None, result, kind, retry: None });
            load.touch = Touch::Atomic;
        }
    }
}

/// `None` unless there is a compare-and-exchange at this position, in a loop with no other branch.
fn loop_around(code: &[Instruction], exchange: usize) -> Option<Range<usize>> {
    let Op::Transfer(Transfer { atomic: Some(atomic), .. }) = &code[exchange].op else {
        return None;
    };
    let is_branch = |position: &usize| matches!(code[*position].op, Op::Branch { .. });
    let end = (exchange..code.len()).find(is_branch)?;
    let Op::Branch { target, .. } = code[end].op else { return None };
    let is_retried = matches!(atomic.change, Change::ExchangeIfEqual(_))
        && target <= exchange
        && !(target..exchange).any(|position| is_branch(&position));
    is_retried.then_some(target..end)
}

fn written(code: &[Instruction]) -> impl Iterator<Item = usize> {
    code.iter().flat_map(|it| &it.writes).flat_map(Span::vectors)
}

/// The load of the value that the first turn compares. There is none if LLVM knew that value from a store.
fn first_load(code: &[Instruction], exchange: usize, body: &Range<usize>) -> Option<usize> {
    let Op::Transfer(own) = &code[exchange].op else { return None };
    let is_its_load = |position: usize, load: &Transfer| {
        let [piece] = &load.pieces[..] else { return false };
        let between = &code[position + 1..body.start];
        let has_same_address = address_registers(load.addressing)
            == address_registers(own.addressing)
            && piece.offset == own.pieces[0].offset;
        // LLVM may work out the address twice. The value is then known as the one that each turn renews.
        let is_renewed = written(&code[body.clone()]).any(|it| it == piece.register);
        let is_stored = |it: &Instruction| {
            matches!(it.op, Op::Transfer(Transfer { touch: Touch::Write, .. }))
                && it.reads.iter().any(|span| span.vectors().contains(&piece.register))
        };
        std::mem::discriminant(&load.addressing) == std::mem::discriminant(&own.addressing)
            && load.width.bytes == own.width.bytes
            && (has_same_address || is_renewed)
            && !between.iter().any(is_stored)
            && !written(between).any(|it| it == piece.register)
    };
    for position in (0..body.start).rev() {
        match &code[position].op {
            Op::Transfer(load @ Transfer { touch: Touch::Read, transpose: None, .. })
                if is_its_load(position, load) =>
            {
                return Some(position);
            }
            Op::Barrier { .. } | Op::Transfer(Transfer { touch: Touch::Atomic, .. }) => break,
            _ => {}
        }
    }
    None
}

fn address_registers(addressing: Addressing) -> [Option<usize>; 3] {
    match addressing {
        Addressing::Workgroup { vector } | Addressing::Flat { vector } => {
            [Some(vector), None, None]
        }
        Addressing::Global { vector, scalar, .. } => [Some(vector), scalar, None],
        Addressing::Scratch { vector, scalar, .. } => [vector, scalar, None],
        Addressing::Buffer(BufferAddress { resource, index, offset, .. }) => {
            [offset, Some(resource), index]
        }
    }
}

/// Whether it works on a part of a word. The exchange then has bytes that the source's atomic has not.
fn takes_a_part(text: &str) -> bool {
    let words = ["and", "lshl", "lshr", "lshlrev", "lshrrev", "perm", "bfi", "bfe", "b16", "f16"];
    operations(text).any(|it| !it.starts_with("pk_") && it.split('_').any(|it| words.contains(&it)))
}

/// The mnemonics of a vector instruction, without their `v_`. A dual one has two.
fn operations(text: &str) -> impl Iterator<Item = &str> {
    let mnemonics = text.split("::").filter_map(|half| half.split_whitespace().next());
    mnemonics.filter_map(|it| Some(it.strip_prefix("v_")?.trim_start_matches("dual_")))
}

/// That of the one sum, maximum or minimum that a loop computes. `None` if it computes anything else.
fn kind_of(body: &[String]) -> Option<&'static str> {
    const CARRIES: [&str; 6] = ["mov_", "cndmask_", "cmp_eq_u", "cmp_ne_u", "cmp_o_", "cmp_u_"];
    let mut kinds = Vec::new();
    for half in body.iter().flat_map(|text| text.split("::")) {
        let Some(operation) = operations(half).next().map(|it| it.trim_start_matches("pk_")) else {
            continue;
        };
        let mut sources = half.split(',').skip(1).map(str::trim);
        // The maximum of a number and itself only quiets a NaN.
        let is_idle = operation.starts_with("max_") && sources.next() == sources.next();
        match operation.split('_').next() {
            _ if is_idle || CARRIES.iter().any(|it| operation.starts_with(it)) => {}
            Some("add") => kinds.push("sum"),
            Some("max" | "maximum" | "maximum3") => kinds.push("maximum"),
            Some("min" | "minimum" | "minimum3") => kinds.push("minimum"),
            _ => return None,
        }
    }
    kinds.pop().filter(|_| kinds.is_empty())
}
