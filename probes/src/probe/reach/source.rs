//! One contraction, as a program that a person could have written.

use crate::probe::ops::{arithmetic, convert, elementwise_op, fill, generic_op, list, map_text};
use crate::probe::tensor::{Size, Tensor};
use ukembed_iree::spelling::{GENERIC_OP, KEEP_F64_FLAG, fixed_maps};
use ukembed_model::Element;

/// For each operand, the loop of each dimension.
pub(super) type Maps = Vec<Vec<usize>>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Loop {
    Static(i64),
    /// IREE is told that it is a multiple of this.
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
    pub(super) maps: Maps,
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

/// A function that is being written.
#[derive(Default)]
struct Function {
    parameters: Vec<String>,
    body: String,
}

impl Function {
    /// Defines `name` as a new parameter.
    fn take(&mut self, name: &str, tensor: &Tensor) {
        let sizes = tensor.dynamic_sizes();
        if sizes.is_empty() {
            self.parameters.push(format!("{name}: {tensor}"));
        } else {
            self.parameters.push(format!("{name}_given: {tensor}"));
            self.body +=
                &format!("{name} = flow.tensor.tie_shape {name}_given : {tensor}{{{sizes}}}\n");
        }
    }

    /// Defines `name` as `value`, converted to `element`, plus one vector along each dimension.
    fn add_vectors(&mut self, name: &str, value: &str, tensor: &Tensor, element: &Element) {
        let (output, rank) = (tensor.with_element(element), tensor.sizes.len());
        let vectors: Vec<_> = (0..rank).map(|index| format!("{name}_along{index}")).collect();
        let mut inputs = vec![(value, tensor.clone(), Vec::from_iter(0..rank))];
        let (mut body, mut sum) = convert("%in0", &tensor.element, element);
        for (index, vector) in vectors.iter().enumerate() {
            self.take(vector, &output.select(&[index]));
            inputs.push((vector, output.select(&[index]), vec![index]));
            let (kind, next) = (arithmetic(element), index + 1);
            body += &format!("%sum{index} = arith.add{kind} {sum}, %in{next} : {element}\n");
            sum = format!("%sum{index}");
        }
        body += &format!("%value = arith.mul{} {sum}, {sum} : {element}", arithmetic(element));
        self.body += &elementwise_op(name, &inputs, &output, &body);
    }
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
        let [lhs, rhs, result] = [0, 1, 2].map(|operand| self.operand(operand));
        if self.has_neighbours() && self.reductions() > 1 {
            // IREE fuses a producer only if it widens, as one that dequantises does.
            let packed = lhs.with_element(&narrower_integer(&lhs.element));
            function.take("%packed", &packed);
            function.add_vectors("%operand0", "%packed", &packed, &lhs.element);
        } else {
            function.take("%operand0", &lhs);
        }
        function.take("%operand1", &rhs);
        match self.start {
            Some(start) => function.body += &fill(2, &result, start),
            None => function.take("%operand2", &result),
        }
        function.body += &self.contraction(&lhs, &rhs, &result);
        let mut returned = "%result";
        if self.has_neighbours() {
            function.add_vectors("%output", "%result", &result, &result.element);
            returned = "%output";
        }
        let Function { parameters, body } = function;
        format!(
            "func.func @source({}) -> {result} {{\n{body}return {returned} : {result}\n}}\n",
            list(parameters)
        )
    }

    fn operand(&self, operand: usize) -> Tensor {
        let size = |index: &usize| match self.loops[*index] {
            Loop::Static(value) => Size { value, dynamic: None },
            Loop::Dynamic(value) => Size { value, dynamic: Some(*index) },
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

    fn contraction(&self, lhs: &Tensor, rhs: &Tensor, result: &Tensor) -> String {
        let maps = list(self.maps.iter().map(|map| map_text(self.loops.len(), map)));
        let operands =
            format!("ins(%operand0, %operand1 : {lhs}, {rhs}) outs(%operand2 : {result})");
        let op = &self.op;
        if fixed_maps(op).is_some() {
            return format!("%result = {op} {operands} -> {result}\n");
        } else if op != GENERIC_OP {
            return format!("%result = {op} indexing_maps = [{maps}] {operands} -> {result}\n");
        }
        let is_parallel = Vec::from_iter((0..self.loops.len()).map(|it| self.is_parallel(it)));
        generic_op(&maps, &is_parallel, [lhs, rhs, result].map(|it| (it, &it.element)))
    }
}

fn narrower_integer(element: &Element) -> Element {
    Element::new(match element.bits() {
        Some(0..=4) => "i2",
        Some(5..=8) => "i4",
        _ => "i8",
    })
}
