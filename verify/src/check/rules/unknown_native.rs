//! A native that the pass does not register. It parses, and PDL then runs another in its place.

use crate::check::context::Context;
use crate::linked::PlacedPattern;
use ukembed_catalog::{Manifest, Native};
use ukembed_diagnostics::{Diagnostic, Rule};
use ukembed_iree::spelling::VOCABULARY;
use ukembed_model::{NativeCall, NativeKind, Pass};

fn kind_of(native: &Native) -> NativeKind {
    if native.is_rewrite { NativeKind::Rewrite } else { NativeKind::Constraint }
}

/// The manifest's entry for what `call` calls.
pub(super) fn declaration<'m>(call: &NativeCall, manifest: &'m Manifest) -> Option<&'m Native> {
    manifest.natives.iter().find(|native| native.name == call.name && kind_of(native) == call.kind)
}

pub(super) fn check(placed: &PlacedPattern<'_>, context: &Context<'_>) -> Vec<Diagnostic> {
    let manifest = context.manifest();
    let undeclared =
        || placed.pattern.natives.iter().filter(|call| declaration(call, manifest).is_none());
    let mut faults = Vec::new();
    for call in undeclared() {
        match (call.callee(VOCABULARY.natives), context.linked.pass_of(placed.file)) {
            (None, _) => faults.push(unknown(placed, call, manifest)),
            (Some(builtin), Some(pass)) if builtin.pass != pass => {
                faults.push(of_other_pass(placed, call, pass))
            }
            (Some(_), _) => {}
        }
    }
    faults
}

fn unknown(placed: &PlacedPattern<'_>, call: &NativeCall, manifest: &Manifest) -> Diagnostic {
    let declared = manifest.natives.iter().map(|native| (native.name.as_str(), kind_of(native)));
    let known: Vec<_> = declared
        .chain(VOCABULARY.natives.iter().map(|native| (native.name, native.kind)))
        .collect();
    let name = call.name.as_str();
    let message = format!("there is no native {} `{name}`", call.kind);
    let fault = placed.error(Rule::UnknownNative, call.at, message);
    if let Some((_, kind)) = known.iter().find(|(other, _)| *other == name) {
        return fault.help(format!("`{name}` is a {kind}"));
    }
    let peers = known.iter().filter(|(_, kind)| *kind == call.kind).map(|(name, _)| name);
    fault.help(declare(call)).suggest(name, peers)
}

/// One pass reads a whole file, so it cannot have the natives of two.
fn of_other_pass(placed: &PlacedPattern<'_>, call: &NativeCall, pass: Pass) -> Diagnostic {
    let pass = match pass {
        Pass::Builtin => "the pass of built-in patterns",
        Pass::Preprocessing => "the preprocessing pass",
    };
    let message =
        format!("this file's other natives are those of {pass}, which has no `{}`", call.name);
    placed.error(Rule::UnknownNative, call.at, message).help(declare(call))
}

fn declare(call: &NativeCall) -> String {
    format!("if your backend registers it, declare `[native.{}]` in ukembed.toml", call.name)
}
