//! What workgroups stored in a region of one buffer, against what should be there.

use super::bias::bias;
use super::map::{Mark, map};
use super::tolerance::{Rounding, Tolerance};
use super::wanted::Wanted;
use crate::evaluate::Interval;
use crate::formats::shown;
use crate::region::Region;
use crate::tensor::Tensor;
use crate::verdict::{Difference, DifferenceKind};
use ukembed_emulate::{Buffer, Place, Written};

/// A buffer is filled in blocks of this many bytes.
const BLOCK: u64 = 64;

pub struct Stored<'a> {
    tensor: &'a Tensor,
    pub region: Region,
    /// The buffer's position, unless messages are to speak of a tile.
    operand: Option<usize>,
    /// One for each element of the region.
    elements: Vec<Element>,
    /// The positions of the first write and of the first outside the region, with that one's instruction.
    stray: Option<([u64; 2], Place)>,
    /// Whether each of its elements had to be written by these workgroups.
    pub is_owned: bool,
}

#[derive(Clone, Copy, Default)]
struct Element {
    bits: u64,
    /// One bit for each of its bytes that is known.
    known: u8,
    store: Option<Place>,
}

#[derive(Debug, Default)]
pub struct Comparison {
    /// At most one of each kind.
    pub differences: Vec<Difference>,
    /// The positions of the elements that are wrong.
    pub wrong: Vec<u64>,
    /// Why the values were not judged, if they were not.
    pub undecided: Option<&'static str>,
}

impl<'a> Stored<'a> {
    /// The format must be of whole bytes.
    pub fn new(
        tensor: &'a Tensor,
        operand: Option<usize>,
        region: Region,
        runs: &[&Written],
    ) -> Self {
        let elements = vec![Element::default(); region.elements() as usize];
        let mut stored = Self { tensor, region, operand, elements, stray: None, is_owned: false };
        let size = tensor.element_bytes() as u64;
        for run in runs {
            let mut position = run.offset / size;
            let mut first_byte = (run.offset % size) as usize;
            let mut bytes = &run.bytes[..];
            // The number of the element, and how many follow it side by side in the region too.
            let mut place: Option<(usize, u64)> = None;
            while !bytes.is_empty() {
                let (own, rest) = bytes.split_at(bytes.len().min(size as usize - first_byte));
                let next = place.and_then(|(count, left)| Some((count + 1, left.checked_sub(1)?)));
                place = next.or_else(|| stored.region.stretch_at(position));
                match place {
                    Some((count, _)) => {
                        stored.elements[count].put(first_byte, own, Some(run.place))
                    }
                    None if stored.stray.is_some() => {}
                    None => stored.stray = Some(([runs[0].offset / size, position], run.place)),
                }
                position += 1;
                first_byte = 0;
                bytes = rest;
            }
        }
        stored
    }

    /// Takes each byte that was not stored to hold what it did before.
    pub fn keep_the_rest(&mut self, before: &dyn Buffer) {
        let size = self.tensor.element_bytes();
        for (element, count) in self.elements.iter_mut().zip(0..) {
            if element.known.count_ones() as usize != size {
                let offset = self.region.position(count) * size as u64;
                let start = offset - offset % BLOCK;
                let mut block = vec![0; BLOCK.min(before.size() - start) as usize];
                before.fill(start, &mut block);
                element.put(0, &block[(offset - start) as usize..][..size], None);
            }
        }
    }

    fn value(&self, element: &Element) -> Option<f64> {
        let is_whole = element.known.count_ones() as usize == self.tensor.element_bytes();
        is_whole.then(|| self.tensor.format.decode(element.bits))
    }

    /// How many elements were stored.
    pub fn count(&self) -> u64 {
        self.elements.iter().filter_map(|element| self.value(element)).count() as u64
    }

    /// What is stored as its element number `count`, if all of that is.
    pub(crate) fn get(&self, count: usize) -> Option<f64> {
        self.value(&self.elements[count])
    }

    /// With nothing `wanted`, only which elements were written is judged.
    pub fn compare(&self, wanted: &Wanted) -> Comparison {
        let lacks_start = wanted.may_lack_start
            && (0..self.elements.len()).all(|it| self.lacks_just_start(it, wanted));
        let values = if lacks_start { &wanted.without_start } else { &wanted.values };
        let tolerance = self.tolerance(wanted.rounding, values);
        let mut marks = Vec::with_capacity(self.elements.len());
        let mut has_doubt = false;
        for (count, element) in self.elements.iter().enumerate() {
            marks.push(match (self.value(element), values.get(count).copied()) {
                (None, _) => Mark::Unwritten,
                (_, None) => Mark::Right,
                (Some(got), Some(right)) if right.holds(got) || tolerance.accepts(got, right) => {
                    Mark::Right
                }
                (Some(got), Some(right)) if tolerance.may_be_rounding(got, right) => {
                    has_doubt = true;
                    Mark::Right
                }
                _ => Mark::Wrong,
            });
        }
        let wrong = self.wrong(&marks, wanted, tolerance).or_else(|| self.biased(wanted));
        let undecided = (has_doubt && wrong.is_none())
            .then_some("it sums in so narrow a type that its difference may be rounding");
        let marked = (0..marks.len()).filter(|count| marks[*count] == Mark::Wrong);
        let mut positions = Vec::from_iter(marked.map(|it| self.region.position(it as u64)));
        if positions.is_empty() {
            positions.extend(wrong.as_ref().and_then(|it| it.position));
        }
        let differences =
            [wrong, self.unwritten(&marks), self.stray()].into_iter().flatten().collect();
        Comparison { differences, wrong: positions, undecided }
    }

    fn tolerance(&self, rounding: Option<Rounding>, values: &[Interval]) -> Tolerance {
        rounding.map_or(Tolerance::EXACT, |it| Tolerance::new(it, self.tensor.format, values))
    }

    /// The numbers of its elements that are not within `rounding` of these values.
    pub(crate) fn beyond(&self, values: &[Interval], rounding: Option<Rounding>) -> Vec<usize> {
        let tolerance = self.tolerance(rounding, values);
        let is_off = |count: &usize| {
            self.get(*count).is_some_and(|it| !tolerance.accepts(it, values[*count]))
        };
        (0..values.len()).filter(is_off).collect()
    }

    /// In a wider type, a right kernel's approximation leans by more than its last rounding does.
    fn biased(&self, wanted: &Wanted) -> Option<Difference> {
        let rounding = wanted.rounding.filter(|it| !it.has_narrow_sums && it.typical.is_none())?;
        if self.tensor.format.bits() > 16 && !rounding.to_integers {
            return None;
        }
        let got = self.elements.iter().map(|element| self.value(element));
        let (first, way) = bias(got.zip(wanted.values.iter().copied()))?;
        let example = self.example(first, wanted.values[first], 0.0)?;
        let message =
            format!("does not round to the nearest: its errors are all {way}, as where {example}");
        Some(self.at(first, Difference::new(DifferenceKind::Wrong, message)))
    }

    fn unwritten(&self, marks: &[Mark]) -> Option<Difference> {
        let (first, share, map) =
            self.describe(marks, Mark::Unwritten).filter(|_| self.is_owned)?;
        let message = format!("never writes {share}, such as {:?}", self.indices(first));
        let (before, after) = self.elements.split_at(first);
        let store = before.iter().rev().chain(after).find_map(|element| element.store);
        Some(Difference {
            map: Some(map),
            store,
            ..Difference::new(DifferenceKind::Unwritten, message)
        })
    }

    fn stray(&self) -> Option<Difference> {
        let (positions, store) = self.stray?;
        let [first, stray] = positions.map(|it| self.tensor.indices(it));
        let message = format!("writes out of bounds: {stray:?} is in another tile than {first:?}");
        Some(Difference { store: Some(store), ..Difference::new(DifferenceKind::Stray, message) })
    }

    fn lacks_just_start(&self, count: usize, wanted: &Wanted) -> bool {
        self.get(count)
            .is_none_or(|got| wanted.without_start.get(count).is_some_and(|it| it.holds(got)))
    }

    fn wrong(&self, marks: &[Mark], wanted: &Wanted, tolerance: Tolerance) -> Option<Difference> {
        let (first, share, map) = self.describe(marks, Mark::Wrong)?;
        let right = wanted.values[first];
        let example = self.example(first, right, tolerance.around(right.middle()))?;
        let mut message = format!("computes {share} wrongly: {example}");
        let mut wrong = (0..marks.len()).filter(|count| marks[*count] == Mark::Wrong);
        if wrong.all(|count| self.lacks_just_start(count, wanted)) {
            message += ". Each lacks just what the accumulator held";
        }
        let wrong = self.at(first, Difference::new(DifferenceKind::Wrong, message));
        Some(Difference { map: Some(map), ..wrong })
    }

    /// Such as "[2, 2] is 3, and should be 5".
    fn example(&self, count: usize, right: Interval, tolerance: f64) -> Option<String> {
        let shown = |number| shown(self.tensor.format, number);
        let tolerance = if tolerance.is_finite() { tolerance } else { 0.0 };
        let allowed = (right.high - right.low) / 2.0 + tolerance;
        let numbers = match right.middle() {
            _ if !right.has_number() || right.low == right.high && !allowed.is_normal() => {
                shown(right.middle())
            }
            middle if allowed < middle.abs() => {
                format!("{} to within {allowed:.1e}", shown(middle))
            }
            _ => format!(
                "from {} to {}",
                shown(right.low - tolerance),
                shown(right.high + tolerance)
            ),
        };
        let or_nan = if right.has_nan && right.has_number() { ", or NaN" } else { "" };
        let got = shown(self.get(count)?);
        Some(format!("{:?} is {got}, and should be {numbers}{or_nan}", self.indices(count)))
    }

    fn at(&self, count: usize, difference: Difference) -> Difference {
        let position = Some(self.region.position(count as u64));
        Difference { store: self.elements[count].store, position, ..difference }
    }

    fn indices(&self, count: usize) -> Vec<u64> {
        self.tensor.indices(self.region.position(count as u64))
    }

    /// The first element with a mark, "3 of a tile's 256 elements", and a picture.
    fn describe(&self, marks: &[Mark], mark: Mark) -> Option<(usize, String, String)> {
        let first = marks.iter().position(|it| *it == mark)?;
        let count = marks.iter().filter(|it| **it == mark).count();
        let share = match self.operand {
            Some(operand) => format!("{count} of {} elements of operand {operand}", marks.len()),
            None => format!("{count} of a tile's {} elements", marks.len()),
        };
        let noun = if self.operand.is_some() { "result" } else { "tile" };
        Some((first, share, map(marks, self.region.width(), first, noun)))
    }
}

impl Element {
    /// A byte that is known stays.
    #[inline]
    fn put(&mut self, first_byte: usize, bytes: &[u8], store: Option<Place>) {
        if let (0, &[a, b, c, d]) = (self.known | first_byte as u8, bytes) {
            *self = Self { bits: u32::from_le_bytes([a, b, c, d]).into(), known: 0xf, store };
            return;
        }
        for (byte, part) in bytes.iter().zip(first_byte..) {
            if self.known & 1 << part == 0 {
                self.bits |= u64::from(*byte) << (8 * part);
                self.known |= 1 << part;
                self.store = self.store.or(store);
            }
        }
    }
}
