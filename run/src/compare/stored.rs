//! What workgroups stored in a region of one buffer, against what should be there.

use super::map::{Mark, map};
use super::tolerance::{Rounding, Tolerance};
use crate::region::Region;
use crate::tensor::Tensor;
use crate::verdict::{Difference, DifferenceKind};
use ukembed_emulate::{Buffer, Format, Place, Written};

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

/// The right values of a region's elements.
#[derive(Default)]
pub struct Wanted {
    pub values: Vec<f64>,
    /// With none, they must be met exactly.
    pub rounding: Option<Rounding>,
    /// For a product, what they would be had its accumulator held zero.
    pub without_start: Vec<f64>,
    /// Whether all of those together are right too.
    pub may_lack_start: bool,
}

#[derive(Debug, Default)]
pub struct Comparison {
    /// At most one of each kind.
    pub differences: Vec<Difference>,
    /// Why the values were not judged, if they were not.
    pub undecided: Option<&'static str>,
    /// Whether that is for want of finite values in the reference.
    pub lacks_numbers: bool,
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
            while !bytes.is_empty() {
                let (own, rest) = bytes.split_at(bytes.len().min(size as usize - first_byte));
                match stored.region.count_of(position) {
                    Some(count) => stored.elements[count].put(first_byte, own, Some(run.place)),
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

    /// With nothing `wanted`, only which elements were written is judged.
    pub fn compare(&self, wanted: &Wanted) -> Comparison {
        let lacks_start = wanted.may_lack_start
            && (0..self.elements.len()).all(|it| self.lacks_just_start(it, wanted));
        let values = if lacks_start { &wanted.without_start } else { &wanted.values };
        let of_rounding = |rounding| Tolerance::new(rounding, self.tensor.format, values);
        let tolerance = wanted.rounding.map_or(Tolerance::EXACT, of_rounding);
        let mut marks = Vec::new();
        let mut has_doubt = false;
        for (count, element) in self.elements.iter().enumerate() {
            // Back ends differ in what they make of a NaN and of an overflow.
            let right = values.get(count).copied().filter(|it| it.is_finite());
            marks.push(match (self.value(element), right) {
                (None, _) => Mark::Unwritten,
                (_, None) => Mark::Right,
                (Some(got), Some(right)) if (got - right).abs() <= tolerance.around(right) => {
                    Mark::Right
                }
                (Some(got), Some(right)) if tolerance.may_be_rounding(got, right) => {
                    has_doubt = true;
                    Mark::Right
                }
                _ => Mark::Wrong,
            });
        }
        let finite = values.iter().filter(|number| number.is_finite()).count();
        let lacks_numbers = finite * 4 < values.len() * 3;
        let undecided = if lacks_numbers {
            Some("over a quarter of its results are not finite on seeded inputs")
        } else {
            has_doubt.then_some("it sums in so narrow a type that its difference may be rounding")
        };
        let wrong = self.wrong(&marks, wanted, tolerance);
        let undecided = undecided.filter(|_| wrong.is_none());
        let differences =
            [wrong, self.unwritten(&marks), self.stray()].into_iter().flatten().collect();
        Comparison { differences, undecided, lacks_numbers }
    }

    fn unwritten(&self, marks: &[Mark]) -> Option<Difference> {
        let (first, share, map) =
            self.describe(marks, Mark::Unwritten).filter(|_| self.is_owned)?;
        let message = format!("never writes {share}, such as {:?}", self.indices(first));
        Some(Difference { map: Some(map), ..Difference::new(DifferenceKind::Unwritten, message) })
    }

    fn stray(&self) -> Option<Difference> {
        let (positions, store) = self.stray?;
        let [first, stray] = positions.map(|it| self.tensor.indices(it));
        let message = format!("writes out of bounds: {stray:?} is in another tile than {first:?}");
        Some(Difference { store: Some(store), ..Difference::new(DifferenceKind::Stray, message) })
    }

    fn lacks_just_start(&self, count: usize, wanted: &Wanted) -> bool {
        self.value(&self.elements[count])
            .is_none_or(|got| wanted.without_start.get(count) == Some(&got))
    }

    fn wrong(&self, marks: &[Mark], wanted: &Wanted, tolerance: Tolerance) -> Option<Difference> {
        let (first, share, map) = self.describe(marks, Mark::Wrong)?;
        let element = &self.elements[first];
        let right = wanted.values[first];
        let [got, expected] = [self.value(element)?, right].map(|number| self.shown(number));
        let at = self.indices(first);
        let mut message =
            format!("computes {share} wrongly: {at:?} is {got}, and should be {expected}");
        let allowed = tolerance.around(right);
        if allowed > 0.0 {
            message += &format!(" to within {allowed:.1e}");
        }
        let mut wrong = (0..marks.len()).filter(|count| marks[*count] == Mark::Wrong);
        if wrong.all(|count| self.lacks_just_start(count, wanted)) {
            message += ". Each lacks just what the accumulator held";
        }
        let wrong = Difference::new(DifferenceKind::Wrong, message);
        Some(Difference { store: element.store, map: Some(map), ..wrong })
    }

    fn indices(&self, count: usize) -> Vec<u64> {
        self.tensor.indices(self.region.position(count as u64))
    }

    /// With no more digits than its type has. Adding 0 turns -0 into 0.
    fn shown(&self, number: f64) -> String {
        match self.tensor.format {
            Format::F64 | Format::Int(_) => (number + 0.0).to_string(),
            _ => (number as f32 + 0.0).to_string(),
        }
    }

    /// The first element with a mark, "3 of a tile's 256 elements", and a picture.
    fn describe(&self, marks: &[Mark], mark: Mark) -> Option<(usize, String, String)> {
        let first = marks.iter().position(|it| *it == mark)?;
        let count = marks.iter().filter(|it| **it == mark).count();
        let share = match self.operand {
            Some(operand) => format!("{count} of {} elements of operand {operand}", marks.len()),
            None => format!("{count} of a tile's {} elements", marks.len()),
        };
        Some((first, share, map(marks, self.region.width(), first)))
    }
}

impl Element {
    /// A byte that is known stays.
    #[inline]
    fn put(&mut self, first_byte: usize, bytes: &[u8], store: Option<Place>) {
        for (byte, part) in bytes.iter().zip(first_byte..) {
            if self.known & 1 << part == 0 {
                self.bits |= u64::from(*byte) << (8 * part);
                self.known |= 1 << part;
                self.store = self.store.or(store);
            }
        }
    }
}
