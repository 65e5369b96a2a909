//! The arithmetic of terms.
//!
//! Two terms are equal if they differ only in the order of a sum, of a product's two factors or of
//! a maximum, in whether a product is rounded before it is added, or in a zero that is added or a
//! one that is multiplied. Nothing else is assumed: a product does not distribute over a sum, and
//! a value does not cancel its negation. Every other operation gives a new atom, drawn at random
//! for that operation and argument. A rounding is one of those, so precision cannot be lost unseen.

use std::cell::RefCell;

use super::extremes::Extremes;
use super::field::Field;
use super::loss::Cause;
use super::term::{PAYLOAD, Term};
use super::trace::{Making, Trace, Value};
use crate::Format;
use crate::each::each;

/// So many constants that data met are kept.
const MOST_CONSTANTS: usize = 16;

pub struct Algebra {
    pub(super) field: Field,
    pub(super) extremes: RefCell<Extremes>,
    constants: RefCell<Vec<f64>>,
    pub(super) trace: Option<RefCell<Trace>>,
}

/// What a new atom is of. Each format, and each `variant`, has a function of its own.
#[derive(Clone, Copy)]
pub(super) enum Function {
    Input,
    /// One of the two numbers in a byte.
    Half,
    FloatConstant,
    IntegerConstant,
    /// What a compound comes to.
    Value,
    Rounded,
    Negated,
    Absolute,
    Unsigned,
    /// A member of a maximum or a minimum, and all members together.
    Member,
    Extreme,
    /// Only a trace has these two.
    Unfollowed,
    Moved,
}

impl Algebra {
    pub fn new(seed: u64) -> Self {
        Self {
            field: Field::new(seed),
            extremes: RefCell::default(),
            constants: RefCell::default(),
            trace: None,
        }
    }

    /// The name of a random function.
    #[inline]
    pub(super) fn name(function: Function, format: Format, variant: u64) -> u64 {
        variant << 16 | Term::atom(format, 0).0 >> 56 << 8 | function as u64
    }

    #[inline]
    pub(super) fn apply(
        &self,
        function: Function,
        format: Format,
        variant: u64,
        argument: u64,
    ) -> u64 {
        let key = self.field.key(Self::name(function, format, variant));
        self.record(self.field.random(key, argument), || match function {
            Function::FloatConstant | Function::IntegerConstant => Making::Constant,
            _ => Making::Function(Value::of_fingerprint(argument)),
        })
    }

    /// The number that has these bits in the format.
    #[inline]
    pub fn constant(&self, format: Format, bits: u64) -> Term {
        if bits == 0 && format != Format::F8E8M0 {
            return Term::atom(format, 0);
        }
        let number = format.decode(bits);
        let fingerprint = match format {
            _ if number == 0.0 => 0,
            _ if number == 1.0 => self.field.one,
            Format::Int(width) => {
                let signed = crate::bits::signed(bits.cast_signed(), width).cast_unsigned();
                self.apply(Function::IntegerConstant, Format::Int(64), 0, signed)
            }
            _ => {
                let number = if number.is_nan() { f64::NAN } else { number };
                self.apply(Function::FloatConstant, Format::F64, 0, number.to_bits())
            }
        };
        Term::atom(format, fingerprint)
    }

    /// The same value as one symbol, unless it is lost.
    #[inline]
    pub(super) fn as_atom(&self, term: Term) -> Term {
        let term = self.closed(term);
        match term.format() {
            Some(format) if term.is_compound() && term.payload() != 0 => {
                Term::atom(format, self.apply(Function::Value, format, 0, term.payload()))
            }
            Some(format) => Term::atom(format, term.payload()),
            None => Term::lost_with([term]),
        }
    }

    #[inline]
    pub fn add(&self, a: Term, b: Term) -> Term {
        let [a, b] = [self.closed(a), self.closed(b)];
        match (a.payload(), b.payload()) {
            _ if !a.can_add(b) => Term::lost_with([a, b]),
            (0, _) => b,
            (_, 0) => a,
            (left, right) => {
                let making = || Making::Sum([left, right].map(Value::of_fingerprint));
                a.compound(self.record(self.field.add(left, right), making))
            }
        }
    }

    #[inline]
    pub fn multiply(&self, a: Term, b: Term) -> Term {
        let [a, b] = [self.closed(a), self.closed(b)];
        let is_float = !matches!(a.format(), Some(Format::Int(_)));
        match (a.payload(), b.payload()) {
            _ if !a.can_add(b) => Term::lost_with([a, b]),
            (one, _) if one == self.field.one => b,
            (_, one) if one == self.field.one => a,
            (0, 1..) | (1.., 0) if is_float => Term::lost(Cause::ZeroTimesData),
            _ => {
                let (left, right) = (self.as_atom(a).payload(), self.as_atom(b).payload());
                let making = || Making::Product([left, right].map(Value::of_fingerprint));
                a.compound(self.record(self.field.multiply(left, right), making))
            }
        }
    }

    pub fn subtract(&self, a: Term, b: Term) -> Term {
        self.add(a, self.negate(b))
    }

    pub fn negate(&self, term: Term) -> Term {
        self.within_format(Function::Negated, term)
    }

    /// Of a float.
    pub fn absolute(&self, term: Term) -> Term {
        self.within_format(Function::Absolute, term)
    }

    /// The function must give zero for zero.
    fn within_format(&self, function: Function, term: Term) -> Term {
        let atom = self.as_atom(term);
        match atom.format().filter(|_| atom.payload() != 0) {
            Some(format) => Term::atom(format, self.apply(function, format, 0, atom.payload())),
            None => atom,
        }
    }

    /// To the nearest float, or from a signed integer to one with more or fewer bits.
    #[inline]
    pub fn convert(&self, term: Term, to: Format) -> Term {
        use Format::{F32, F64, Int};
        let term = self.closed(term);
        let Some(from) = term.format() else { return Term::lost_with([term]) };
        let is_wider = to.bits() > from.bits();
        match (from, to) {
            _ if from == to => term,
            // The low bits of a sum or a product follow from those of its operands.
            (Int(_), Int(_)) if !is_wider => Term::atom(to, 0).compound(term.payload()),
            (Int(_), Int(_)) => Term::atom(to, self.as_atom(term).payload()),
            (_, Int(_)) => Term::lost(Cause::NoRule),
            (from, F32 | F64) if is_wider && !matches!(from, Int(_)) => {
                Term::atom(to, self.as_atom(term).payload())
            }
            _ => Term::atom(to, self.apply(Function::Rounded, to, 0, self.as_atom(term).payload())),
        }
    }

    #[inline(always)]
    pub fn convert_each(&self, terms: &mut [Term], to: Format) {
        let Some(first) = terms.first().copied() else { return };
        let mut differences = 0;
        each!(at in terms.len() => { differences |= terms[at].0 ^ first.0 });
        let are_alike = differences & !PAYLOAD == 0;
        let converted = self.convert(first, to);
        let is_atom = first.format().is_some() && !first.is_compound();
        // Whether an atom keeps its fingerprint depends only on the formats.
        if are_alike
            && is_atom
            && converted.format().is_some()
            && converted.payload() == first.payload()
            && first.payload() != 0
        {
            each!(at in terms.len() => { terms[at].0 ^= first.0 ^ converted.0 });
        } else {
            terms.iter_mut().for_each(|term| *term = self.convert(*term, to));
        }
    }

    /// From an unsigned integer to a wider one.
    pub fn zero_extend(&self, term: Term, to: Format) -> Term {
        let atom = self.as_atom(term);
        match (atom.format(), to) {
            (Some(from @ Format::Int(narrow)), Format::Int(wide)) if narrow < wide => {
                match atom.payload() {
                    0 => Term::atom(to, 0),
                    payload => Term::atom(to, self.apply(Function::Unsigned, from, 0, payload)),
                }
            }
            _ => Term::lost_with([atom]),
        }
    }

    /// Whether `got` is `wanted`, or is the same sum of floats in a wider format and then rounded.
    #[inline]
    pub fn is_as_good(&self, got: Term, wanted: Term) -> bool {
        let [got, wanted] = [self.closed(got), self.closed(wanted)];
        let Some(format) = wanted.format().filter(|it| got.format() == Some(*it)) else {
            return false;
        };
        let is_rounded_from = |wider: Format| {
            let sum = Term::atom(wider, 0).compound(wanted.payload());
            wider.bits() > format.bits() && self.convert(sum, format).payload() == got.payload()
        };
        let is_float_sum = wanted.is_compound() && !matches!(format, Format::Int(_));
        got.payload() == wanted.payload()
            || is_float_sum && [Format::F32, Format::F64].into_iter().any(is_rounded_from)
    }

    /// The first constants that an instruction held against data.
    pub fn constants_met(&self) -> Vec<f64> {
        self.constants.borrow().clone()
    }

    pub(super) fn note_constant(&self, number: f64) {
        let mut constants = self.constants.borrow_mut();
        if constants.len() < MOST_CONSTANTS && number.is_normal() && !constants.contains(&number) {
            constants.push(number);
        }
    }
}
