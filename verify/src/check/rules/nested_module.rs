//! A pattern or a kernel in a module within the file's own. IREE reads the top level only.

use crate::check::context::Context;
use crate::linked::PlacedPattern;
use ukembed_diagnostics::{Diagnostic, Rule};

const HELP: &str = "a file may have one `module` around all that it holds, and no other";

pub(super) fn check(placed: &PlacedPattern<'_>, context: &Context<'_>) -> Vec<Diagnostic> {
    let mut faults = Vec::from_iter(nested_kernel(placed, context));
    if placed.is_nested {
        let message = format!("IREE never applies {}, which is in a nested module", placed.label());
        let fault = placed.error(Rule::NestedModule, placed.pattern.at, message);
        faults.push(fault.caused_by("a nested pattern".into()).help(HELP));
    }
    faults
}

fn nested_kernel(placed: &PlacedPattern<'_>, context: &Context<'_>) -> Option<Diagnostic> {
    let descriptor = placed.pattern.mlir_descriptor()?;
    let is_named = |file| placed.kernel_files.iter().any(|(_, files)| files.contains(&file));
    let is_found = |file| placed.kernels.iter().any(|kernel| kernel.file == file);
    let mut functions = context.linked.functions_named(&descriptor.function);
    let nested = functions.find(|function| is_named(function.file) && !is_found(function.file))?;
    let message = format!("IREE does not find `{}`, which is in a nested module", nested.name());
    let mut fault = placed
        .error(Rule::NestedModule, descriptor.at, message)
        .related(nested.start(), "it is here");
    fault.anchors.push(nested.start());
    Some(fault.help(HELP))
}
