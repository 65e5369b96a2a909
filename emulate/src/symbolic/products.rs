//! Many sums of products at once: each line of one set of factors with each line of another.

use super::algebra::Algebra;
use super::block::{Block, Method, ROWS};
use super::field::{Prime, residue};
use super::loss::Cause;
use super::term::{COMPOUND, Kind, PAYLOAD, Term};
use super::vectors::with_wide_vectors;
use crate::Format;
use crate::each::each;

/// Lines of factors, laid out for the CPU's vector instructions.
#[derive(Default)]
pub struct Factors {
    lines: usize,
    /// For each prime: by place along the lines, and then by line.
    residues: [Vec<u64>; 2],
    /// For each line, a bit for each factor that is zero, and a factor that is lost. It is empty
    /// where no line has either.
    flaws: Vec<(u128, Option<Term>)>,
}

impl Factors {
    /// The count of lines is a multiple of this.
    pub const LINES: usize = ROWS;
    /// The most factors in a line.
    pub const LONGEST: usize = 128;

    /// `terms` go by place along the lines, and then by line. They are lost unless they are of `format`.
    #[inline(always)]
    pub fn set(&mut self, algebra: &Algebra, terms: &mut [Term], lines: usize, format: Format) {
        assert!(lines.is_multiple_of(Self::LINES) && terms.len() <= lines * Self::LONGEST);
        self.lines = lines;
        self.flaws.clear();
        let blank = Term::atom(format, 0);
        let mut has_flaw = blank.is(Kind::Lost);
        // A term of another kind is a flaw, and so is zero.
        each!(at in terms.len() => { has_flaw |= (terms[at].0 ^ blank.0).wrapping_sub(1) >= PAYLOAD });
        if has_flaw {
            self.find_flaws(algebra, terms, format);
        }
        self.residues.iter_mut().for_each(|residues| residues.resize(terms.len(), 0));
        let [low, high] = self.residues.each_mut().map(|residues| &mut residues[..terms.len()]);
        each!(at in terms.len() => {
            low[at] = residue(terms[at].0, 0) as u64;
            high[at] = residue(terms[at].0, 1) as u64;
        });
    }

    /// It makes an atom of each term that is not lost, and 0 of each that is.
    fn find_flaws(&mut self, algebra: &Algebra, terms: &mut [Term], format: Format) {
        self.flaws.resize(self.lines, (0, None));
        for (place, terms) in terms.chunks_mut(self.lines).enumerate() {
            for (term, (zeros, lost)) in terms.iter_mut().zip(&mut self.flaws) {
                *term = algebra.as_atom(*term);
                if term.format() != Some(format) {
                    *lost = (*lost).max(Some(Term::lost_with([*term])));
                    *term = Term(0);
                }
                *zeros |= u128::from(term.payload() == 0) << place;
            }
        }
        if self.flaws.iter().all(|flaws| *flaws == (0, None)) {
            self.flaws.clear();
        }
    }
}

impl Algebra {
    /// Each set of factors is cut into `blocks` equal parts. For each line of `left`, `sums` gets a
    /// term for each line of the same part of `right`.
    pub fn sums_of_products(
        &self,
        [left, right]: [&Factors; 2],
        blocks: usize,
        format: Format,
        sums: &mut [Term],
    ) {
        let columns = right.lines / blocks;
        let sums = &mut sums[..left.lines * columns];
        let blank = Term::atom(format, 0).compound(0);
        sums.fill(blank);
        if blank.is(Kind::Lost) {
            return;
        }
        multiply([left, right], blocks, self.field.primes, sums);
        if left.flaws.is_empty() && right.flaws.is_empty() {
            return;
        }
        let flaws = |of: &Factors, line: usize| of.flaws.get(line).copied().unwrap_or_default();
        for (row, sums) in sums.chunks_mut(columns).enumerate() {
            for (sum, column) in sums.iter_mut().zip(row / (left.lines / blocks) * columns..) {
                let [(zeros, lost), (other_zeros, other_lost)] =
                    [flaws(left, row), flaws(right, column)];
                let is_open = zeros != other_zeros && !matches!(format, Format::Int(_));
                let by_zero = is_open.then_some(Term::lost(Cause::ZeroTimesData));
                *sum = lost.max(other_lost).or(by_zero).unwrap_or(*sum);
            }
        }
    }

    /// Adds each of `terms` to its own of `sums`.
    pub fn add_each(&self, sums: &mut [Term], terms: &[Term]) {
        let field = self.field;
        with_wide_vectors(
            #[inline(always)]
            || {
                let (terms, mut can_add) = (&terms[..sums.len()], true);
                each!(at in sums.len() => { can_add &= sums[at].can_add(terms[at]) });
                if can_add {
                    each!(at in sums.len() => {
                        sums[at].0 = sums[at].0 & !PAYLOAD | COMPOUND | field.add(sums[at].0, terms[at].0);
                    });
                } else {
                    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum = self.add(*sum, *term));
                }
            },
        );
    }
}

/// `sums` hold no fingerprint yet.
fn multiply([left, right]: [&Factors; 2], blocks: usize, primes: [Prime; 2], sums: &mut [Term]) {
    let (rows, columns) = (left.lines / blocks, right.lines / blocks);
    let method = Method::for_columns(columns);
    for (prime_index, prime) in primes.into_iter().enumerate() {
        let [lefts, rights] = [left, right].map(|it| &it.residues[prime_index][..]);
        for row in (0..left.lines).step_by(ROWS) {
            for column in (0..columns).step_by(method.columns) {
                (method.compute)(Block {
                    left: &lefts[row..],
                    left_stride: left.lines,
                    right: &rights[row / rows * columns + column..],
                    right_stride: right.lines,
                    sums: &mut sums[row * columns + column..],
                    sums_stride: columns,
                    places: lefts.len() / left.lines,
                    prime,
                    prime_index,
                });
            }
        }
    }
}
