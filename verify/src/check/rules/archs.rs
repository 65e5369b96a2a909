//! A kernel's `archs` that are misspelt, or leave out a target on which a pattern selects it.

use super::*;

pub(super) const ID: &str = "archs";

pub(super) fn check(program: &Program<'_>) -> Vec<Diagnostic> {
    let known = &program.selection.catalog.manifest.targets;
    // IREE compares them letter for letter.
    let is_target = |name: &String| known.exact(name).is_some_and(|target| target.as_str() == name);
    let mut faults = Vec::new();
    for kernel in program.functions() {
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
                let is_listed = known
                    .chain(processor)
                    .iter()
                    .any(|target| archs.iter().any(|name| name == target.as_str()));
                (!is_listed).then(|| {
                    format!("`{}` cannot be used: its `archs` are {}", kernel.name(), join(archs))
                })
            });
            faults.extend(
                found
                    .into_iter()
                    .map(|fault| fault.help("add the target to `archs`, or select another kernel")),
            );
        }
    }
    faults
}
