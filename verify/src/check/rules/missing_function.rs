//! The name of a function that is not where it is said to be.

use crate::check::context::Context;
use crate::check::findings::RuleFinding;
use crate::linked::{Linked, PlacedPattern, targets};
use std::collections::BTreeSet;
use ukembed_catalog::FileId;
use ukembed_diagnostics::{Diagnostic, Place, Rule, join, join_some};
use ukembed_model::{Descriptor, Named};

pub(super) fn check(placed: &PlacedPattern<'_>, context: &Context<'_>) -> Vec<Diagnostic> {
    let linked = context.linked;
    let mut faults = unserialized(placed, linked);
    faults.extend(missing_strategy(placed, linked));
    let Some(descriptor) = placed.pattern.mlir_descriptor() else { return faults };
    if placed.pattern.kernel_file().is_some() {
        let mut files = BTreeSet::new();
        for (_, in_view) in &placed.kernel_files {
            files.extend(in_view.iter().copied());
        }
        for file in files {
            faults.extend(not_in_file(placed, descriptor, file, linked));
        }
    } else {
        faults.extend(in_no_file(placed, descriptor, linked));
    }
    faults
}

fn not_in_file(
    placed: &PlacedPattern<'_>,
    Descriptor { function: name, at, .. }: &Descriptor,
    file: FileId,
    linked: &Linked<'_>,
) -> Option<Diagnostic> {
    let module = linked.modules.get(&file)?;
    // One that is there and nested has its own error.
    if linked.function_in(file, name).is_some() {
        return None;
    }
    let message = format!("{} has no function `{name}`", linked.source(file).path);
    let fault = placed.error(Rule::MissingFunction, *at, message);
    let known: Vec<_> = module.functions.iter().map(|function| &function.name).collect();
    Some(match linked.functions_named(name).next() {
        Some(other) => fault
            .related(other.start(), "it is here")
            .help(format!("name {} instead", other.source.name())),
        None if known.is_empty() => fault.help("that file defines no function at all"),
        None => fault.help(format!("it has {}", join_some(&known))).suggest(name, known),
    })
}

/// For a tuning spec, which names no file.
fn in_no_file(
    placed: &PlacedPattern<'_>,
    Descriptor { function: name, at, .. }: &Descriptor,
    linked: &Linked<'_>,
) -> Option<Diagnostic> {
    let without = placed.views_without_kernel_file();
    // A file that did not parse may hold it.
    if without.is_empty() || linked.modules.len() < linked.selection.files.len() {
        return None;
    }
    let message = format!("no file for {} has a function `{name}`", join(&without));
    let fault = placed.error(Rule::MissingFunction, *at, message);
    let others = linked.function_names().filter(|other| other != name);
    Some(fault.targets(targets(&without)).help("add it, or correct the name").suggest(name, others))
}

fn missing_strategy(placed: &PlacedPattern<'_>, linked: &Linked<'_>) -> Option<Diagnostic> {
    let config = placed.pattern.config()?;
    let symbols = &linked.modules[&placed.file].symbols;
    let name = config.strategy.as_ref()?;
    if placed.pattern.is_pdl() || symbols.contains(name) {
        return None;
    }
    let message = format!("{} has no lowering strategy `{name}`", placed.source.path);
    let fault = placed.error(Rule::MissingFunction, config.at, message);
    Some(fault.help("define it as a named sequence").suggest(name, symbols))
}

/// What a strategy needs and its action leaves behind. By the time it runs, the spec is gone.
fn unserialized(placed: &PlacedPattern<'_>, linked: &Linked<'_>) -> Vec<Diagnostic> {
    let Some(matcher) = placed.pattern.matcher() else { return Vec::new() };
    let (Some(strategy), Some(serialized)) = (&matcher.strategy, &matcher.serialized) else {
        return Vec::new();
    };
    let mut open = Vec::from_iter(strategy.needs.iter().rev());
    let mut seen = BTreeSet::new();
    let mut faults = Vec::new();
    while let Some(Named { name, at }) = open.pop() {
        if !linked.modules[&placed.file].symbols.contains(name) || !seen.insert(name.as_str()) {
            continue;
        }
        let functions =
            linked.functions_named(name).filter(|function| function.file == placed.file);
        open.extend(functions.flat_map(|placed| &placed.function.references));
        if !serialized.symbols.contains(name) {
            let message = format!("this module lacks `{name}`");
            let fault = placed.error(Rule::MissingFunction, serialized.at, message);
            let fault = fault.related(placed.place(*at), "the lowering strategy needs it here");
            faults.push(fault.help(format!("add `transform.util.import_symbol @{name}`")));
        }
    }
    faults
}

/// The symbols that a tuning spec asks of itself.
pub(super) fn check_imports(context: &Context<'_>) -> Vec<RuleFinding> {
    let mut findings = Vec::new();
    for (file, module) in context.linked.modules {
        let source = context.linked.source(*file);
        for Named { name, at } in &module.imports {
            if !module.symbols.contains(name) {
                let message = format!("{} has no symbol `{name}`", source.path);
                let fault = Diagnostic::error(Rule::MissingFunction, message);
                let fault =
                    fault.at(Place::new(source, at.line, at.column)).help("define it in this file");
                findings.push(RuleFinding::on_file(fault.suggest(name, &module.symbols)));
            }
        }
    }
    findings
}
