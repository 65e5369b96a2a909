//! The dispatches of a program, at either of its [`Stages`](super::Stages).

use crate::spelling::{AMD_VARIANT, VOCABULARY};
use ukembed_model::OpKind;
use ukembed_model::ir::Op;

/// The attribute that a marked spec leaves on an op. IREE carries along one that belongs to no dialect.
pub const MARK_KEY: &str = "ukembed_mark";

/// A function that an executable for AMD GPUs exports. Specialisation can make several of one.
pub struct Dispatch<'o, 'a> {
    pub name: String,
    /// The `hal.executable`.
    pub executable: &'o Op<'a>,
    pub function: &'o Op<'a>,
    /// The op that does most of its work. `None` if it only moves data.
    pub main_op: Option<&'o Op<'a>>,
    /// In the order of its ops. A pattern may take another op than the main one.
    pub marks: Vec<Mark<'o, 'a>>,
}

impl<'o, 'a> Dispatch<'o, 'a> {
    /// Those that compute something, in order. A fill does not.
    pub fn working_ops(&self) -> Vec<&'o Op<'a>> {
        self.function.walk().into_iter().filter(|op| weight(op) > 1).collect()
    }
}

/// An op that a marked spec took.
pub struct Mark<'o, 'a> {
    pub op: &'o Op<'a>,
    /// The number that the spec was given for the pattern.
    pub pattern: usize,
}

/// `module` is what [`ukembed_model::ir::read`] makes of a stage's text.
pub fn dispatches<'o, 'a>(module: &'o Op<'a>) -> Vec<Dispatch<'o, 'a>> {
    let mut found = Vec::new();
    for op in module.children() {
        match op.name {
            "builtin.module" => found.extend(dispatches(op)),
            "hal.executable" => {
                for variant in op.children().filter(|variant| is_for_amd(variant)) {
                    add_exports(op, variant, &mut found);
                }
            }
            _ => {}
        }
    }
    found
}

fn mark_on(op: &Op<'_>) -> Option<usize> {
    op.attributes.get(MARK_KEY)?.int()?.try_into().ok()
}

fn is_for_amd(variant: &Op<'_>) -> bool {
    variant.get("target").is_some_and(|target| target.0.starts_with(AMD_VARIANT))
}

fn add_exports<'o, 'a>(
    executable: &'o Op<'a>,
    variant: &'o Op<'a>,
    found: &mut Vec<Dispatch<'o, 'a>>,
) {
    // An executable that was compiled elsewhere has no module.
    let Some(module) = variant.children().find(|op| op.name == "builtin.module") else { return };
    for export in variant.children().filter(|op| op.name == "hal.executable.export") {
        let name = export.string("sym_name").unwrap_or_default();
        let is_exported = |op: &&Op<'_>| op.string("sym_name").as_ref() == Some(&name);
        let Some(function) = module.children().find(is_exported) else { continue };
        let ops = function.walk();
        let marks = ops.iter().filter_map(|op| Some(Mark { op, pattern: mark_on(op)? })).collect();
        let main_op = ops.into_iter().filter(|op| weight(op) > 0).max_by_key(|op| weight(op));
        found.push(Dispatch { name, executable, function, main_op, marks });
    }
}

/// How much an op does, by its kind. 0 is for one that works on no whole tensor.
fn weight(op: &Op<'_>) -> u8 {
    let reduces = || op.get("iterator_types").is_some_and(|kinds| kinds.0.contains("reduction"));
    let multiplies =
        || op.children().any(|inner| matches!(inner.name, "arith.mulf" | "arith.muli"));
    match (VOCABULARY.kind_of_op)(op.name) {
        _ if op.results.is_empty() || op.name.ends_with(".index") => 0,
        OpKind::Attention => 6,
        OpKind::Contraction { .. } | OpKind::Convolution | OpKind::DataTiled => 5,
        OpKind::Generic if reduces() && multiplies() && op.operands.len() > 2 => 5,
        OpKind::Generic if reduces() => 4,
        OpKind::Structured if matches!(op.name, "linalg.reduce" | "linalg.softmax") => 4,
        OpKind::Structured if !op.name.starts_with("linalg.") => 3,
        OpKind::Generic | OpKind::Structured => 2,
        OpKind::Fill => 1,
        OpKind::Constant | OpKind::Other => 0,
    }
}
