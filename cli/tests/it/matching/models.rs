//! Models of matmuls, written out or seeded.

use fastrand::Rng;

/// What a model says of M.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rows {
    Static(u32),
    Dynamic,
    /// Dynamic, a multiple of the first number and no less than the second.
    Assumed(u32, u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Layer {
    pub m: Rows,
    pub n: u32,
    pub k: u32,
    pub element: &'static str,
    pub op: &'static str,
    /// Whether the right side is N x K.
    pub is_transposed: bool,
    /// What its accumulator is filled with, unless that is an argument.
    pub start: Option<&'static str>,
    pub is_truncated: bool,
    /// A dictionary to put on the op, or nothing.
    pub attributes: &'static str,
}

impl Layer {
    /// C = A * B^T from f16 into f32.
    pub fn new(m: u32, n: u32, k: u32) -> Self {
        Self {
            m: Rows::Static(m),
            n,
            k,
            element: "f16",
            op: "linalg.matmul",
            is_transposed: true,
            start: Some("0.0"),
            is_truncated: false,
            attributes: "",
        }
    }

    /// Most sizes are multiples of `tile`. `index` makes it unlike any other, so that IREE merges none.
    pub fn random(rng: &mut Rng, tile: u32, index: u32) -> Self {
        let mut size = |tiles: u32| tile * tiles + [0, 0, 0, 0, 0, 0, 1, tile / 2][rng.usize(..8)];
        let (m, n, k) = (size(4), size(4 + index), size(2));
        let multiple = [tile / 2, tile, tile * 2][rng.usize(..3)];
        Self {
            m: match rng.u8(..8) {
                0 => Rows::Dynamic,
                1 | 2 => Rows::Assumed(multiple, multiple * [1, 8][rng.usize(..2)]),
                _ => Rows::Static(m),
            },
            element: ["f16", "f16", "f16", "f16", "bf16", "f32"][rng.usize(..6)],
            op: ["linalg.matmul", "linalg.contract"][rng.usize(..2)],
            is_transposed: rng.u8(..6) > 0,
            start: [Some("0.0"), Some("0.0"), Some("0.0"), Some("1.0"), None][rng.usize(..5)],
            is_truncated: rng.bool(),
            ..Self::new(m, n, k)
        }
    }

    pub fn function(&self, name: &str) -> String {
        let Self { n, k, element, op, attributes, .. } = *self;
        let (m, dynamic) = match self.m {
            Rows::Static(m) => (m.to_string(), ""),
            _ => ("?".into(), "%m"),
        };
        let (right, right_map) = match self.is_transposed {
            true => (format!("{n}x{k}"), "n, k"),
            false => (format!("{k}x{n}"), "k, n"),
        };
        let (a, b) = (format!("tensor<{m}x{k}x{element}>"), format!("tensor<{right}x{element}>"));
        let (c, narrow) = (format!("tensor<{m}x{n}xf32>"), format!("tensor<{m}x{n}xf16>"));
        let mut lines = self.rows(&a);
        let left = if lines.is_empty() { "%a" } else { "%tied" };
        if let Some(start) = self.start {
            lines.push(format!("%start = arith.constant {start} : f32"));
            lines.push(format!("%room = tensor.empty({dynamic}) : {c}"));
            lines.push(format!("%filled = linalg.fill ins(%start : f32) outs(%room : {c}) -> {c}"));
        }
        let accumulator = if self.start.is_some() { "%filled" } else { "%c" };
        lines.push(format!(
            "%sum = {op} indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> ({right_map})>, \
             affine_map<(m, n, k) -> (m, n)>] {attributes} ins({left}, %b : {a}, {b}) outs({accumulator} : {c}) -> {c}"
        ));
        let (result, kind) = if self.is_truncated { ("%short", &narrow) } else { ("%sum", &c) };
        if self.is_truncated {
            lines.push(format!("%short = arith.truncf %sum : {c} to {narrow}"));
        }
        format!(
            "func.func @{name}(%a: {a}, %b: {b}, %c: {c}) -> {kind} {{\n{}\nreturn {result} : {kind}\n}}\n",
            lines.join("\n")
        )
    }

    /// Defines `%m`, and `%tied` as the left side of that size, if M is dynamic.
    fn rows(&self, left: &str) -> Vec<String> {
        let assumption = match self.m {
            Rows::Static(_) => return Vec::new(),
            Rows::Dynamic => "umin = 0".into(),
            Rows::Assumed(multiple, least) => {
                format!("umin = {least}, umax = 8192, udiv = {multiple}")
            }
        };
        vec![
            "%first = arith.constant 0 : index".into(),
            format!("%rows = tensor.dim %a, %first : {left}"),
            format!("%m = util.assume.int %rows<{assumption}> : index"),
            format!("%tied = flow.tensor.tie_shape %a : {left}{{%m}}"),
        ]
    }
}

pub fn model(layers: &[(&str, Layer)]) -> String {
    layers.iter().map(|(name, layer)| layer.function(name)).collect()
}

pub fn seeded(seed: u64, tile: u32, count: u32) -> Vec<Layer> {
    let mut rng = Rng::with_seed(seed);
    (0..count).map(|index| Layer::random(&mut rng, tile, index)).collect()
}

/// The layers as `@f0` and so on.
pub fn numbered(layers: &[Layer]) -> String {
    layers.iter().enumerate().map(|(index, layer)| layer.function(&format!("f{index}"))).collect()
}
