//! One workgroup, run on symbols with a trace.

use super::Element;
use crate::emulation::Emulation;
use crate::tensor::Tensor;
use std::collections::HashMap;
use ukembed_emulate::trace::{ByValue, Making, Move, Step, Trace, Value};
use ukembed_emulate::{Algebra, Buffer, Cell, Place};

pub(super) struct Traced<'a> {
    pub tensors: &'a [Tensor],
    pub trace: Trace,
    /// What each element that it stored holds, and the instruction that stored it.
    pub stored: HashMap<Element, (Vec<Value>, Place)>,
    /// Each watched input whose place is known. That is each that was named as an element, or was loaded.
    pub elements: ByValue<Element>,
}

impl<'a> Traced<'a> {
    /// It watches `elements`, and `strangers` from an earlier run. `None` unless it ran to its end.
    pub(super) fn run(
        emulation: &'a Emulation<'a>,
        workgroup: u64,
        elements: &[Element],
        strangers: &[Value],
    ) -> Option<Self> {
        let tensors = &emulation.tensors;
        let mut algebra = Algebra::new(0);
        let buffers = emulation.symbol_buffers(&algebra);
        let value_of = |element: &Element| {
            algebra.value_of(algebra.inputs(&buffers[element.buffer], &[element.position])[0])
        };
        let mut elements = ByValue::from_iter(elements.iter().map(|it| (value_of(it), *it)));
        algebra.start_trace(elements.keys().chain(strangers).copied());

        let buffers = Vec::from_iter(buffers.iter().map(|it| it as &dyn Buffer<Cell>));
        let outcome = emulation.run_on_symbols(&buffers, &[workgroup], &algebra);
        let mut stored = HashMap::new();
        for run in &outcome.workgroups.first()?.written {
            let size = tensors[run.buffer].element_bytes();
            for (cells, position) in run.bytes.chunks(size).zip(run.offset / size as u64..) {
                let element = Element { buffer: run.buffer, position };
                stored.insert(element, (algebra.values_in(cells), run.place));
            }
        }
        let trace = algebra.finish_trace();
        for (_, making) in trace.values() {
            if let Making::Moved(from, Move { step: Step::Load, buffer, offset, .. }) = making
                && matches!(trace.making(*from), Some(Making::Input))
            {
                let position = offset / tensors.get(*buffer)?.element_bytes() as u64;
                elements.entry(*from).or_insert(Element { buffer: *buffer, position });
            }
        }
        (!trace.is_full()).then_some(Self { tensors, trace, stored, elements })
    }

    /// The results that it stored whose indices differ from this one's along one dimension at most.
    pub(super) fn results_in_line_with(&self, result: Element) -> Vec<Element> {
        let tensor = &self.tensors[result.buffer];
        let own = tensor.indices(result.position);
        let is_in_line = |other: &&Element| {
            let indices = || tensor.indices(other.position);
            other.buffer == result.buffer
                && own.iter().zip(indices()).filter(|(a, b)| *a != b).count() <= 1
        };
        let mut results = Vec::from_iter(self.stored.keys().filter(is_in_line).copied());
        results.sort_unstable();
        results
    }

    pub(super) fn times_loaded(&self, element: Element) -> u32 {
        let value = self.elements.iter().find(|(_, it)| **it == element);
        value.map_or(0, |(value, _)| self.trace.times_loaded(*value))
    }

    /// For each of these elements, the loads and stores that carried it or anything that was computed
    /// from it, in order. Each comes with the value that it gave.
    pub(super) fn ways(&self, elements: &[Element]) -> Vec<Vec<(Value, Move)>> {
        let numbers = HashMap::<_, _>::from_iter(elements.iter().zip(0..));
        let of_element = |(value, element): (&Value, _)| Some((*value, *numbers.get(&element)?));
        let mut sources = ByValue::<usize>::from_iter(self.elements.iter().filter_map(of_element));
        let mut ways = vec![Vec::new(); elements.len()];
        for (value, making) in self.trace.values() {
            if let Some(&source) = making.parts().iter().find_map(|part| sources.get(part)) {
                sources.insert(*value, source);
                if let Making::Moved(_, by) = making {
                    ways[source].push((*value, *by));
                }
            }
        }
        ways
    }
}
