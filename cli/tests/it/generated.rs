//! Seeded patterns and matmuls, as MLIR.

use fastrand::Rng;

const SIZES: [i64; 6] = [16, 32, 48, 64, 96, 128];
pub const ELEMENTS: [&str; 2] = ["f16", "bf16"];
/// A plain matmul's, and those of one whose right side is transposed.
pub const MAPS: [&str; 2] = [
    "[affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>]",
    "[affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>]",
];

fn one_in(rng: &mut Rng, count: u8) -> bool {
    rng.u8(..count) == 0
}

fn size(rng: &mut Rng) -> i64 {
    SIZES[rng.usize(..SIZES.len())]
}

/// The lines of a pattern, and the constants that they need.
#[derive(Default)]
struct Lines(Vec<String>);

impl Lines {
    fn define(&mut self, text: impl std::fmt::Display) -> String {
        let name = format!("%v{}", self.0.len());
        self.0.push(format!("{name} = {text}"));
        name
    }

    /// Calls a native with `subject`, whose kind is `kind`, and then with constant attributes.
    fn call(
        &mut self,
        native: &str,
        (subject, kind): (&str, &str),
        constants: &[String],
        tail: &str,
    ) {
        let names: Vec<_> =
            constants.iter().map(|text| self.define(format!("pdl.attribute = {text}"))).collect();
        let op = if native == "annotateOperation" { "rewrite" } else { "constraint" };
        let kinds = ", !pdl.attribute".repeat(names.len());
        self.0.push(format!(
            "pdl.apply_native_{op} \"{native}\"({subject}, {} : !pdl.{kind}{kinds}){tail}",
            names.join(", ")
        ));
    }

    fn accumulator(&mut self, rng: &mut Rng) -> String {
        let room = self.define("pdl.operand");
        if !one_in(rng, 3) {
            return room;
        }
        let (kind, value) = (
            self.define("pdl.type"),
            self.define(format!("pdl.attribute = {}.0 : f32", rng.u8(..2))),
        );
        let constant = self.define(format!(
            "pdl.operation \"arith.constant\" {{\"value\" = {value}}} -> ({kind} : !pdl.type)"
        ));
        let (scalar, kind) =
            (self.define(format!("pdl.result 0 of {constant}")), self.define("pdl.type"));
        let fill = self.define(format!("pdl.operation \"linalg.fill\" ({scalar}, {room} : !pdl.value, !pdl.value) -> ({kind} : !pdl.type)"));
        self.define(format!("pdl.result 0 of {fill}"))
    }

    /// Defines `%op`, and returns the values that can be tested, with their element types.
    fn root(&mut self, rng: &mut Rng, element: &'static str) -> Vec<(String, &'static str)> {
        let mut values = Vec::new();
        let operands = if one_in(rng, 4) {
            format!("{} : !pdl.range<value>", self.define("pdl.operands"))
        } else {
            let (a, b, c) =
                (self.define("pdl.operand"), self.define("pdl.operand"), self.accumulator(rng));
            values.extend([(a.clone(), element), (b.clone(), element), (c.clone(), "f32")]);
            format!("{a}, {b}, {c} : !pdl.value, !pdl.value, !pdl.value")
        };
        let results = match rng.u8(..24) {
            0 => String::new(),
            1 => format!(
                " -> ({}, {} : !pdl.type, !pdl.type)",
                self.define("pdl.type"),
                self.define("pdl.type")
            ),
            2..8 => format!(" -> ({} : !pdl.range<type>)", self.define("pdl.types")),
            _ => format!(" -> ({} : !pdl.type)", self.define("pdl.type")),
        };
        let name =
            ["\"linalg.generic\"", "\"linalg.matmul\"", "", "", "", "", "", ""][rng.usize(..8)];
        self.0.push(format!("%op = pdl.operation {name} ({operands}){results}"));
        if values.is_empty() || rng.bool() {
            values.push((self.define("pdl.result 0 of %op"), "f32"));
        }
        values
    }

    fn test(&mut self, rng: &mut Rng, (value, element): &(String, &str)) {
        let (subject, dim) = ((value.as_str(), "value"), rng.u8(..2).to_string());
        let negation = if one_in(rng, 8) { " is_negated = true" } else { "" };
        let mut limit =
            |scale: i64| if one_in(rng, 3) { "{}".into() } else { (size(rng) * scale).to_string() };
        let (least, most, products) = (limit(1), limit(2), [limit(16), limit(96)]);
        match rng.u8(..10) {
            0..4 => self.call(
                "dimIsMultipleOf",
                subject,
                &[dim, [16, 32, 48][rng.usize(..3)].to_string()],
                negation,
            ),
            4..7 => self.call("dimIsBound", subject, &[dim, least, most], negation),
            7 => self.call(
                "dimsMultipliedIsBound",
                subject,
                &[&["0".into(), "1".into()], &products[..]].concat(),
                negation,
            ),
            _ => {
                let kind = if one_in(rng, 8) { "memref" } else { "tensor" };
                let dims = [format!("{}x?", size(rng)), format!("?x{}", size(rng)), "?x?".into()];
                let wanted =
                    self.define(format!("pdl.type : {kind}<{}x{element}>", dims[rng.usize(..3)]));
                self.0.push(format!("pdl.apply_native_constraint \"matchCastCompatibleType\"({value}, {wanted} : !pdl.value, !pdl.type)"));
            }
        }
    }
}

/// The pattern `@p{tag}`, which leaves `tag` in the configuration of each op that it takes.
pub fn pattern(rng: &mut Rng, tag: usize, benefit: usize) -> String {
    let (mut lines, op) = (Lines::default(), ("%op", "operation"));
    let element = ELEMENTS[usize::from(one_in(rng, 5))];
    let values = lines.root(rng, element);
    let maps = MAPS[usize::from(!one_in(rng, 5))];
    lines.call("matchContraction", op, &[format!("[{element}, {element}, f32]"), maps.into()], "");
    for _ in 0..rng.u8(..4) {
        let value = &values[rng.usize(..values.len())];
        lines.test(rng, value);
    }
    let guard = if one_in(rng, 10) { "\"test.seen\"" } else { "\"compilation_info\"" };
    lines.call("hasAttr", op, &[guard.into()], " is_negated = true");

    lines.0.push("pdl.rewrite %op {".into());
    let config = format!(
        "#iree_codegen.compilation_info<lowering_config = #iree_gpu.lowering_config<{{workgroup = [16, 16, 0], tag = {tag}}}>, \
         translation_info = <pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [64, 1, 1] subgroup_size = 64>>"
    );
    lines.call("annotateOperation", op, &["\"compilation_info\"".into(), config], "");
    if guard == "\"test.seen\"" {
        lines.call("annotateOperation", op, &[guard.into(), "true".into()], "");
    }
    format!("pdl.pattern @p{tag} : benefit({benefit}) {{\n{}\n}}\n}}\n", lines.0.join("\n"))
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Matmul {
    /// M, N and K.
    pub sizes: [i64; 3],
    pub element: &'static str,
    pub maps: &'static str,
    /// What its accumulator is filled with, unless that is an argument.
    pub start: Option<u8>,
    /// Whether it is a `linalg.matmul`, and not a `linalg.generic`.
    pub is_named: bool,
}

impl Matmul {
    pub fn random(rng: &mut Rng) -> Self {
        Self {
            sizes: [size(rng), size(rng), size(rng)],
            element: ELEMENTS[usize::from(one_in(rng, 5))],
            maps: MAPS[usize::from(!one_in(rng, 5))],
            start: [None, Some(0), Some(1)][rng.usize(..3)],
            is_named: rng.bool(),
        }
    }

    /// Those of its operands.
    pub fn types(&self) -> [String; 3] {
        let Self { element, maps, sizes: [m, n, k], .. } = self;
        let right = if *maps == MAPS[0] { format!("{k}x{n}") } else { format!("{n}x{k}") };
        [
            format!("tensor<{m}x{k}x{element}>"),
            format!("tensor<{right}x{element}>"),
            format!("tensor<{m}x{n}xf32>"),
        ]
    }

    pub fn function(&self, name: &str) -> String {
        let Self { element, maps, .. } = self;
        let [a, b, c] = self.types();
        let (fill, accumulator) = match self.start {
            None => (String::new(), "%c"),
            Some(start) => (
                format!(
                    "%s = arith.constant {start}.0 : f32\n%e = tensor.empty() : {c}\n%f = linalg.fill ins(%s : f32) outs(%e : {c}) -> {c}"
                ),
                "%f",
            ),
        };
        let operands = format!("ins(%a, %b : {a}, {b}) outs({accumulator} : {c})");
        let op = match self.is_named {
            true => format!("linalg.matmul indexing_maps = {maps} {operands}"),
            false => format!(
                "linalg.generic {{indexing_maps = {maps}, iterator_types = [\"parallel\", \"parallel\", \"reduction\"]}} {operands} {{
^bb0(%x: {element}, %y: {element}, %z: f32):
  %wide_x = arith.extf %x : {element} to f32
  %wide_y = arith.extf %y : {element} to f32
  %product = arith.mulf %wide_x, %wide_y : f32
  %sum = arith.addf %z, %product : f32
  linalg.yield %sum : f32
}}"
            ),
        };
        format!(
            "func.func @{name}(%a: {a}, %b: {b}, %c: {c}) -> {c} {{\n{fill}\n%r = {op} -> {c}\nreturn %r : {c}\n}}\n"
        )
    }
}
