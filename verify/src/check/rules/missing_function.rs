//! The name of a function that is not where it is said to be.

use crate::check::context::Context;
use crate::check::findings::Finding;
use crate::program::{PlacedPattern, Program, targets};
use std::collections::BTreeSet;
use ukembed_catalog::FileId;
use ukembed_diagnostics::{Diagnostic, Place, Rule, join, join_some};
use ukembed_model::{Descriptor, Named};

pub(super) fn check(placed: &PlacedPattern<'_>, context: &Context<'_>) -> Vec<Diagnostic> {
    let program = context.program;
    let mut faults = unserialized(placed, program);
    faults.extend(missing_strategy(placed, program));
    let Some(descriptor) = placed.pattern.mlir_descriptor() else { return faults };
    if placed.pattern.kernel_file().is_some() {
        let mut files = BTreeSet::new();
        for (_, in_view) in &placed.kernel_files {
            files.extend(in_view.iter().copied());
        }
        for file in files {
            faults.extend(not_in_file(placed, descriptor, file, program));
        }
    } else {
        faults.extend(in_no_file(placed, descriptor, program));
    }
    faults
}

fn not_in_file(
    placed: &PlacedPattern<'_>,
    Descriptor { function: name, at, .. }: &Descriptor,
    file: FileId,
    program: &Program<'_>,
) -> Option<Diagnostic> {
    let module = program.modules.get(&file)?;
    // One that is there and nested has its own error.
    if program.function_in(file, name).is_some() {
        return None;
    }
    let message = format!("{} has no function `{name}`", program.source(file).path);
    let fault = placed.error(Rule::MissingFunction, *at, message);
    let known: Vec<_> = module.functions.iter().map(|function| &function.name).collect();
    Some(match program.functions_named(name).next() {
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
    program: &Program<'_>,
) -> Option<Diagnostic> {
    let without = placed.views_without_kernel_file();
    // A file that did not parse may hold it.
    if without.is_empty() || program.modules.len() < program.selection.files.len() {
        return None;
    }
    let message = format!("no file for {} has a function `{name}`", join(&without));
    let fault = placed.error(Rule::MissingFunction, *at, message);
    let others = program.function_names().filter(|other| other != name);
    Some(fault.targets(targets(&without)).help("add it, or correct the name").suggest(name, others))
}

fn missing_strategy(placed: &PlacedPattern<'_>, program: &Program<'_>) -> Option<Diagnostic> {
    let config = placed.pattern.config()?;
    let symbols = &program.modules[&placed.file].symbols;
    let name = config.strategy.as_ref()?;
    if placed.pattern.is_pdl() || symbols.contains(name) {
        return None;
    }
    let message = format!("{} has no lowering strategy `{name}`", placed.source.path);
    let fault = placed.error(Rule::MissingFunction, config.at, message);
    Some(fault.help("define it as a named sequence").suggest(name, symbols))
}

/// What a strategy needs and its action leaves behind. By the time it runs, the spec is gone.
fn unserialized(placed: &PlacedPattern<'_>, program: &Program<'_>) -> Vec<Diagnostic> {
    let Some(matcher) = placed.pattern.matcher() else { return Vec::new() };
    let (Some(strategy), Some(serialized)) = (&matcher.strategy, &matcher.serialized) else {
        return Vec::new();
    };
    let mut open = Vec::from_iter(strategy.needs.iter().rev());
    let mut seen = BTreeSet::new();
    let mut faults = Vec::new();
    while let Some(Named { name, at }) = open.pop() {
        if !program.modules[&placed.file].symbols.contains(name) || !seen.insert(name.as_str()) {
            continue;
        }
        let functions =
            program.functions_named(name).filter(|function| function.file == placed.file);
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
pub(super) fn check_imports(context: &Context<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (file, module) in context.program.modules {
        let source = context.program.source(*file);
        for Named { name, at } in &module.imports {
            if !module.symbols.contains(name) {
                let message = format!("{} has no symbol `{name}`", source.path);
                let fault = Diagnostic::error(Rule::MissingFunction, message);
                let fault =
                    fault.at(Place::new(source, at.line, at.column)).help("define it in this file");
                findings.push(Finding::on_file(fault.suggest(name, &module.symbols)));
            }
        }
    }
    findings
}
