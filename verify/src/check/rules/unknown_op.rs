//! The name of an op that does not exist. It is only a string, so the pattern parses and never matches.

use crate::check::context::Context;
use crate::linked::PlacedPattern;
use ukembed_diagnostics::{Diagnostic, Rule};
use ukembed_iree::spelling::COMMON_OPS;
use ukembed_model::OpName;

pub(super) fn check(placed: &PlacedPattern<'_>, context: &Context<'_>) -> Vec<Diagnostic> {
    let ops = &context.answers.existing_ops;
    let release = &context.answers.release;
    let fault = |OpName { name, at, .. }: &OpName| {
        let existing = ops.iter().map(String::as_str);
        let others = COMMON_OPS.into_iter().chain(existing).filter(|other| other != name);
        let fault =
            placed.error(Rule::UnknownOp, *at, format!("IREE {release} has no op `{name}`"));
        fault.help("an op's name is `dialect.op`").suggest(name, others)
    };
    placed.pattern.op_names.iter().filter(|op| !ops.contains(&op.name)).map(fault).collect()
}
