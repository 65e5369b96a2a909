//! Calls from a PDL pattern into the compiler's own code.

use crate::ir::Loc;
use nanoserde::{DeBin, SerBin};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum NativeKind {
    Constraint,
    Rewrite,
}

impl fmt::Display for NativeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Constraint => "constraint",
            Self::Rewrite => "rewrite",
        })
    }
}

/// What a native takes in one position. Those after `Attribute` are constant attributes of one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum Parameter {
    Operation,
    Type,
    Value,
    Operations,
    Types,
    Values,
    Attributes,
    Attribute,
    String,
    Integer,
    /// An integer, or for no bound an attribute that is neither a number nor a string.
    Bound,
    TypeList,
    MapList,
}

const NAMES: [(Parameter, &str); 13] = [
    (Parameter::Operation, "operation"),
    (Parameter::Type, "type"),
    (Parameter::Value, "value"),
    (Parameter::Operations, "range<operation>"),
    (Parameter::Types, "range<type>"),
    (Parameter::Values, "range<value>"),
    (Parameter::Attributes, "range<attribute>"),
    (Parameter::Attribute, "attribute"),
    (Parameter::String, "string"),
    (Parameter::Integer, "integer"),
    (Parameter::Bound, "bound"),
    (Parameter::TypeList, "list of types"),
    (Parameter::MapList, "list of affine maps"),
];

impl Parameter {
    /// By its name in PDL and in a manifest.
    pub fn named(name: &str) -> Option<Self> {
        NAMES.iter().find(|(_, known)| *known == name).map(|(parameter, _)| *parameter)
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(NAMES.iter().find(|(known, _)| known == self).map_or("", |(_, name)| name))
    }
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Argument {
    /// The parameters for which it can stand.
    pub fits: Vec<Parameter>,
    /// Its value if that is a constant, and otherwise its kind.
    pub shown: String,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct NativeCall {
    pub name: String,
    pub kind: NativeKind,
    pub at: Loc,
    pub arguments: Vec<Argument>,
    pub results: usize,
}

impl NativeCall {
    /// The position of the first argument that does not fit its parameter.
    pub fn wrong_argument(&self, parameters: &[Parameter]) -> Option<usize> {
        let mut pairs = self.arguments.iter().zip(parameters);
        pairs.position(|(argument, parameter)| !argument.fits.contains(parameter))
    }

    /// Whether it gives the native just what that takes, and expects nothing back.
    pub fn is_correct_call(&self, builtin: &Builtin) -> bool {
        self.arguments.len() == builtin.parameters.len()
            && self.results == 0
            && self.wrong_argument(builtin.parameters).is_none()
    }

    /// The one of `builtins` that it calls.
    pub fn callee<'a>(&self, builtins: &'a [Builtin]) -> Option<&'a Builtin> {
        builtins.iter().find(|builtin| builtin.name == self.name && builtin.kind == self.kind)
    }
}

/// One of IREE's passes that apply PDL patterns. Each registers its own natives only.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pass {
    /// Applies the patterns that were built into the ROCm target.
    Builtin,
    /// Applies a user's patterns to the input program.
    Preprocessing,
}

/// What one of IREE's natives does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    HasAttribute,
    IsContraction,
    IsCastCompatible,
    SizeIsMultiple,
    /// Of one size, or of the product of several.
    SizeIsBounded,
    Annotate,
    Unmodelled,
}

/// A native that IREE registers.
#[derive(Debug)]
pub struct Builtin {
    pub name: &'static str,
    pub kind: NativeKind,
    pub pass: Pass,
    pub parameters: &'static [Parameter],
    pub meaning: Meaning,
}
