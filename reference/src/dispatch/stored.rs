//! What workgroups stored in one buffer, against what should be there.

use super::tensor::{Region, Tensor};
use super::tolerance::{Rounding, Tolerance};
use crate::compare::{Difference, DifferenceKind};
use crate::map::{Mark, map};
use ukembed_emulate::{Buffer, Format, Place, Written};

pub struct Stored<'a> {
    tensor: &'a Tensor,
    /// What messages call the buffer.
    name: &'a str,
    pub region: Region,
    /// One for each element of the region.
    elements: Vec<Element>,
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
    pub wrong: Option<Difference>,
    /// Why the values were not judged, if they were not.
    pub undecided: Option<&'static str>,
    /// Whether that is for want of finite values in the reference.
    pub lacks_numbers: bool,
}

impl<'a> Stored<'a> {
    /// The least box that holds these writes, if there are any.
    pub fn region_of(tensor: &Tensor, runs: &[&Written]) -> Option<Region> {
        let size = tensor.element_bytes() as u64;
        let mut bounds = vec![(u64::MAX, 0); tensor.sizes.len()];
        for run in runs {
            for mut position in
                run.offset / size..(run.offset + run.bytes.len() as u64).div_ceil(size)
            {
                for ((least, most), size) in bounds.iter_mut().zip(&tensor.sizes).rev() {
                    (*least, *most) = ((*least).min(position % size), (*most).max(position % size));
                    position /= size;
                }
            }
        }
        runs.first()?;
        Some(Region {
            starts: bounds.iter().map(|(least, _)| *least).collect(),
            sizes: bounds.iter().map(|(least, most)| most - least + 1).collect(),
        })
    }

    /// The format must be of whole bytes.
    pub fn new(tensor: &'a Tensor, name: &'a str, region: Region, runs: &[&Written]) -> Self {
        let elements = vec![Element::default(); region.elements() as usize];
        let mut stored = Self { tensor, name, region, elements };
        for run in runs {
            stored.put(run.offset, &run.bytes, Some(run.place));
        }
        stored
    }

    /// Takes each byte that was not stored to hold what it did before.
    pub fn keep_the_rest(&mut self, before: &dyn Buffer) {
        let mut bytes = vec![0; before.size() as usize];
        before.fill(0, &mut bytes);
        self.put(0, &bytes, None);
    }

    /// A byte that is known stays.
    fn put(&mut self, offset: u64, bytes: &[u8], store: Option<Place>) {
        let size = self.tensor.element_bytes() as u64;
        for (byte, offset) in bytes.iter().zip(offset..) {
            let Some(count) = self.region.count_of(offset / size, &self.tensor.sizes) else {
                continue;
            };
            let (element, part) = (&mut self.elements[count], offset % size);
            if element.known & 1 << part == 0 {
                element.bits |= u64::from(*byte) << (8 * part);
                element.known |= 1 << part;
                element.store = element.store.or(store);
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

    pub fn unwritten(&self) -> Option<Difference> {
        let mark = |element| self.value(element).map_or(Mark::Unwritten, |_| Mark::Right);
        let marks: Vec<_> = self.elements.iter().map(mark).collect();
        let (first, share, map) = self.describe(&marks, Mark::Unwritten)?;
        let message =
            format!("never writes {share}, such as {:?}", self.region.indices(first as u64));
        Some(Difference { kind: DifferenceKind::Unwritten, message, store: None, map: Some(map) })
    }

    /// `wanted` has each element of the region. With no `rounding`, they must be met exactly.
    pub fn compare(&self, wanted: &[f64], rounding: Option<Rounding>) -> Comparison {
        let of_rounding = |rounding| Tolerance::new(rounding, self.tensor.format, wanted);
        let tolerance = rounding.map_or(Tolerance::EXACT, of_rounding);
        let (mut marks, mut has_doubt) = (Vec::new(), false);
        for (element, wanted) in self.elements.iter().zip(wanted) {
            marks.push(match self.value(element) {
                None => Mark::Unwritten,
                // Back ends differ in what they make of a NaN and of an overflow.
                Some(_) if !wanted.is_finite() => Mark::Right,
                Some(got) if (got - wanted).abs() <= tolerance.around(*wanted) => Mark::Right,
                Some(got) if tolerance.may_be_rounding(got, *wanted) => {
                    has_doubt = true;
                    Mark::Right
                }
                Some(_) => Mark::Wrong,
            });
        }
        let finite = wanted.iter().filter(|number| number.is_finite()).count();
        let lacks_numbers = finite * 4 < wanted.len() * 3;
        let undecided = if lacks_numbers {
            Some("over a quarter of its results are not finite on seeded inputs")
        } else {
            has_doubt.then_some("it sums in so narrow a type that its difference may be rounding")
        };
        Comparison { wrong: self.wrong(&marks, wanted, tolerance), undecided, lacks_numbers }
    }

    fn wrong(&self, marks: &[Mark], wanted: &[f64], tolerance: Tolerance) -> Option<Difference> {
        let (first, share, map) = self.describe(marks, Mark::Wrong)?;
        let (element, indices) = (&self.elements[first], self.region.indices(first as u64));
        let (got, allowed) = (self.value(element)?, tolerance.around(wanted[first]));
        let (got, wanted) = (self.shown(got), self.shown(wanted[first]));
        let mut message =
            format!("computes {share} wrongly: {indices:?} is {got}, and should be {wanted}");
        if allowed > 0.0 {
            message += &format!(" to within {allowed:.1e}");
        }
        Some(Difference {
            kind: DifferenceKind::Wrong,
            message,
            store: element.store,
            map: Some(map),
        })
    }

    /// With no more digits than its type has. Adding 0 turns -0 into 0.
    fn shown(&self, number: f64) -> String {
        match self.tensor.format {
            Format::F64 | Format::Int(_) => (number + 0.0).to_string(),
            _ => (number as f32 + 0.0).to_string(),
        }
    }

    /// The first element with a mark, "3 of 256 elements of result 0", and a picture.
    fn describe(&self, marks: &[Mark], mark: Mark) -> Option<(usize, String, String)> {
        let first = marks.iter().position(|it| *it == mark)?;
        let count = marks.iter().filter(|it| **it == mark).count();
        let share = format!("{count} of {} elements of {}", marks.len(), self.name);
        let width = self.region.sizes.last().copied().unwrap_or(1);
        Some((first, share, map(marks, width as usize, first)))
    }
}
