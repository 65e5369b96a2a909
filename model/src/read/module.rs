//! Reading a whole file.

use super::{function, pdl, places, transform};
use crate::ir::{self, Op, STDIN};
use crate::module::Module;
use crate::vocabulary::Vocabulary;
use nanoserde::{DeBin, SerBin};

/// A valid file, as `iree-opt` prints it in generic form.
#[derive(Debug, SerBin, DeBin)]
pub struct Generic {
    pub text: String,
    /// How many lines came before the file in the input, which its locations count too.
    pub lines_before: usize,
}

/// An op in a module, and whether that module is within the file's own.
struct Item<'o, 'a> {
    op: &'o Op<'a>,
    is_nested: bool,
}

/// MLIR takes a file's only module as the file's own, and otherwise wraps the file in a new one.
/// `iree-opt` and IREE's passes both do so, so `top` is the module that the passes look into.
fn items<'o, 'a>(top: &'o Op<'a>, is_nested: bool) -> Vec<Item<'o, 'a>> {
    let inside = |op: &'o Op<'a>| match op.name {
        "builtin.module" | "gpu.module" => items(op, true),
        _ => vec![Item { op, is_nested }],
    };
    top.children().flat_map(inside).collect()
}

impl Module {
    /// `source` is the file as it was written. The error says what in `generic` could not be read.
    pub fn read(generic: &Generic, source: &str, vocabulary: &Vocabulary) -> Result<Self, String> {
        // A file that `iree-opt` once printed has places that look like its own, and are not.
        let has_own_places = !source.contains(&format!("loc(\"{STDIN}\""));
        let top = ir::read(&generic.text, has_own_places.then_some(generic.lines_before))?;
        let items = items(&top, false);
        let mut module = Self::default();
        for Item { op, is_nested } in &items {
            module.symbols.extend(op.string("sym_name"));
            module.functions.extend(function::read(op, *is_nested, vocabulary));
            if op.name == "pdl.pattern" {
                if *is_nested {
                    module.nested_patterns.push(module.patterns.len());
                }
                module.patterns.push(pdl::read(op, vocabulary));
            }
        }
        for function in &mut module.functions {
            function.references.retain(|reference| module.symbols.contains(&reference.name));
        }
        // IREE links a tuning spec from nested modules, so for a spec they are in order.
        let ops: Vec<_> = items.iter().map(|item| item.op).collect();
        module.patterns.extend(transform::patterns(&ops, vocabulary));
        module.imports = transform::imports(&ops);
        places::restore(&mut module, source);
        Ok(module)
    }
}

/// The function `name` as text that can stand in another module: private, as IREE imports it, and
/// with its locations in the file called `file`.
pub fn function_text(generic: &Generic, name: &str, file: &str) -> Option<String> {
    let top = ir::read(&generic.text, None).ok()?;
    let is_wanted = |item: &Item<'_, '_>| {
        function::is_function(item.op) && item.op.string("sym_name").as_deref() == Some(name)
    };
    let op = items(&top, false).into_iter().filter(is_wanted).min_by_key(|item| item.is_nested)?.op;
    let private = "sym_visibility = \"private\"";
    let text = match op.get("sym_visibility") {
        Some(old) => op.source.replacen(&format!("sym_visibility = {old}"), private, 1),
        None => op.source.replacen("<{", &format!("<{{{private}, "), 1),
    };
    Some(text.replace(&format!("loc(\"{STDIN}\":"), &format!("loc({}:", ir::quote(file))))
}
