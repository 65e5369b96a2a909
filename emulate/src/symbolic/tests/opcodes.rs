//! Each row that has a rule is run on seeded operands of every shape, with seeded modifiers.

use std::collections::{HashMap, HashSet};

use fastrand::Rng;

use super::super::cell::Cell;
use super::super::term::{COMPOUND, Kind};
use super::super::{Algebra, Extreme, Rule, Term};
use super::numbers::Number;
use super::{Twins, known};
use crate::Format::{self, *};
use crate::byte::Byte;
use crate::decode::decode;
use crate::instruction::{
    Calculation, Destination, Extension, Field, Op, Origin, Register, Rest, Source,
};
use crate::opcodes::{self, Opcode, Type};
use crate::target::{Family, Target};
use crate::wave::Shadow;

const TARGET: Target = Target { family: Family::Cdna3, lanes: 32 };
const FORMATS: [Format; 12] = [
    F16,
    Bf16,
    F32,
    F64,
    Int(8),
    Int(16),
    Int(32),
    Int(64),
    F8E4M3,
    F8E5M2,
    F8E4M3Fnuz,
    F8E5M2Fnuz,
];
const CONSTANTS: [u64; 12] =
    [0, 1, 3, 8, 16, 24, 0xffff, 0xff00, 0x3f80_0000, 0x0504_0100, 0x0c09_0702, 0x10_0008];
/// Sources are in the first four pairs of registers.
const RESULT: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Floats {
    /// Their products and sums are exact, in any order.
    Short,
    /// A conversion rounds them.
    Long,
    SomeNans,
}

/// What each term stands for.
struct Meanings<'a> {
    algebra: &'a Algebra,
    bits: HashMap<u64, u64>,
    /// The terms whose numbers were worked out with no opcode.
    trusted: HashSet<u64>,
}

impl Meanings<'_> {
    fn key(&self, term: Term) -> u64 {
        let term = self.algebra.closed(term);
        if term.is_compound() { term.0 & !COMPOUND } else { term.0 }
    }

    /// Returns whether it is trusted.
    fn check(&mut self, term: Term, format: Format, bits: u64) -> Result<bool, String> {
        let key = self.key(term);
        let known = *self.bits.entry(key).or_insert(bits);
        let [a, b] = [known, bits].map(|it| format.decode(it));
        match known == bits || !matches!(format, Int(_)) && (a == b || a.is_nan() && b.is_nan()) {
            true => Ok(self.trusted.contains(&key)),
            false => Err(format!("one {format:?} term is both {a} and {b}")),
        }
    }

    fn trust(&mut self, number: Number<'_>) {
        if number.term.loss().is_none() {
            self.check(number.term, number.format, number.bits).unwrap();
            self.trusted.insert(self.key(number.term));
        }
    }

    /// Returns whether any of the bytes is of a trusted term.
    fn check_bytes(&mut self, bytes: &[(Cell, u8)]) -> Result<bool, String> {
        let mut has_trusted = false;
        for (first, (cell, number)) in bytes.iter().enumerate() {
            let index = (cell.0 >> 56 & 7) as usize;
            let wanted =
                |term: Term| self.bits.get(&self.key(term)).map(|it| it.to_le_bytes()[index]);
            let wanted = match self.algebra.format_of(cell.term()) {
                _ if cell.is_known() => Some(cell.number()),
                _ if cell.term().is(Kind::Sign) => {
                    let widths =
                        [8, 16, 32, 64].into_iter().filter(|bits| *bits > 8 * index as u32);
                    widths
                        .filter_map(|it| wanted(Term::atom(Int(it), cell.term().payload())))
                        .next()
                        .map(u8::sign)
                }
                Some(Int(_)) => wanted(cell.term()),
                _ => None,
            };
            if wanted.is_some_and(|it| it != *number) {
                return Err(format!("byte {first} is {number:#x}, and its cell says {wanted:x?}"));
            }
            has_trusted |= wanted.is_some() && !cell.is_known();
            for format in FORMATS {
                let Some(own) = bytes[first..].get(..format.bits() as usize / 8) else { continue };
                let (cells, numbers): (Vec<_>, Vec<_>) = own.iter().copied().unzip();
                let term = self.algebra.read(&cells, format);
                if term.loss().is_none() && Cell::bits(&cells).is_none() {
                    let bits = numbers.iter().rev().fold(0, |bits, it| bits << 8 | u64::from(*it));
                    has_trusted |= self.check(term, format, bits)?;
                }
            }
        }
        Ok(has_trusted)
    }
}

/// For each of four sources, eight bytes of numbers of each format.
fn inputs<'a>(algebra: &'a Algebra, floats: Floats, random: &mut Rng) -> [Vec<Vec<Number<'a>>>; 4] {
    let mut position = 0;
    let mut number = |format: Format| {
        let bits = match (format, floats) {
            (Int(bits), _) => random.u64(..) >> (64 - bits),
            (_, Floats::SomeNans) if random.u8(..3) == 0 => format.round(f64::NAN),
            (_, Floats::Long) => format.round(random.f64() * 8.0 - 4.0),
            _ => format.round(f64::from(random.i8(-7..=7))),
        };
        position += 1;
        Number::input(algebra, format, position, bits)
    };
    [(); 4].map(|()| FORMATS.map(|it| (0..64 / it.bits()).map(|_| number(it)).collect()).into())
}

/// Works out each expression that an op could ask for of the sources' first numbers.
fn trust_expressions(
    meanings: &mut Meanings<'_>,
    inputs: &[Vec<Vec<Number<'_>>>; 4],
    floats: Floats,
) {
    use Extreme::*;
    let mut results = Vec::new();
    for (kind, format) in FORMATS.into_iter().enumerate() {
        results.extend(inputs.iter().flat_map(|it| &it[kind]));
        let [a, b, c] = [0, 1, 2].map(|source| inputs[source][kind][0]);
        results.extend([a.add(b), a.add(b.negate()), b.add(a.negate()), a.multiply(b), a.negate()]);
        results.extend((!a.is_integer()).then(|| a.absolute()));
        let extremes = [Max, Min, UnsignedMax, UnsignedMin].into_iter().take(if a.is_integer() {
            4
        } else {
            2
        });
        results.extend(extremes.flat_map(|it| [a.extreme(it, b), a.extreme(it, b).extreme(it, c)]));
        if floats == Floats::Long {
            continue;
        }
        results.extend([a.add(b).add(c), a.multiply(b).add(c)]);
        for (wide, sum) in
            FORMATS.into_iter().enumerate().filter(|(_, it)| it.bits() == 32 || *it == format)
        {
            for signs in (0..4).filter(|_| a.is_integer() == matches!(sum, Int(_))) {
                let widened = |source: usize, element: usize| match inputs[source][kind][element] {
                    it if it.is_integer() && signs >> source & 1 == 0 => it.zero_extend(sum),
                    it => it.convert(sum),
                };
                let products = (0..32 / format.bits() as usize)
                    .map(|it| widened(0, it).multiply(widened(1, it)));
                let start = inputs[2][wide][0];
                results.extend(products.clone().take(1).flat_map(|it| [it, it.add(start)]));
                results.push(products.fold(start, Number::add));
            }
        }
    }
    for result in results {
        meanings.trust(result);
        for format in
            FORMATS.into_iter().filter(|it| result.format != Int(64) || matches!(it, Int(_)))
        {
            meanings.trust(result.convert(format));
            meanings.trust(result.zero_extend(format));
        }
    }
}

/// The bytes of a source: most often numbers of its own type, or of the `shared` format.
fn operand(
    own: &[Vec<Number<'_>>],
    kind: Type,
    shared: usize,
    random: &mut Rng,
) -> Vec<(Cell, u8)> {
    let of_kind = FORMATS.iter().position(|it| {
        Type::Float(*it) == kind || *it == Int(kind.bits()) && kind == Type::Int(it.bits())
    });
    let all = |format: usize| Vec::from_iter(own[format].iter().flat_map(|it| it.bytes()));
    let first = own[shared][0].bytes();
    let above = |byte: (Cell, u8)| first.iter().copied().chain([byte; 8]).take(8).collect();
    match (random.u8(..12), of_kind) {
        (0..5, Some(format)) => all(format),
        (5..7, _) => all(shared),
        (7, _) => above(first.last().map(|(cell, number)| (cell.sign(), number.sign())).unwrap()),
        (8, _) => above((Cell::ZERO, 0)),
        (9, _) => [known(random.u64(..), 4), vec![(Cell::UNWRITTEN, 0x5a); 4]].concat(),
        _ => known(CONSTANTS[random.usize(..CONSTANTS.len())], 8),
    }
}

fn calculation(opcode: &'static Opcode, random: &mut Rng) -> Calculation {
    let part = |random: &mut Rng| {
        [Field::nth(random.u32(..4), 8), Field::nth(random.u32(..2), 16)][random.usize(..2)]
    };
    let mut sources = Vec::new();
    for (index, kind) in opcode.sources.iter().enumerate() {
        let mut source = Source::plain(Origin::Register(Register::Vector(2 * index)), kind.bits());
        let sign = 1 << (kind.bits() - 1);
        match random.u8(..24) {
            _ if *kind == Type::Flag => source.origin = Origin::Constant(random.u64(..2)),
            0 => source.flipped = sign,
            1 => source.cleared = sign,
            _ if kind.bits() == 64 => {}
            2 => source.field = part(random),
            3 => source = Source { field: part(random), extension: Extension::Sign, ..source },
            4 if kind.bits() == 32 => {
                source = Source {
                    field: Field::nth(random.u32(..2), 16),
                    extension: [Extension::F16ToF32, Extension::Bf16ToF32][random.usize(..2)],
                    ..source
                }
            }
            _ => {}
        }
        sources.push(source);
    }
    let destination = opcode.result.map(|kind| match random.usize(..16) {
        rest @ 0..3 if kind.bits() <= 32 => Destination {
            register: Register::Vector(RESULT),
            field: part(random),
            rest: [Rest::Zeroed, Rest::Kept, Rest::SignExtended][rest],
        },
        _ => Destination::plain(Register::Vector(RESULT), kind.bits()),
    });
    Calculation::new(opcode, sources, destination)
}

/// Gives each lane the same whole words.
fn fill(twins: &mut Twins<'_>, first: usize, bytes: &[(Cell, u8)]) {
    for (word, register) in bytes.as_chunks::<4>().0.iter().zip(first..) {
        twins.numbers.vectors[register].fill(u32::from_le_bytes(word.map(|it| it.1)));
        let (cells, lanes) = (word.map(|it| it.0), TARGET.all_lanes());
        twins.symbols.set_vector(&mut twins.registers, register, lanes, u32::MAX, |_| cells);
    }
}

#[test]
fn what_a_rule_gives_is_what_its_row_computes() {
    let mut rows = opcodes::rows();
    rows.retain(|(_, it)| !matches!(it.rule, None | Some(Rule::TestsForNan { .. })));
    let mut shown = HashSet::new();
    for (seed, floats) in (0..).zip([Floats::Short, Floats::Long, Floats::SomeNans].repeat(2)) {
        let (algebra, random) = (&Algebra::new(seed), &mut Rng::with_seed(seed));
        let inputs = inputs(algebra, floats, random);
        let mut meanings = Meanings { algebra, bits: HashMap::new(), trusted: HashSet::new() };
        trust_expressions(&mut meanings, &inputs, floats);
        let mut twins = Twins::new(TARGET, algebra);
        for (name, opcode) in &rows {
            // A product with a constant can be rounded, too, before a sum or with it.
            let rounds_twice =
                opcode.sources.len() > 2 && matches!(opcode.result, Some(Type::Float(_)));
            for trial in (0..200).filter(|_| !(rounds_twice && floats == Floats::Long)) {
                let shared = random.usize(..FORMATS.len());
                for (index, kind) in opcode.sources.iter().enumerate() {
                    let own = &inputs[index];
                    let bytes = match index < 2 && trial % 4 == 0 {
                        true => own[shared].iter().flat_map(|it| it.bytes()).collect(),
                        false => operand(own, *kind, shared, random),
                    };
                    fill(&mut twins, 2 * index, &bytes);
                }
                fill(&mut twins, RESULT, &known(0x0807_0605_0403_0201, 8));
                twins.run(&Op::Vector(vec![calculation(opcode, random)]));
                let checked = meanings.check_bytes(&twins.get(RESULT, 5));
                if checked.unwrap_or_else(|why| panic!("{name}, seed {seed}, trial {trial}: {why}"))
                {
                    shown.insert(name);
                }
            }
        }
    }
    // Those only keep their low bytes known.
    let unshown = rows.iter().filter(|(name, it)| {
        !shown.contains(name) && !matches!(it.rule, Some(Rule::Carries(None)))
    });
    assert_eq!(Vec::from_iter(unshown.map(|(name, _)| *name)), [""; 0]);
}

/// What `v8` gets from this code, with two f32 in `v0` and `v1`.
fn after<'a>(code: &str, inputs: [Number<'a>; 2]) -> [(Cell, u8); 8] {
    let mut twins = Twins::new(TARGET, inputs[0].algebra);
    inputs.iter().enumerate().for_each(|(register, it)| fill(&mut twins, register, &it.bytes()));
    code.split(" / ").for_each(|text| twins.run(&decode(text, TARGET, &HashMap::new()).op));
    twins.get(RESULT, 5)
}

#[test]
fn only_the_right_steps_round_to_bf16() {
    const TO_BF16: &str = "v_bfe_u32 v2, v0, 16, 1 / v_add3_u32 v2, v2, v0, 0x7fff / v_or_b32 v3, 0x400000, v0 / \
        v_cmp_u_f32 vcc_lo, v0, v0 / v_cndmask_b32 v8, v2, v3, vcc_lo";
    let changes = [
        ("", ""),
        ("16, 1", "17, 1"),
        ("0x7fff", "0x8000"),
        ("v2, v2, v0", "v2, v2, v1"),
        ("0x400000", "0x4000"),
        ("cmp_u", "cmp_o"),
        ("vcc_lo, v0, v0", "vcc_lo, v1, v1"),
        ("vcc_lo, v0, v0", "vcc_lo, v0, v1"),
    ];
    let mut random = Rng::with_seed(1);
    let ties_and_nans =
        [0x3f80_8000, 0x3f81_8000, 0x7f80_0001, 0x7fff_ffff, 0x7f7f_ffff, 0xff80_0000];
    let algebra = &Algebra::new(1);
    for _ in 0..40 {
        let mut bits =
            || if random.bool() { random.u32(..) } else { random.choice(ties_and_nans).unwrap() };
        let [a, b] = [0, 1].map(|position| Number::input(algebra, F32, position, bits().into()));
        let wanted = a.convert(Bf16);
        for (old, new) in changes {
            let bytes = after(&TO_BF16.replace(old, new), [a, b]);
            let got = algebra.read(&bytes.map(|it| it.0)[2..], Bf16);
            assert_eq!(algebra.is_as_good(got, wanted.term), old.is_empty(), "{old} -> {new}");
            let mut meanings = Meanings { algebra, bits: HashMap::new(), trusted: HashSet::new() };
            meanings.trust(wanted);
            meanings.check_bytes(&bytes).unwrap();
        }
    }
}
