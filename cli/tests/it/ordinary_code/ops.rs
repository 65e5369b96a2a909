//! The ops that are run, as MLIR, with inputs on which any order of summing gives the same bits.

use super::tensor::{Tensor, Values, format_of};

/// Where an op's text takes the attributes that tell IREE how to compile it.
const ATTRIBUTES: &str = "ATTRIBUTES";
pub const SCALE: &str = "f8E8M0FNU";
/// How many elements of K share a scale.
const BLOCK: i64 = 32;

#[derive(Clone, Debug, PartialEq)]
pub struct Op {
    /// The result replaces the last.
    pub operands: Vec<Tensor>,
    /// It takes `%operand0` and so on, and defines `%result`.
    text: String,
    /// How far a result may be from the right one, as a fraction of that.
    pub tolerance: f64,
}

impl Op {
    fn exact(operands: &[Tensor], text: String) -> Self {
        Self { operands: operands.into(), text, tolerance: 0.0 }
    }

    pub fn text(&self, attributes: &str) -> String {
        self.text.replace(ATTRIBUTES, attributes)
    }

    pub fn result(&self) -> &Tensor {
        self.operands.last().unwrap()
    }

    /// What each operand holds at the start.
    pub fn inputs(&self) -> Vec<Vec<u8>> {
        self.operands.iter().zip(1..).map(|(operand, seed)| operand.seeded_bytes(seed)).collect()
    }
}

pub fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn maps(loops: &str, operands: &[&str]) -> String {
    list(operands.iter().map(|results| format!("affine_map<({loops}) -> ({results})>")))
}

/// The values of a matmul's inputs and of its accumulator. Half of what the accumulator holds
/// exactly goes to its own start, and half to `terms` products.
fn exact_values(accumulator: &str, terms: i64) -> (Values, Values) {
    let half = format_of(accumulator).precision() - 1;
    let product = half - terms.unsigned_abs().next_power_of_two().ilog2();
    (Values::Whole { bits: product / 2 }, Values::Whole { bits: half })
}

/// Two scales make a product up to four times larger, or its lowest bit four times smaller.
fn exact_scaled_values(terms: i64) -> (Values, Values) {
    let (inputs, _) = exact_values("f32", terms * 16);
    (inputs, Values::Whole { bits: 20 })
}

/// C += A * B^T, for each of `batch` triples of matrices.
pub fn matmul(batch: Option<i64>, [m, n, k]: [i64; 3], [lhs, rhs, sum]: [&str; 3]) -> Op {
    let (inputs, start) = exact_values(sum, k);
    let dims = |matrix: [i64; 2]| batch.into_iter().chain(matrix).collect::<Vec<_>>();
    let a = Tensor::new(&dims([m, k]), lhs, inputs);
    let b = Tensor::new(&dims([n, k]), rhs, inputs);
    let c = Tensor::new(&dims([m, n]), sum, start);
    let maps = match batch {
        Some(_) => maps("b, m, n, k", &["b, m, k", "b, n, k", "b, m, n"]),
        None => maps("m, n, k", &["m, k", "n, k", "m, n"]),
    };
    contraction(&maps, [a, b, c])
}

/// C += A * B, which makes IREE transpose B on its way to the registers.
pub fn row_major_matmul([m, n, k]: [i64; 3], [lhs, rhs, sum]: [&str; 3]) -> Op {
    let (inputs, start) = exact_values(sum, k);
    let a = Tensor::new(&[m, k], lhs, inputs);
    let b = Tensor::new(&[k, n], rhs, inputs);
    let c = Tensor::new(&[m, n], sum, start);
    contraction(&maps("m, n, k", &["m, k", "k, n", "m, n"]), [a, b, c])
}

fn contraction(maps: &str, operands: [Tensor; 3]) -> Op {
    let [a, b, c] = &operands;
    let text = format!(
        "%result = linalg.contract indexing_maps = [{maps}] {{{ATTRIBUTES}}}
            ins(%operand0, %operand1 : {a}, {b}) outs(%operand2 : {c}) -> {c}"
    );
    Op::exact(&operands, text)
}

/// C += A * B^T, where each block of a row of A or B has a scale.
pub fn scaled_matmul([m, n, k]: [i64; 3], [lhs, rhs]: [&str; 2]) -> Op {
    let (inputs, start) = exact_scaled_values(k);
    // A lane's 8-bit elements come from two blocks, 16 from each, as the tests of AMD's Composable
    // Kernel lay them out. IREE 3.14 gives a lane one whole block, and so some get the scale of
    // another. That does not show if all the blocks of an instruction have one scale.
    let scales = Values::Scales { run: if format_of(lhs).bits() == 8 { 4 } else { 1 } };
    let operands = [
        Tensor::new(&[m, k / BLOCK, BLOCK], lhs, inputs),
        Tensor::new(&[n, k / BLOCK, BLOCK], rhs, inputs),
        Tensor::new(&[m, k / BLOCK], SCALE, scales),
        Tensor::new(&[n, k / BLOCK], SCALE, scales),
        Tensor::new(&[m, n], "f32", start),
    ];
    let text = format!(
        r#"%result = linalg.generic {{indexing_maps = [{maps}],
                iterator_types = ["parallel", "parallel", "reduction", "reduction"]}}
            ins(%operand0, %operand1, %operand2, %operand3 : {inputs}) outs(%operand4 : {c})
            attrs = {{{ATTRIBUTES}}} {{
        ^bb0(%a: {lhs}, %b: {rhs}, %a_scale: {SCALE}, %b_scale: {SCALE}, %sum: f32):
            %scaled_a = arith.scaling_extf %a, %a_scale : {lhs}, {SCALE} to f32
            %scaled_b = arith.scaling_extf %b, %b_scale : {rhs}, {SCALE} to f32
            %product = arith.mulf %scaled_a, %scaled_b : f32
            %next = arith.addf %sum, %product : f32
            linalg.yield %next : f32
        }} -> {c}"#,
        maps = maps("m, n, k, e", &["m, k, e", "n, k, e", "m, k", "n, k", "m, n"]),
        inputs = list(&operands[..4]),
        c = operands[4],
    );
    Op::exact(&operands, text)
}

/// The op that data tiling leaves, on operands that are in `layout` already. Each of `types` is an
/// operand's dimensions and element, and `k` is how many products make an element of the result.
pub fn data_tiled_matmul(layout: &str, types: &[(Vec<i64>, String)], k: i64) -> Op {
    let is_scaled = types.len() == 5;
    let (inputs, start) =
        if is_scaled { exact_scaled_values(k) } else { exact_values(&types[2].1, k) };
    let (values, maps, loops) = match is_scaled {
        true => (
            vec![inputs, inputs, Values::Scales { run: 1 }, Values::Scales { run: 1 }, start],
            maps("m, n, k, e", &["m, k, e", "n, k, e", "m, k", "n, k", "m, n"]),
            ["parallel", "parallel", "reduction", "reduction"].as_slice(),
        ),
        false => (
            vec![inputs, inputs, start],
            maps("m, n, k", &["m, k", "n, k", "m, n"]),
            ["parallel", "parallel", "reduction"].as_slice(),
        ),
    };
    let tensor =
        |((dims, element), values): (&(Vec<i64>, _), _)| Tensor::new(dims, element, values);
    let operands: Vec<_> = types.iter().zip(values).map(tensor).collect();
    let last = operands.len() - 1;
    let text = format!(
        "%result = iree_codegen.inner_tiled ins({names}) outs(%operand{last}) <
            indexing_maps = [{maps}], iterator_types = [{loops}], kind = {layout},
            semantics = #iree_gpu.mma_semantics<distributed = false, opaque = false>
        > : {inputs} into {c}",
        names = list((0..last).map(|index| format!("%operand{index}"))),
        loops = list(loops.iter().map(|kind| format!("#linalg.iterator_type<{kind}>"))),
        inputs = list(&operands[..last]),
        c = operands[last],
    );
    Op::exact(&operands, text)
}

/// Adds the elements of each row to an accumulator.
pub fn row_sums([rows, columns]: [i64; 2], element: &str) -> Op {
    let (_, start) = exact_values(element, columns);
    let bits = format_of(element).precision() - 2 - columns.ilog2();
    let input = Tensor::new(&[rows, columns], element, Values::Whole { bits });
    let sums = Tensor::new(&[rows], element, start);
    let add = if element.starts_with('i') { "addi" } else { "addf" };
    let text = format!(
        r#"%result = linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel", "reduction"]}}
            ins(%operand0 : {input}) outs(%operand1 : {sums}) {{
        ^bb0(%value: {element}, %sum: {element}):
            %next = arith.{add} %value, %sum : {element}
            linalg.yield %next : {element}
        }} -> {sums}"#,
        maps = maps("row, column", &["row, column", "row"]),
    );
    Op::exact(&[input, sums], text)
}

/// The column of each row's largest element.
pub fn argmax([rows, columns]: [i64; 2]) -> Op {
    let values = Values::Whole { bits: 22 };
    let input = Tensor::new(&[rows, columns], "f32", values);
    let [maxima, places] = ["f32", "i32"].map(|element| Tensor::new(&[rows], element, values));
    let text = format!(
        r#"%minus_infinity = arith.constant 0xFF800000 : f32
        %first = arith.constant 0 : i32
        %room_for_maxima = tensor.empty() : {maxima}
        %room_for_places = tensor.empty() : {places}
        %no_maxima = linalg.fill ins(%minus_infinity : f32) outs(%room_for_maxima : {maxima}) -> {maxima}
        %no_places = linalg.fill ins(%first : i32) outs(%room_for_places : {places}) -> {places}
        %maxima, %result = linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel", "reduction"]}}
            ins(%operand0 : {input}) outs(%no_maxima, %no_places : {maxima}, {places}) {{
        ^bb0(%value: f32, %maximum: f32, %place: i32):
            %index = linalg.index 1 : index
            %column = arith.index_cast %index : index to i32
            %next_maximum = arith.maximumf %value, %maximum : f32
            %is_larger = arith.cmpf ogt, %value, %maximum : f32
            %next_place = arith.select %is_larger, %column, %place : i32
            linalg.yield %next_maximum, %next_place : f32, i32
        }} -> ({maxima}, {places})"#,
        maps = maps("row, column", &["row, column", "row", "row"]),
    );
    Op::exact(&[input, places], text)
}

/// The two back ends approximate `exp` differently, and sum in different orders. An f32 has about
/// seven digits, and five must agree.
pub fn softmax(dims: [i64; 2]) -> Op {
    let tensor = Tensor::new(&dims, "f32", Values::Fractions);
    let text = format!(
        "%room = tensor.empty() : {tensor}
        %result = linalg.softmax dimension(1) ins(%operand0 : {tensor}) outs(%room : {tensor}) -> {tensor}"
    );
    Op { operands: vec![tensor.clone(), tensor], text, tolerance: 1e-5 }
}
