//! A native called with the wrong number or kinds of arguments. A release build does not check them.

use super::unknown_native::declaration;
use crate::check::context::Context;
use crate::linked::PlacedPattern;
use ukembed_catalog::Manifest;
use ukembed_diagnostics::{Diagnostic, Rule, join, plural};
use ukembed_iree::spelling::VOCABULARY;
use ukembed_model::{NativeCall, Parameter};

pub(super) fn check(placed: &PlacedPattern<'_>, context: &Context<'_>) -> Vec<Diagnostic> {
    let calls = placed.pattern.natives.iter();
    calls.filter_map(|call| wrong_call(placed, call, context.manifest())).collect()
}

fn wrong_call(
    placed: &PlacedPattern<'_>,
    call: &NativeCall,
    manifest: &Manifest,
) -> Option<Diagnostic> {
    let name = &call.name;
    let declared = declaration(call, manifest);
    let parameters: Vec<_> = match declared {
        Some(native) => {
            native.arguments.as_ref()?.iter().filter_map(|kind| Parameter::named(kind)).collect()
        }
        None => call.callee(VOCABULARY.natives)?.parameters.to_vec(),
    };
    let message = if parameters.len() != call.arguments.len() {
        let taken = plural(parameters.len(), "argument");
        format!("`{name}` takes {taken}, and is given {}", call.arguments.len())
    } else if let Some(i) = call.wrong_argument(&parameters) {
        let given = &call.arguments[i].shown;
        format!("argument {} of `{name}` is `{given}`, which is no {}", i + 1, parameters[i])
    } else if declared.is_none() && call.results > 0 {
        format!("`{name}` has no result")
    } else {
        return None;
    };
    let fault = placed.error(Rule::NativeArguments, call.at, message);
    Some(fault.help(format!("it takes ({})", join(parameters))))
}
