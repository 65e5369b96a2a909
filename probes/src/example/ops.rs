//! The text of examples.

use crate::probe::ops::{arithmetic, generic_op, list, plain_op};
use ukembed_model::{AffineMap, Dag, Shaped};

/// A usual scale of an attention, which every float holds exactly.
const SCALE: f64 = 0.125;

#[derive(PartialEq)]
pub(super) struct Function {
    parameters: Vec<String>,
    body: String,
    /// The name and the type of each.
    results: Vec<(String, String)>,
    /// That of the first result, if its sizes are static.
    shape: Option<Shaped>,
}

impl Function {
    /// Its body takes the inputs as `%operand0` and so on, and defines `%result`.
    fn new(inputs: &[Shaped], body: String, result: &Shaped) -> Self {
        let declare = |(position, shape)| format!("%operand{position}: {shape}");
        Self {
            parameters: inputs.iter().enumerate().map(declare).collect(),
            body,
            results: vec![("%result".into(), result.to_string())],
            shape: Some(result.clone()),
        }
    }

    pub(super) fn alone(&self) -> String {
        let types = list(self.results.iter().map(|(_, kind)| kind));
        format!(
            "func.func @example({}) -> ({types}) {{\n{}\nreturn {} : {types}\n}}\n",
            list(&self.parameters),
            self.body,
            list(self.results.iter().map(|(name, _)| name))
        )
    }

    /// IREE joins dimensions that every op of a dispatch treats alike. A factor along each, as a
    /// quantised model has, keeps them apart.
    pub(super) fn with_consumer(&self) -> Option<String> {
        let shape = self.shape.as_ref().filter(|shape| shape.rank() > 1)?;
        let (element, rank) = (&shape.element, shape.rank());
        let loops = list((0..rank).map(|dim| format!("d{dim}")));
        let whole = format!("affine_map<({loops}) -> ({loops})>");
        let (mut parameters, mut results) = (self.parameters.clone(), self.results.clone());
        let [mut maps, mut factors, mut types, mut arguments, mut steps] =
            [const { String::new() }; 5];
        for (dim, size) in shape.dims.iter().enumerate() {
            let factor = Shaped { dims: vec![*size], element: element.clone() };
            parameters.push(format!("%factors{dim}: {factor}"));
            maps += &format!("affine_map<({loops}) -> (d{dim})>, ");
            factors += &format!(", %factors{dim}");
            types += &format!(", {factor}");
            arguments += &format!("%factor{dim}: {element}, ");
            let multiply = format!("arith.mul{}", arithmetic(element));
            steps += &format!(
                "%scaled{} = {multiply} %scaled{dim}, %factor{dim} : {element}\n",
                dim + 1
            );
        }
        let (name, stated) =
            std::mem::replace(&mut results[0], ("%consumed".into(), shape.to_string()));
        let body = format!(
            "{body}
%sized = tensor.cast {name} : {stated} to {shape}
%room = tensor.empty() : {shape}
%consumed = linalg.generic {{indexing_maps = [{whole}, {maps}{whole}], iterator_types = [{kinds}]}}
    ins(%sized{factors} : {shape}{types}) outs(%room : {shape}) {{
^bb0(%scaled0: {element}, {arguments}%unused: {element}):
{steps}linalg.yield %scaled{rank} : {element}
}} -> {shape}",
            body = self.body,
            kinds = list(vec!["\"parallel\""; rank]),
        );
        Some(Self { parameters, body, results, shape: None }.alone())
    }
}

fn filled_accumulator(shape: &Shaped, start: f64) -> String {
    let element = &shape.element;
    let start = if element.is_float() { format!("{start:.17e}") } else { start.to_string() };
    format!(
        "%start = arith.constant {start} : {element}
%empty = tensor.empty() : {shape}
%operand2 = linalg.fill ins(%start : {element}) outs(%empty : {shape}) -> {shape}\n"
    )
}

/// IREE leaves the loops of a `linalg.contract` in their order.
pub(super) fn contract(maps: &[AffineMap], shapes: &[Shaped], start: f64) -> Function {
    let body = filled_accumulator(&shapes[2], start) + &plain_op(maps, shapes, "");
    Function::new(&shapes[..2], body, &shapes[2])
}

/// A matmul or a convolution.
pub(super) fn generic(maps: &[AffineMap], shapes: &[Shaped], start: f64) -> Function {
    let is_parallel = (0..maps[2].loops).map(|index| maps[2].results.contains(&Some(index)));
    let operands = [0, 1, 2].map(|operand| (&shapes[operand], &shapes[operand].element));
    let op = generic_op(&list(maps), &Vec::from_iter(is_parallel), operands);
    Function::new(&shapes[..2], filled_accumulator(&shapes[2], start) + &op, &shapes[2])
}

/// IREE makes an online attention of it, which has two more operands. It is in generic form, since
/// releases differ in this op's own syntax.
pub(super) fn attention(maps: &[AffineMap], shapes: &[Shaped]) -> Function {
    let (scale, output) = (&shapes[3].element, &shapes[4]);
    let body = format!(
        "%scale = arith.constant {SCALE} : {scale}
%empty = tensor.empty() : {output}
%result = \"iree_linalg_ext.attention\"(%operand0, %operand1, %operand2, %scale, %empty) <{{indexing_maps = [{}]}}> ({{
^bb0(%score: f32):
iree_linalg_ext.yield %score : f32
}}) : ({}, {scale}, {output}) -> {output}",
        list(&maps[..5]),
        list(&shapes[..3]),
    );
    Function::new(&shapes[..3], body, output)
}

/// `sizes` are those of the root's operands, as far as they are known. IREE infers the rest.
pub(super) fn of_dag(dag: &Dag, sizes: &[Vec<i64>]) -> Function {
    let sized = |operand: usize| {
        let (shape, sizes) = (dag.operands.get(operand)?.1.shape.as_ref()?, sizes.get(operand)?);
        let dims = shape.dims.iter().zip(sizes).map(|(stated, size)| stated.or(Some(*size)));
        Some(Shaped { dims: dims.collect(), element: shape.element.clone() })
            .filter(|it| it.rank() > 0)
    };
    let (mut parameters, mut body) = (Vec::new(), String::new());
    for (position, (name, stated)) in dag.inputs.iter().enumerate() {
        match dag.operands.iter().position(|(operand, _)| operand == name).and_then(sized) {
            Some(shape) => {
                parameters.push(format!("%input{position}: {shape}"));
                body += &format!("{name} = tensor.cast %input{position} : {shape} to {stated}\n");
            }
            None => parameters.push(format!("{name}: {stated}")),
        }
    }
    Function {
        parameters,
        body: body + &dag.ops,
        results: dag.results.iter().map(|(name, kind)| (name.clone(), kind.to_string())).collect(),
        shape: dag.operands.len().checked_sub(dag.results.len()).and_then(sized),
    }
}
