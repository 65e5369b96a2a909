//! A kernel's `archs` that are misspelt, or that differ from the targets on which a pattern selects it.

use crate::check::context::{Context, with_help};
use crate::check::gpu_code::GpuCode;
use crate::linked::PlacedFunction;
use ukembed_catalog::{FileId, Targets};
use ukembed_diagnostics::{Diagnostic, Rule, Target, join};
use ukembed_model::{Archs, KernelInfo};

/// IREE compares them letter for letter.
fn is_target(name: &str, known: &Targets) -> bool {
    known.exact(name).is_some_and(|target| target.as_str() == name)
}

pub(super) fn check_info(
    kernel: &PlacedFunction<'_>,
    info: &KernelInfo,
    context: &Context<'_>,
) -> Vec<Diagnostic> {
    let message = match &info.archs {
        Archs::Absent => return Vec::from_iter(unlimited_layout(kernel, info, context)),
        Archs::Listed(names) if !names.is_empty() => {
            let mut faults = misspelt(kernel, names, &context.manifest().targets);
            if faults.is_empty() && info.layout.is_some() {
                faults.extend(layout_without_pattern(kernel, names, context));
            }
            return faults;
        }
        Archs::Listed(_) => "`archs` is empty, so no target matches".into(),
        Archs::NotAList(value) => {
            format!("`archs` is `{value}` and not a list, so IREE ignores it")
        }
        Archs::NotAString(item) => format!("`{item}` in `archs` is not a string"),
    };
    vec![kernel.error(Rule::Archs, message).help("write a list such as [\"gfx942\"]")]
}

fn misspelt(kernel: &PlacedFunction<'_>, names: &[String], known: &Targets) -> Vec<Diagnostic> {
    let fault = |name: &String| {
        let meant = known.find(name).map_or(name.clone(), |target| target.to_string());
        let fault = kernel.error(Rule::Archs, format!("`{name}` in `archs` is no target"));
        fault.help("list processors, such as gfx942").suggest(&meant, known.all())
    };
    names.iter().filter(|name| !is_target(name, known)).map(fault).collect()
}

/// With no `archs`, IREE gives a matmul the layout on every processor that has its intrinsic, and
/// that in place of the processor's own best, whether or not the kernel then takes it.
fn unlimited_layout(
    kernel: &PlacedFunction<'_>,
    info: &KernelInfo,
    context: &Context<'_>,
) -> Option<Diagnostic> {
    if !context.answers.is_layout_for_any_processor(kernel) {
        return None;
    }
    let intrinsic = &info.layout.as_ref()?.intrinsic;
    let processors = context.answers.processors_listing(intrinsic);
    let (served, unserved) = split_by_selection(kernel, processors, context);
    if unserved.is_empty() {
        return None;
    }
    let message = format!(
        "`{}` has no `archs`, so IREE would use its layout on {}, where no pattern selects it",
        kernel.name(),
        join(unserved)
    );
    let names = if served.is_empty() {
        "...".into()
    } else {
        join(served.iter().map(|name| format!("\"{name}\"")))
    };
    Some(kernel.error(Rule::Archs, message).help(format!("add `archs = [{names}]` to its `match`")))
}

/// The same harm, on a processor that `archs` lists.
fn layout_without_pattern(
    kernel: &PlacedFunction<'_>,
    names: &[String],
    context: &Context<'_>,
) -> Option<Diagnostic> {
    let listed = names.iter().filter_map(|name| context.manifest().targets.exact(name));
    let (served, unserved) = split_by_selection(kernel, listed.collect(), context);
    // With none served, the kernel is unused or its `archs` leave out the pattern's target.
    if served.is_empty() || unserved.is_empty() {
        return None;
    }
    let message = format!(
        "IREE would use the layout of `{}` on {}, where no pattern selects it",
        kernel.name(),
        join(unserved)
    );
    let fault = kernel.error(Rule::Archs, message);
    Some(fault.help("add a pattern there, or take that out of `archs`"))
}

/// The processors on which a pattern may select the kernel, and the others.
fn split_by_selection(
    kernel: &PlacedFunction<'_>,
    processors: Vec<Target>,
    context: &Context<'_>,
) -> (Vec<Target>, Vec<Target>) {
    let linked = context.linked;
    let catalog = linked.selection.catalog;
    processors.into_iter().partition(|processor| {
        let chain = catalog.manifest.targets.chain(processor);
        // A file that the target list leaves out may select it for the targets that it names.
        let is_for_processor = |file: FileId| {
            let targets = &catalog.files[file].targets;
            targets.is_empty() || targets.iter().any(|target| chain.contains(target))
        };
        linked.is_selected_in(kernel, linked.selection.view_for(processor))
            || linked.unread_files_naming(kernel).any(is_for_processor)
    })
}

pub(super) fn check(code: &GpuCode<'_, '_>, context: &Context<'_>) -> Vec<Diagnostic> {
    let Some(kernel) = code.parts.kernel() else { return Vec::new() };
    let archs = kernel.function.archs();
    if archs.is_empty() || !archs.iter().all(|name| is_target(name, &context.manifest().targets)) {
        return Vec::new();
    }
    let left_out = |processor: &Target, _: &_| {
        let is_listed = archs.iter().any(|name| name == processor.as_str());
        (!is_listed)
            .then(|| format!("`{}` cannot be used: its `archs` are {}", kernel.name(), join(archs)))
    };
    let faults = context.errors_by_processor(code, Rule::Archs, kernel.function.at, &left_out);
    with_help(faults, "add each processor to `archs`, or select another kernel")
}
