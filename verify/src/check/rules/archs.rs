//! A kernel's `archs` that are misspelt, or leave out a target on which a pattern selects it.

use super::*;
use ukembed_iree::ir::Text;

pub(super) const ID: &str = "archs";

pub(super) fn check(program: &Program<'_>) -> Vec<Diagnostic> {
    let known = &program.selection.catalog.manifest.targets;
    // IREE compares them letter for letter.
    let is_target = |name: &String| known.exact(name).is_some_and(|target| target.as_str() == name);
    let mut faults = Vec::new();
    for kernel in program.functions() {
        faults.extend(malformed(&kernel));
        faults.extend(kernel.function.archs.iter().filter(|name| !is_target(name)).map(|name| {
            let fault = kernel.finding(
                Error,
                ID,
                kernel.function.at,
                format!("`{name}` in `archs` is no target"),
            );
            fault
                .help("list processors, such as gfx942")
                .suggest(known.find(name).as_ref().map_or(name, |t| t.as_str()), known.all())
        }));
    }
    for launch in program.launches() {
        let Some(kernel) = launch.kernel() else { continue };
        let archs = &kernel.function.archs;
        if !archs.is_empty() && archs.iter().all(is_target) {
            let found = launch.fit(program, (Error, ID, kernel.function.at), |processor, _| {
                let is_listed = archs.iter().any(|name| name == processor.as_str());
                (!is_listed).then(|| {
                    format!("`{}` cannot be used: its `archs` are {}", kernel.name(), join(archs))
                })
            });
            faults.extend(found.into_iter().map(|fault| {
                fault.help("add each processor to `archs`, or select another kernel")
            }));
        }
    }
    faults
}

fn malformed(kernel: &Kernel<'_>) -> Option<Diagnostic> {
    let archs = kernel.function.info.as_ref()?.get("archs")?;
    let is_name = |item: &Text<'_>| item.0.starts_with('"');
    let message = match archs.items().filter(|_| archs.0.starts_with('[')) {
        None => format!("`archs` is `{archs}` and not a list, so IREE ignores it"),
        Some(items) if items.is_empty() => "`archs` is empty, so no target matches".into(),
        Some(items) => {
            format!("`{}` in `archs` is not a string", items.iter().find(|item| !is_name(item))?)
        }
    };
    let fault = kernel.finding(Error, ID, kernel.function.at, message);
    Some(fault.help("write a list such as [\"gfx942\"], or leave `archs` out for any target"))
}
