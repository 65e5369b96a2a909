//! Reading a call of a native: what it is given, and which parameters that could be for.

use super::pdl_values::Values;
use crate::ir::{Op, Text};
use crate::native::{Argument, NativeCall, NativeKind, Parameter};

const CONSTANTS: [Parameter; 5] = [
    Parameter::String,
    Parameter::Integer,
    Parameter::Bound,
    Parameter::TypeList,
    Parameter::MapList,
];

/// `None` for an op that calls no native.
pub(super) fn call<'a>(op: &Op<'a>, values: &Values<'_, 'a>) -> Option<NativeCall> {
    let kind = match op.name {
        "pdl.apply_native_constraint" => NativeKind::Constraint,
        "pdl.apply_native_rewrite" | "pdl.rewrite" => NativeKind::Rewrite,
        _ => return None,
    };
    let name = op.string("name")?;
    let typed = op.operands.iter().zip(op.operand_types());
    let arguments = typed.map(|(value, kind)| argument(kind, values.constant(value))).collect();
    Some(NativeCall { name, kind, at: op.at, arguments, results: op.results.len() })
}

fn argument(pdl_type: Text<'_>, constant: Option<Text<'_>>) -> Argument {
    let kind = pdl_type.0.trim_start_matches("!pdl.");
    let mut fits = Vec::from_iter(Parameter::named(kind));
    if fits == [Parameter::Attribute] {
        // One that is bound when the pattern matches may turn out to be of any kind.
        let may_be = |parameter: &Parameter| constant.is_none_or(|text| is_a(text, *parameter));
        fits.extend(CONSTANTS.into_iter().filter(may_be));
    }
    Argument { fits, shown: constant.map_or(kind, |text| text.0).into() }
}

fn is_a(text: Text<'_>, parameter: Parameter) -> bool {
    let is_map = |item: &Text<'_>| item.head() == "affine_map";
    let is_type = |item: &Text<'_>| {
        !is_map(item) && item.0.starts_with(|c: char| c.is_alphabetic() || c == '!')
    };
    match parameter {
        Parameter::String => text.literal().is_some(),
        Parameter::Integer => text.int().is_some(),
        // IREE takes anything but an integer as no bound, which a number or a string cannot mean.
        Parameter::Bound => {
            let is_number_or_string = |c: char| c.is_ascii_digit() || "\"-".contains(c);
            text.int().is_some() || !text.0.starts_with(is_number_or_string)
        }
        Parameter::TypeList => text.items().is_some_and(|items| items.iter().all(is_type)),
        Parameter::MapList => text.items().is_some_and(|items| items.iter().all(is_map)),
        _ => false,
    }
}
