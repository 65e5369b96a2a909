//! A function that nothing selects or calls. It is embedded, and checked against no pattern.

use super::*;
use std::collections::HashSet;
use ukembed_iree::ir::Text;
use ukembed_iree::model::DESCRIPTOR;

pub(super) const ID: &str = "unused-kernel";

pub(super) fn check(program: &Program<'_>) -> Vec<Diagnostic> {
    let mut used: HashSet<_> =
        program.sites.iter().flat_map(|site| &site.kernels).map(Kernel::key).collect();
    for (id, module) in program.modules {
        let callees = module.functions.iter().flat_map(|function| &function.callees);
        used.extend(callees.chain(&module.imports).map(|named| (*id, named.name.as_str())));
    }
    // A broken reference has its own error, and was probably meant for one of these.
    let broken = || program.sites.iter().filter(|site| site.kernels.is_empty());
    let files: HashSet<_> =
        broken().flat_map(|site| &site.kernel_files).flat_map(|(_, files)| files).collect();
    let values = broken()
        .flat_map(|site| &site.pattern.annotations)
        .map(|annotation| Text(&annotation.value));
    let names: HashSet<_> = values
        .filter(|value| value.head() == DESCRIPTOR)
        .filter_map(|value| value.body().string())
        .collect();

    let is_unused = |kernel: &Kernel<'_>| {
        !(used.contains(&kernel.key())
            || files.contains(&kernel.id)
            || names.contains(kernel.name())
            || program.is_named_elsewhere(kernel))
    };
    let warning = |kernel: Kernel<'_>| {
        kernel
            .finding(
                Warning,
                ID,
                kernel.function.at,
                format!("no pattern selects `{}`", kernel.name()),
            )
            .help("add one, or remove the function")
    };
    program.functions().filter(is_unused).map(warning).collect()
}
