//! A pattern: a PDL pattern, or a tuning spec's matcher with its action.

use super::{Config, Intrinsic};
use crate::ir::{AffineMap, Loc, Shaped, Text};
use nanoserde::{DeBin, SerBin};

/// The attributes through which IREE's patterns name a kernel, its file and its configuration.
pub const KERNEL_KEY: &str = "iree_codegen.ukernel";
pub const FILE_KEY: &str = "rocm.builtin_name";
pub const CONFIG_KEY: &str = "compilation_info";
pub const RANGES_KEY: &str = "iree_codegen.specialization_ranges";

pub const DESCRIPTOR: &str = "#iree_codegen.ukernel_descriptor";
/// The op that data tiling turns a matmul into.
pub const INNER_TILED: &str = "iree_codegen.inner_tiled";

#[derive(Clone, Debug, Default, SerBin, DeBin)]
pub struct Pattern {
    /// A PDL pattern may have none.
    pub name: Option<String>,
    pub at: Loc,
    /// Whether `loc(...)` in the source has replaced the places inside it.
    pub is_relocated: bool,
    /// `None` in a tuning spec, where order decides.
    pub benefit: Option<i64>,
    /// Every op that it names.
    pub op_names: Vec<Named>,
    pub natives: Vec<Native>,
    /// The positions at which a tuning spec asks for an operand of the root.
    pub operand_uses: Vec<(usize, Loc)>,
    /// Each result that it asks of an op with too few.
    pub absent_results: Vec<(i64, Loc)>,
    /// Its tests of a dimension of a value that is a scalar.
    pub scalar_tests: Vec<Loc>,

    // What it requires of the root, which is the op that it annotates.
    pub root_name: Option<String>,
    pub operand_count: Option<usize>,
    pub contraction: Option<Contraction>,
    pub shapes: Vec<ShapeRule>,
    pub sizes: Vec<SizeRule>,
    pub attribute_tests: Vec<AttributeTest>,
    /// The constant that a `linalg.fill` must have put in the accumulator.
    pub fill: Option<Fill>,
    /// Its further conditions and effects, in words. With any, the fields above are not the whole of it.
    pub unmodelled: Vec<Named>,

    pub annotations: Vec<Annotation>,
    /// Whether it replaces or erases an op, or may.
    pub changes_ops: bool,
    /// What its `lowering_strategy` does, if the file defines that sequence.
    pub strategy: Option<Strategy>,
    /// The symbols that it serialises for the strategy, if it does so and all are known.
    pub serialized: Option<Serialized>,
}

/// A named sequence that lowers the op, apart from the rest of its tuning spec.
#[derive(Clone, Debug, Default, SerBin, DeBin)]
pub struct Strategy {
    /// The function that it calls with the op's operands.
    pub kernel: Option<Named>,
    /// Itself, and the symbols that it includes or looks up.
    pub needs: Vec<Named>,
}

/// A `create_serialized_module`.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Serialized {
    pub at: Loc,
    pub symbols: Vec<String>,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Named {
    pub name: String,
    pub at: Loc,
}

/// A call into the compiler's own code.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Native {
    pub name: String,
    pub at: Loc,
    pub is_rewrite: bool,
    /// Each one's kind (`value`, `range<type>`) and, for a constant attribute, its text.
    pub arguments: Vec<(String, Option<String>)>,
    pub results: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum Family {
    Matmul,
    Convolution,
    Attention,
}

/// The root is a contraction with these element types and maps.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Contraction {
    pub at: Loc,
    /// Empty when it does not say. So is `maps`.
    pub types: Vec<String>,
    pub maps: Vec<AffineMap>,
    pub family: Family,
    /// The element types that it states, by operand. Unlike `types`, every family has them.
    pub elements: Vec<(usize, String)>,
}

/// An operand has this rank and element type, and these static sizes.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct ShapeRule {
    pub at: Loc,
    pub operand: usize,
    pub shape: Shaped,
}

/// A test of one dimension, or of the product of two.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct SizeRule {
    pub at: Loc,
    /// `None` is some value that is not an operand of the root.
    pub operand: Option<usize>,
    pub dims: Vec<i64>,
    pub multiple: Option<i64>,
    pub min: Option<i64>,
    pub max: Option<i64>,
    pub negated: bool,
}

impl SizeRule {
    pub(super) fn new(at: Loc, operand: Option<usize>, dims: Vec<i64>) -> Self {
        Self { at, operand, dims, multiple: None, min: None, max: None, negated: false }
    }

    /// Whether a dimension, or product, of this size passes.
    pub fn admits(&self, size: i64) -> bool {
        let divides = self.multiple.is_none_or(|multiple| size.checked_rem(multiple) == Some(0));
        (divides
            && self.min.is_none_or(|min| size >= min)
            && self.max.is_none_or(|max| size <= max))
            != self.negated
    }
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct AttributeTest {
    pub at: Loc,
    pub key: String,
    pub present: bool,
    pub on_root: bool,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Fill {
    pub at: Loc,
    /// Such as `0.000000e+00 : f32`.
    pub value: String,
    /// The type that the constant's result must have.
    pub result: Option<String>,
}

impl Fill {
    pub fn number(&self) -> Option<f64> {
        Text(&self.value).typed().0.0.parse().ok()
    }
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Annotation {
    pub at: Loc,
    pub key: String,
    /// Empty when it is not a constant.
    pub value: String,
    pub on_root: bool,
    /// Whether it is certainly on another op. With neither, the op is not known.
    pub on_other: bool,
}

/// A `ukernel_descriptor`.
#[derive(Clone, Debug)]
pub struct Descriptor {
    pub at: Loc,
    pub function: String,
    /// `tensor`, `memref` or `bitcode`.
    pub kind: String,
}

impl Pattern {
    /// The last one under `key`, which is the one that stays.
    pub fn annotation(&self, key: &str) -> Option<&Annotation> {
        self.annotations.iter().rfind(|annotation| annotation.key == key)
    }

    pub fn descriptor(&self) -> Option<Descriptor> {
        let annotation = self.annotation(KERNEL_KEY)?;
        let mut parts =
            Some(Text(&annotation.value)).filter(|text| text.head() == DESCRIPTOR)?.body().split();
        Some(Descriptor {
            at: annotation.at,
            function: parts.next()?.string()?,
            kind: parts.next()?.0.into(),
        })
    }

    /// The kernel that it selects: by a descriptor, or else through its lowering strategy.
    pub fn kernel(&self) -> Option<Descriptor> {
        self.descriptor().or_else(|| {
            let Named { name, at } = self.strategy.as_ref()?.kernel.clone()?;
            Some(Descriptor { at, function: name, kind: "tensor".into() })
        })
    }

    pub fn family(&self) -> Option<Family> {
        self.contraction.as_ref().map(|contraction| contraction.family)
    }

    /// How many operands the root has, if its operands or its maps say so.
    pub fn arity(&self) -> Option<usize> {
        let maps = self.contraction.as_ref().map(|contraction| contraction.maps.len());
        self.operand_count.or(maps.filter(|count| *count > 0))
    }

    /// The file that holds its kernel.
    pub fn kernel_file(&self) -> Option<Named> {
        let annotation = self.annotation(FILE_KEY)?;
        Some(Named { name: Text(&annotation.value).string()?, at: annotation.at })
    }

    pub fn config(&self) -> Option<Config> {
        let annotation = self.annotation(CONFIG_KEY)?;
        Config::read(Text(&annotation.value), annotation.at)
    }

    /// The intrinsics that its annotations ask IREE's own code generation for.
    pub fn intrinsics(&self) -> Vec<Intrinsic> {
        self.annotations
            .iter()
            .flat_map(|annotation| Intrinsic::all_in(Text(&annotation.value), annotation.at))
            .collect()
    }

    pub fn requires_zero(&self) -> bool {
        self.fill.as_ref().and_then(Fill::number) == Some(0.0)
    }

    /// The specialisation ranges that it attaches: rows of one rule for each loop.
    pub fn ranges(&self) -> Vec<Vec<SizeRule>> {
        let Some(annotation) = self.annotation(RANGES_KEY) else {
            return Vec::new();
        };
        let rule = |(i, range): (usize, Text<'_>)| {
            let [multiple, min, max] =
                ["udiv", "umin", "umax"].map(|key| range.get(key).and_then(Text::int));
            SizeRule { multiple, min, max, ..SizeRule::new(annotation.at, None, vec![i as i64]) }
        };
        let rows = Text(&annotation.value).body().body().split();
        rows.map(|row| row.items().unwrap_or_default().into_iter().enumerate().map(rule).collect())
            .collect()
    }

    pub(super) fn skip(&mut self, what: impl Into<String>, at: Loc) {
        self.unmodelled.push(Named { name: what.into(), at });
    }
}

/// The arguments of IREE's own natives. An attribute's kind is more exact here than in PDL.
pub const NATIVES: [(&str, bool, &[&str]); 7] = [
    ("hasAttr", false, &["operation", "string"]),
    ("matchContraction", false, &["operation", "list of types", "list of affine maps"]),
    ("matchCastCompatibleType", false, &["value", "type"]),
    ("dimIsMultipleOf", false, &["value", "integer", "integer"]),
    ("dimIsBound", false, &["value", "integer", "bound", "bound"]),
    ("dimsMultipliedIsBound", false, &["value", "integer", "integer", "bound", "bound"]),
    ("annotateOperation", true, &["operation", "string", "attribute"]),
];

impl Native {
    /// What IREE's native of this name takes.
    pub fn builtin(&self) -> Option<&'static [&'static str]> {
        let known = NATIVES
            .iter()
            .find(|(name, is_rewrite, _)| *name == self.name && *is_rewrite == self.is_rewrite);
        known.map(|native| native.2)
    }

    /// The position of the first argument that is not of the `expected` kind.
    pub fn misfit(&self, expected: &[impl AsRef<str>]) -> Option<usize> {
        self.arguments.iter().zip(expected).position(|((kind, constant), expected)| {
            let all = |text: Text<'_>, test: fn(Text<'_>) -> bool| {
                text.items().is_some_and(|items| items.into_iter().all(test))
            };
            let test: &dyn Fn(Text<'_>) -> bool = match expected.as_ref() {
                "string" => &|text| text.0.starts_with('"'),
                "integer" => &|text| text.int().is_some(),
                // IREE takes anything but an integer as no bound, which a number or a string cannot mean.
                "bound" => &|text| {
                    text.int().is_some()
                        || !text.0.starts_with(|c: char| c.is_ascii_digit() || "\"-".contains(c))
                },
                "list of types" => &|text| {
                    all(text, |item| {
                        item.head() != "affine_map"
                            && item.0.starts_with(|c: char| c.is_alphabetic() || c == '!')
                    })
                },
                "list of affine maps" => &|text| all(text, |item| item.head() == "affine_map"),
                other => return kind != other,
            };
            kind != "attribute" || constant.as_deref().is_some_and(|text| !test(Text(text)))
        })
    }

    /// Whether it is a correct call of one of IREE's own.
    pub fn is_sound_builtin(&self) -> bool {
        self.builtin().is_some_and(|expected| {
            expected.len() == self.arguments.len()
                && self.results == 0
                && self.misfit(expected).is_none()
        })
    }
}
