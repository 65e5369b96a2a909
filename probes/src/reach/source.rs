//! One contraction, as a program that a person could have written.

use crate::mlir::{Dim, Function, Tensor, ops};
use ukembed_iree::spelling::KEEP_F64_FLAG;
use ukembed_model::{AffineMap, Element};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Loop {
    Static(i64),
    /// The program states that it is a multiple of this.
    Dynamic(i64),
}

/// What sets a source apart from the contraction that the pattern describes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    /// Nothing, or no more than a name or the split of a dynamic size.
    Ordinary,
    /// It is a `linalg.contract`, whose loops IREE does not put in order.
    Contract,
    /// It has fused ops around it that index each of its loops, so that IREE can collapse no two.
    Neighbours,
    /// It is a `linalg.contract` with one more loop. To collapse that, IREE makes it a generic, but
    /// only after it has put the loops of other generics in order.
    Collapse,
}

#[derive(Clone)]
pub struct Source {
    /// The name of its op.
    pub op: String,
    pub route: Route,
    /// For each operand, the loop of each dimension.
    pub(super) maps: Vec<Vec<usize>>,
    pub(super) loops: Vec<Loop>,
    pub(super) elements: Vec<Element>,
    /// What the accumulator is filled with. With `None` it is an input.
    pub(super) start: Option<f64>,
}

/// Whether a loop and the next are side by side, and in that order, in each operand that has either.
pub(super) fn is_joined_to_next(maps: &[Vec<usize>], index: usize) -> bool {
    let has_either = |map: &&Vec<usize>| map.contains(&index) || map.contains(&(index + 1));
    let has_pair = |map: &Vec<usize>| map.windows(2).any(|pair| pair == [index, index + 1]);
    maps.iter().filter(has_either).all(has_pair)
}

impl Source {
    /// The flag without which IREE would change its types, if there is one.
    pub fn flag(&self) -> Option<&'static str> {
        self.elements.iter().any(|element| element.name() == "f64").then_some(KEEP_F64_FLAG)
    }

    pub fn program(&self) -> String {
        let mut function = Function::default();
        for (index, size) in self.loops.iter().enumerate() {
            if let Loop::Dynamic(multiple) = size {
                function.parameters.push(format!("%given{index}: index"));
                function.body += &format!(
                    "%size{index} = util.assume.int %given{index}<umin = {multiple}, udiv = {multiple}> : index\n"
                );
            }
        }
        let operands = [0, 1, 2].map(|operand| self.operand(operand));
        let [lhs, rhs, result] = &operands;
        if self.has_neighbours() && self.reductions() > 1 {
            // IREE fuses a producer only if it widens, as one that dequantises does.
            let packed = lhs.with_element(&narrower_integer(&lhs.element));
            function.take("%packed", &packed);
            function.scale("%operand0", "%packed", &packed, &lhs.element);
        } else {
            function.take("%operand0", lhs);
        }
        function.take("%operand1", rhs);
        match self.start {
            Some(start) => function.body += &ops::fill(2, result, start),
            None => function.take("%operand2", result),
        }
        function.body +=
            &ops::contraction(&self.op, &AffineMap::projections(&self.maps), &operands, "");
        function.results.push(("%result".into(), result.to_string()));
        if self.has_neighbours() {
            function.scale_result(result);
        }
        function.text("source")
    }

    fn operand(&self, operand: usize) -> Tensor {
        let size = |index: &usize| match self.loops[*index] {
            Loop::Static(value) => Dim { value, dynamic: None },
            Loop::Dynamic(value) => Dim { value, dynamic: Some(*index) },
        };
        let sizes = self.maps[operand].iter().map(size).collect();
        Tensor { sizes, element: self.elements[operand].clone() }
    }

    pub(super) fn is_parallel(&self, index: usize) -> bool {
        self.maps[2].contains(&index)
    }

    fn has_neighbours(&self) -> bool {
        match self.route {
            Route::Ordinary | Route::Contract => false,
            Route::Neighbours => true,
            // Without them, the pattern's own reductions would be collapsed along with the added one.
            Route::Collapse => self.reductions() > 2,
        }
    }

    fn reductions(&self) -> usize {
        (0..self.loops.len()).filter(|index| !self.is_parallel(*index)).count()
    }
}

fn narrower_integer(element: &Element) -> Element {
    Element::new(match element.bits() {
        Some(0..=4) => "i2",
        Some(5..=8) => "i4",
        _ => "i8",
    })
}
