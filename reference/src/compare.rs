//! What a workgroup wrote, against the plain product for its tile.

use crate::map::{Mark, map};
use crate::operands::Operands;
use crate::tile::Tile;
use std::cell::Cell;
use ukembed_emulate::{Format, Place, Written};

/// What the kernel is to leave in its accumulator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expected {
    /// The product, added to what it held.
    Sum,
    /// That, or the product alone, from a kernel that is known to ignore what it held. Where the
    /// accumulator is an input, IREE can add it after the kernel.
    SumOrProduct,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DifferenceKind {
    Wrong,
    Unwritten,
    /// A write outside the tile.
    Stray,
}

#[derive(Clone, Debug)]
pub struct Difference {
    pub kind: DifferenceKind,
    /// What the kernel does, such as "never writes 12 of a tile's 256 elements".
    pub message: String,
    /// The instruction that stored the element in the message.
    pub store: Option<Place>,
    /// A picture of the tile.
    pub map: Option<String>,
}

/// At most one of each kind. `None` if `should_stop` said so.
pub fn compare(
    operands: &Operands<'_>,
    written: &[Written],
    expected: Expected,
    should_stop: &dyn Fn() -> bool,
) -> Option<Vec<Difference>> {
    let (matmul, accumulator) = (operands.matmul, operands.matmul.accumulator());
    let runs = &written[written.partition_point(|run| run.buffer < accumulator)..];
    let runs = &runs[..runs.partition_point(|run| run.buffer == accumulator)];
    let output = Output { runs, format: matmul.format_of(accumulator), last_found: Cell::new(0) };
    // IREE may deal tiles to workgroups in any order, so a workgroup's is the one that it wrote in.
    let Some((first, _)) = output.positions().next() else {
        return Some(vec![Difference::new(DifferenceKind::Unwritten, "writes nothing".into())]);
    };
    let tile = Tile::around(matmul, first);
    let mut elements = Vec::new();
    for (position, product) in
        tile.positions().into_iter().zip(tile.products(operands, should_stop)?)
    {
        elements.push(Element {
            position,
            right: operands.consumed(position, operands.start(position) + product),
            of_product: operands.consumed(position, product),
            got: output.get(position),
        });
    }
    let comparison = Comparison { operands, tile, output, elements };
    let to_input = written.iter().find(|run| run.buffer != accumulator);
    let stray = comparison.stray(first).or_else(|| to_input.map(Difference::write_to_input));
    let all = [comparison.wrong(expected), comparison.unwritten(), stray];
    Some(all.into_iter().flatten().collect())
}

impl Difference {
    pub fn new(kind: DifferenceKind, message: String) -> Self {
        Self { kind, message, store: None, map: None }
    }

    pub fn write_to_input(run: &Written) -> Self {
        let message = format!("writes out of bounds: operand {} is an input", run.buffer);
        Self { store: Some(run.place), ..Self::new(DifferenceKind::Stray, message) }
    }
}

/// The writes to the accumulator.
struct Output<'a> {
    runs: &'a [Written],
    format: Format,
    /// The next element is most often in the same run, or in the one after it.
    last_found: Cell<usize>,
}

impl Output<'_> {
    fn element_bytes(&self) -> u64 {
        self.format.bits().div_ceil(8).into()
    }

    /// Each element of which a byte was written, and the instruction that did it.
    fn positions(&self) -> impl Iterator<Item = (u64, Place)> {
        self.runs.iter().flat_map(|run| {
            let end = (run.offset + run.bytes.len() as u64).div_ceil(self.element_bytes());
            (run.offset / self.element_bytes()..end).map(|position| (position, run.place))
        })
    }

    /// The runs from the last one that starts at or before an element.
    fn runs_from(&self, position: u64) -> &[Written] {
        let is_before = |run: &Written| run.offset <= position * self.element_bytes();
        let is_last_before = |index: &usize| {
            self.runs.get(*index).is_some_and(is_before)
                && !self.runs.get(index + 1).is_some_and(is_before)
        };
        let near = [self.last_found.get(), self.last_found.get() + 1];
        let search = || self.runs.partition_point(is_before).saturating_sub(1);
        self.last_found.set(near.into_iter().find(is_last_before).unwrap_or_else(search));
        &self.runs[self.last_found.get()..]
    }

    /// `None` unless all of the element's bytes were written.
    fn get(&self, position: u64) -> Option<f64> {
        let (mut runs, mut bits) = (self.runs_from(position), 0);
        for index in 0..self.element_bytes() {
            let offset = position * self.element_bytes() + index;
            if runs.get(1).is_some_and(|next| next.offset == offset) {
                runs = &runs[1..];
            }
            let run = runs.first()?;
            let byte = run.bytes.get(offset.checked_sub(run.offset)? as usize)?;
            bits |= u64::from(*byte) << (8 * index);
        }
        Some(self.format.decode(bits))
    }
}

struct Element {
    position: u64,
    right: f64,
    /// What it would be, had the accumulator held zero.
    of_product: f64,
    got: Option<f64>,
}

impl Element {
    fn mark(&self) -> Mark {
        match self.got {
            None => Mark::Unwritten,
            Some(got) if got == self.right => Mark::Right,
            Some(_) => Mark::Wrong,
        }
    }

    fn is_product(&self) -> bool {
        self.got.is_none_or(|got| got == self.of_product)
    }
}

struct Comparison<'a> {
    operands: &'a Operands<'a>,
    tile: Tile<'a>,
    output: Output<'a>,
    elements: Vec<Element>,
}

impl Comparison<'_> {
    fn marked(&self, mark: Mark) -> impl Iterator<Item = &Element> {
        self.elements.iter().filter(move |element| element.mark() == mark)
    }

    /// The first element with a mark, "3 of a tile's 256 elements", and a picture.
    fn describe(&self, mark: Mark) -> Option<(&Element, String, String)> {
        let index = self.elements.iter().position(|element| element.mark() == mark)?;
        let marks: Vec<_> = self.elements.iter().map(Element::mark).collect();
        let share = format!("{} of a tile's {} elements", self.marked(mark).count(), marks.len());
        Some((&self.elements[index], share, map(&marks, self.tile.width(), index)))
    }

    fn name(&self, position: u64) -> String {
        self.operands.matmul.name_of(position)
    }

    fn wrong(&self, expected: Expected) -> Option<Difference> {
        if expected == Expected::SumOrProduct && self.elements.iter().all(Element::is_product) {
            return None;
        }
        let (element, share, map) = self.describe(Mark::Wrong)?;
        let mut message = format!(
            "computes {share} wrongly: {} is {}, and should be {}",
            self.name(element.position),
            element.got?,
            // Adding 0 turns -0 into 0.
            element.right + 0.0
        );
        if self.marked(Mark::Wrong).all(Element::is_product) {
            message += ". Each lacks just what the accumulator held";
        }
        let store = self.output.runs_from(element.position).first().map(|run| run.place);
        Some(Difference { kind: DifferenceKind::Wrong, message, store, map: Some(map) })
    }

    fn unwritten(&self) -> Option<Difference> {
        let (element, share, map) = self.describe(Mark::Unwritten)?;
        let message = format!("never writes {share}, such as {}", self.name(element.position));
        Some(Difference { map: Some(map), ..Difference::new(DifferenceKind::Unwritten, message) })
    }

    /// `first` is the element by which the tile was found.
    fn stray(&self, first: u64) -> Option<Difference> {
        let in_tile = self.elements.iter().filter(|element| element.got.is_some()).count() as u64;
        let bytes: usize = self.output.runs.iter().map(|run| run.bytes.len()).sum();
        if bytes as u64 == in_tile * self.output.element_bytes() {
            return None;
        }
        let (position, store) = self.output.positions().find(|(at, _)| !self.tile.holds(*at))?;
        let (stray, first) = (self.name(position), self.name(first));
        let message = format!("writes out of bounds: {stray} is in another tile than {first}");
        Some(Difference { store: Some(store), ..Difference::new(DifferenceKind::Stray, message) })
    }
}
