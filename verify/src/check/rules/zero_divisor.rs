//! A test for a multiple of zero, or of less, which no size passes.

use crate::check::context::Context;
use crate::linked::{PlacedFunction, PlacedPattern};
use ukembed_diagnostics::{Diagnostic, Rule};
use ukembed_model::KernelInfo;

pub(super) fn check(placed: &PlacedPattern<'_>, _: &Context<'_>) -> Vec<Diagnostic> {
    let pattern = placed.pattern;
    let tests = pattern.size_tests();
    let of_tests = tests
        .filter_map(|(id, test)| Some((pattern.place_of(id), test.bounds.impossible_divisor()?)));
    let of_ranges = pattern.ranges().and_then(|(at, rows)| {
        Some((at, rows.iter().flatten().find_map(|bounds| bounds.impossible_divisor())?))
    });
    // Several tests often share one constant, and that is one fault.
    let mut all = of_tests.chain(of_ranges);
    let Some((at, divisor)) = all.next() else { return Vec::new() };
    let fault = placed.error(Rule::ZeroDivisor, at, format!("no size is a multiple of {divisor}"));
    let fault = all.fold(fault, |fault, (at, _)| fault.related(placed.place(at), "also here"));
    vec![fault.help("a divisor must be 1 or more")]
}

pub(super) fn check_info(kernel: &PlacedFunction<'_>, info: &KernelInfo) -> Vec<Diagnostic> {
    let fault = |divisor| {
        let message = format!("`ukernel_info` asks for a multiple of {divisor}");
        kernel.error(Rule::ZeroDivisor, message).help("`size_div` must be 1 or more")
    };
    let divisors = info.loop_bounds.iter().filter_map(|limit| limit.bounds.impossible_divisor());
    divisors.map(fault).collect()
}
