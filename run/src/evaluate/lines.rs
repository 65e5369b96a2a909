//! Which elements of the buffers some results are made of.

use super::plan::Plan;
use crate::tensor::Tensor;
use std::collections::HashSet;
use ukembed_probes::formula::Source;

/// The elements of one buffer, in lines of one length. A line is what one reduction goes through,
/// such as a row. An element that none goes through is a line by itself.
#[derive(Clone, Default)]
pub struct Lines {
    pub length: usize,
    /// Line after line.
    positions: Vec<u64>,
}

impl Lines {
    /// For a function with no formula, whose reduction is taken to be along the last dimension.
    pub fn of_rows(tensor: &Tensor) -> Self {
        let length = tensor.sizes.last().copied().unwrap_or(1) as usize;
        Self { length, positions: (0..tensor.elements()).collect() }
    }

    pub fn count(&self) -> usize {
        self.positions.len().checked_div(self.length).unwrap_or(0)
    }

    pub fn elements(&self) -> usize {
        self.positions.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u64]> {
        self.positions.chunks(self.length.max(1))
    }
}

struct Search<'a> {
    plan: &'a Plan<'a>,
    /// By buffer. Where one is read in several ways, the longest lines stay.
    found: Vec<Lines>,
    /// The node, the operand, the first position and the length of each line that was followed.
    followed: HashSet<(usize, usize, u64, usize)>,
    /// How many more elements it may look at.
    room: usize,
}

impl Plan<'_> {
    /// The lines of each of `buffers` that these elements of stored buffers need. `None` if it takes
    /// more than `most` elements to find them.
    pub fn lines(
        &self,
        buffers: usize,
        results: impl Iterator<Item = (usize, u64)>,
        most: usize,
    ) -> Option<Vec<Lines>> {
        let found = vec![Lines::default(); buffers];
        let mut search = Search { plan: self, found, followed: HashSet::new(), room: most };
        for (buffer, position) in results {
            search.follow(self.formula.stored_in(buffer), &[position])?;
        }
        Some(search.found)
    }
}

impl Search<'_> {
    fn follow(&mut self, source: Source, line: &[u64]) -> Option<()> {
        self.room = self.room.checked_sub(line.len())?;
        match source {
            Source::Unset => {}
            Source::Buffer(buffer) => self.record(buffer, line),
            Source::Result { node, result } if self.plan.nodes[node].points.is_some() => {
                for position in line {
                    self.follow_reduction(node, result, *position)?;
                }
            }
            Source::Result { node, result } => self.follow_elementwise(node, result, line)?,
        }
        Some(())
    }

    fn record(&mut self, buffer: usize, line: &[u64]) {
        let lines = &mut self.found[buffer];
        if line.len() > lines.length {
            *lines = Lines { length: line.len(), positions: Vec::new() };
        }
        if line.len() == lines.length {
            lines.positions.extend(line);
        }
    }

    fn follow_reduction(&mut self, number: usize, result: usize, position: u64) -> Option<()> {
        let node = &self.plan.nodes[number];
        let indices = node.indices(result, position);
        for (operand, access) in node.accesses.iter().enumerate() {
            let source = access.operand.source;
            let first = access.position(&indices);
            if source != Source::Unset && self.followed.insert((number, operand, first, 0)) {
                let mut line = Vec::from_iter(access.moves.iter().map(|moved| first + moved));
                line.dedup();
                self.follow(source, &line)?;
            }
        }
        Some(())
    }

    fn follow_elementwise(&mut self, number: usize, result: usize, line: &[u64]) -> Option<()> {
        let node = &self.plan.nodes[number];
        for (operand, access) in node.accesses[..node.first_start].iter().enumerate() {
            let read =
                line.iter().map(|position| access.position(&node.indices(result, *position)));
            let mut read = Vec::from_iter(read);
            read.dedup();
            if self.followed.insert((number, operand, *read.first()?, read.len())) {
                self.follow(access.operand.source, &read)?;
            }
        }
        for (start, access) in node.accesses.iter().enumerate().skip(node.first_start) {
            if start == node.first_start + result && node.reads(start) {
                self.follow(access.operand.source, line)?;
            }
        }
        Some(())
    }
}
