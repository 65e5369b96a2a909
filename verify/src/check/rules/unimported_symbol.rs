//! A kernel that needs something else from its file. IREE imports the named function alone.

use crate::linked::Pair;
use std::collections::BTreeSet;
use ukembed_diagnostics::{Diagnostic, Rule};
use ukembed_model::Named;

pub(super) fn check(pair @ Pair { placed, kernel }: Pair<'_, '_>) -> Vec<Diagnostic> {
    // A tuning spec says itself which symbols go along with its strategy.
    if placed.calls_own_kernel() {
        return Vec::new();
    }
    let fault = |Named { name, at }: &Named| {
        let message = format!(
            "`{}` uses @{name}, and IREE imports a kernel without the rest of its file",
            kernel.name()
        );
        let fault = placed.error(Rule::UnimportedSymbol, pair.selected_at(), message);
        kernel.against(fault, *at, "it is used here").help("write it out in the kernel")
    };
    let mut seen = BTreeSet::new();
    let references = kernel.function.references.iter();
    references.filter(|used| seen.insert(used.name.as_str())).map(fault).collect()
}
