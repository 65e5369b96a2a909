//! Half of a reference to a kernel, or an attribute that IREE does not read where it stands.

use crate::check::context::Context;
use crate::linked::{PlacedFunction, PlacedPattern};
use ukembed_diagnostics::{Diagnostic, Rule, join};
use ukembed_iree::spelling::{VOCABULARY, key_of};
use ukembed_model::{Annotated, Annotation, AnnotationValue, KernelInfo, Part, Pattern};

pub(super) fn check(placed: &PlacedPattern<'_>, _: &Context<'_>) -> Vec<Diagnostic> {
    let annotations = placed.pattern.annotations.iter();
    let mut faults: Vec<_> =
        annotations.filter_map(|annotation| misplaced(placed, annotation)).collect();
    faults.extend(on_other_ops(placed));
    // One of those, or a rewrite that is not modelled, may be the other half.
    if faults.is_empty() && !placed.pattern.may_change_root() {
        faults.extend(lone_half(placed));
    }
    faults
}

/// Which part a value is, going by the value alone.
fn looks_like(value: &AnnotationValue, pattern: &Pattern) -> Option<Part> {
    match value {
        AnnotationValue::Descriptor(_) => Some(Part::Kernel),
        AnnotationValue::Config(_) => Some(Part::Config),
        AnnotationValue::Ranges(_) => Some(Part::Ranges),
        AnnotationValue::String(name) if name.ends_with(".mlir") => {
            pattern.annotation(Part::Kernel).map(|_| Part::File)
        }
        AnnotationValue::String(_) | AnnotationValue::Other => None,
    }
}

fn misplaced(placed: &PlacedPattern<'_>, annotation: &Annotation) -> Option<Diagnostic> {
    let text = annotation.text.as_ref()?;
    let key = &annotation.key;
    let (message, help) = match (looks_like(&annotation.value, placed.pattern), annotation.part) {
        (Some(part), _) if placed.pattern.annotation(part).is_none() => (
            format!("this is attached as `{key}`, where IREE does not look"),
            format!("attach it as `{}`", key_of(part)),
        ),
        (None, Some(Part::File)) if matches!(annotation.value, AnnotationValue::String(_)) => {
            return None;
        }
        (None, Some(_)) => {
            (format!("`{text}` is not what `{key}` holds"), "IREE ignores it".into())
        }
        _ => return None,
    };
    Some(placed.error(Rule::IncompleteAnnotation, annotation.at, message).help(help))
}

/// The parts of a reference that are on another op than the rest.
fn on_other_ops(placed: &PlacedPattern<'_>) -> Vec<Diagnostic> {
    let pattern = placed.pattern;
    let parts = || {
        pattern.annotations.iter().filter(|set| set.part.is_some_and(|part| part != Part::Ranges))
    };
    let mut faults = Vec::new();
    let rest = parts().find(|set| set.op == Annotated::Root);
    let (Some(_), Some(rest)) = (pattern.descriptor(), rest) else { return faults };
    for part in parts().filter(|set| set.op == Annotated::OtherOp && !pattern.sets(&set.key)) {
        let message = format!("`{}` is attached to another op than `{}`", part.key, rest.key);
        let fault = placed.error(Rule::IncompleteAnnotation, part.at, message);
        let fault = fault.related(placed.place(rest.at), "this is on the matched op");
        faults.push(fault.help("attach both to the op that the kernel replaces"));
    }
    faults
}

/// IREE needs both the descriptor and the file.
fn lone_half(placed: &PlacedPattern<'_>) -> Option<Diagnostic> {
    let pattern = placed.pattern;
    let (at, message, missing) = match (pattern.mlir_descriptor(), pattern.annotation(Part::File)) {
        (Some(descriptor), None) if pattern.is_pdl() => (
            descriptor.at,
            format!("nothing says which file holds `{}`", descriptor.function),
            Part::File,
        ),
        (None, Some(file)) if pattern.annotation(Part::Kernel).is_none() => {
            let name = file.text.as_deref().unwrap_or("that file");
            (file.at, format!("nothing says which function of {name} to use"), Part::Kernel)
        }
        _ => return None,
    };
    let fault = placed.error(Rule::IncompleteAnnotation, at, message);
    Some(fault.help(format!("also annotate the op with `{}`", key_of(missing))))
}

pub(super) fn check_info(kernel: &PlacedFunction<'_>, info: &KernelInfo) -> Vec<Diagnostic> {
    let keys = &VOCABULARY.info_keys;
    let mut faults = Vec::new();
    for key in &info.unknown_keys {
        let message = format!("IREE ignores `{key}` in the `match` of `ukernel_info`");
        let fault = kernel.error(Rule::IncompleteAnnotation, message);
        faults.push(fault.help(format!("it reads {}", join(keys.all()))).suggest(key, keys.all()));
    }
    // An unknown key may be this one, misspelt.
    if info.unknown_keys.is_empty() && info.types.is_empty() {
        let message = format!("the `match` of `ukernel_info` has no list of `{}`", keys.types);
        let fault = kernel.error(Rule::IncompleteAnnotation, message);
        faults.push(fault.help("IREE needs one; list the element type of each parameter"));
    }
    for value in &info.malformed_bounds {
        let message = format!("`{value}` is not what `{}` holds", keys.loop_bounds);
        let fault = kernel.error(Rule::IncompleteAnnotation, message);
        faults.push(fault.help(format!("it is a list of `{}`", VOCABULARY.loop_bounds[0])));
    }
    faults
}
