//! A function that nothing selects or calls. It is embedded, and checked against no pattern.

use crate::check::context::Context;
use crate::check::findings::{About, RuleFinding};
use crate::linked::PlacedFunction;
use std::collections::HashSet;
use ukembed_diagnostics::{Rule, Severity};
use ukembed_model::AnnotationValue;

pub(super) fn check(context: &Context<'_>) -> Vec<RuleFinding> {
    let linked = context.linked;
    let mut used = HashSet::new();
    for (file, module) in linked.modules {
        let references = module.functions.iter().flat_map(|function| &function.references);
        used.extend(references.chain(&module.imports).map(|named| (*file, named.name.as_str())));
    }
    // A broken reference has its own error, and was probably meant for one of these.
    let mut meant_files = HashSet::new();
    let mut meant_names = HashSet::new();
    for placed in linked.patterns.iter().filter(|placed| placed.kernels.is_empty()) {
        meant_files.extend(placed.kernel_files.iter().flat_map(|(_, files)| files.iter().copied()));
        for annotation in &placed.pattern.annotations {
            if let AnnotationValue::Descriptor(descriptor) = &annotation.value {
                meant_names.insert(descriptor.function.as_str());
            }
        }
    }
    let is_unused = |function: &&PlacedFunction<'_>| {
        !(linked.is_selected(function)
            || used.contains(&(function.file, function.name()))
            || meant_files.contains(&function.file)
            || meant_names.contains(function.name())
            || linked.unread_files_naming(function).next().is_some())
    };
    linked.functions.iter().filter(is_unused).map(warning).collect()
}

fn warning(placed: &PlacedFunction<'_>) -> RuleFinding {
    let message = format!("no pattern selects `{}`", placed.name());
    let warning =
        placed.finding(Severity::Warning, Rule::UnusedKernel, placed.function.at, message);
    RuleFinding {
        about: vec![About::Function(placed.id)],
        diagnostic: warning.help("add one, or remove the function"),
    }
}
