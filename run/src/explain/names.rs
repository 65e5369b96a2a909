//! Elements in the op's terms, such as `A[4, 0..16]`.

use super::Element;
use crate::emulation::Emulation;
use crate::tensor::Tensor;
use ukembed_diagnostics::join;
use ukembed_probes::launch::Launch;
use ukembed_probes::oracle::Oracle;

/// So many ranges of one buffer are spelt out.
const MOST_RANGES: usize = 3;

pub(super) struct Names<'a> {
    tensors: &'a [Tensor],
    /// One for each buffer.
    names: Vec<String>,
}

impl<'a> Names<'a> {
    /// Those of a product are A, B and C. Any other op's are numbered, as `ukembed match` numbers them.
    pub(super) fn of(emulation: &'a Emulation<'a>) -> Self {
        let buffers = &emulation.launch.buffers;
        let numbered = |position: usize| {
            let is_written = buffers[position].is_written;
            let number =
                buffers[..position].iter().filter(|it| it.is_written == is_written).count();
            format!("{}{number}", if is_written { "out" } else { "in" })
        };
        let mut names = Vec::from_iter((0..buffers.len()).map(numbered));
        if let Oracle::Product(oracle) = emulation.oracle {
            let scales: &[_] =
                if oracle.product.is_scaled() { &["A_scale", "B_scale"] } else { &[] };
            for (buffer, name) in
                oracle.bindings.iter().zip([&["A", "B"], scales, &["C", "bias"]].concat())
            {
                names[*buffer] = name.into();
            }
        }
        Self { tensors: &emulation.tensors, names }
    }

    pub(super) fn of_one(&self, element: Element) -> String {
        self.of_all(&[element])
    }

    /// The elements are in order.
    pub(super) fn of_all(&self, elements: &[Element]) -> String {
        let buffers = elements.chunk_by(|a, b| a.buffer == b.buffer);
        Vec::from_iter(buffers.map(|same| self.of_one_buffer(same))).join(" and ")
    }

    fn of_one_buffer(&self, mut elements: &[Element]) -> String {
        let mut ranges = Vec::new();
        while !elements.is_empty() && ranges.len() < MOST_RANGES {
            let (range, count) = self.first_range(elements);
            ranges.push(range);
            elements = &elements[count..];
        }
        match elements.len() {
            0 => join(ranges),
            rest => format!("{} and {rest} more", join(ranges)),
        }
    }

    /// As many of the first as follow each other along one dimension, and their count.
    pub(super) fn first_range(&self, elements: &[Element]) -> (String, usize) {
        let Element { buffer, position } = elements[0];
        let tensor = &self.tensors[buffer];
        let first = tensor.indices(position);
        let length_along = |dimension: usize| {
            let stride: u64 = tensor.sizes[dimension + 1..].iter().product();
            let line = (0..tensor.sizes[dimension] - first[dimension])
                .map(|it| Element { buffer, position: position + it * stride });
            line.zip(elements).take_while(|(a, b)| a == *b).count()
        };
        let longest = (0..first.len()).map(|it| (length_along(it), it)).max();
        let mut indices = Vec::from_iter(first.iter().map(u64::to_string));
        if let Some((length @ 2.., dimension)) = longest {
            indices[dimension] += &format!("..{}", first[dimension] + length as u64);
        }
        (format!("{}[{}]", self.names[buffer], join(indices)), longest.map_or(1, |it| it.0))
    }
}

/// Which of a kernel's `count` parameters gets a buffer, where that can be told.
pub(crate) fn parameter_of(
    buffer: usize,
    launch: &Launch,
    oracle: &Oracle,
    count: usize,
) -> Option<usize> {
    if let Oracle::Product(oracle) = oracle {
        return oracle.bindings.iter().position(|it| *it == buffer).filter(|it| *it < count);
    }
    let mut order = Vec::from_iter(0..launch.buffers.len());
    order.sort_by_key(|it| launch.buffers[*it].is_written);
    order.iter().position(|it| *it == buffer).filter(|_| order.len() == count)
}
