//! The ops, blocks and values of a file.

use super::text::Text;
use nanoserde::{DeBin, SerBin};
use std::collections::HashMap;
use std::fmt;

/// A place in the file that was parsed. Line 0 means that it is not known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, SerBin, DeBin)]
pub struct Loc {
    pub line: usize,
    pub column: usize,
}

impl Loc {
    pub fn is_known(self) -> bool {
        self.line != 0
    }
}

/// `%name#index`. In generic form, no two values of a module share a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value<'a> {
    pub name: &'a str,
    pub index: u32,
}

/// As an operand. The first of several results needs no index.
impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.index {
            0 => f.write_str(self.name),
            index => write!(f, "{}#{index}", self.name),
        }
    }
}

#[derive(Debug, Default)]
pub struct Op<'a> {
    pub name: &'a str,
    pub results: Vec<Value<'a>>,
    pub operands: Vec<Value<'a>>,
    pub successors: Vec<&'a str>,
    /// Two dictionaries, either of which may be empty text.
    pub properties: Text<'a>,
    pub attributes: Text<'a>,
    pub regions: Vec<Vec<Block<'a>>>,
    /// `(operand types) -> result types`
    pub signature: Text<'a>,
    pub at: Loc,
    /// What its `loc(...)` holds, in whatever file.
    pub location: Text<'a>,
    /// All of it, as it was printed.
    pub source: &'a str,
}

#[derive(Debug, Default)]
pub struct Block<'a> {
    pub label: &'a str,
    pub arguments: Vec<(Value<'a>, Text<'a>)>,
    pub ops: Vec<Op<'a>>,
}

impl<'a> Op<'a> {
    /// A property or an attribute. Which of the two a name is changes between releases.
    pub fn get(&self, key: &str) -> Option<Text<'a>> {
        self.properties.get(key).or_else(|| self.attributes.get(key))
    }

    pub fn int(&self, key: &str) -> Option<i64> {
        self.get(key)?.int()
    }

    pub fn string(&self, key: &str) -> Option<String> {
        self.get(key)?.string()
    }

    pub fn operand_types(&self) -> Vec<Text<'a>> {
        self.signature.function().0
    }

    pub fn result_types(&self) -> Vec<Text<'a>> {
        self.signature.function().1
    }

    /// The operands in groups, by `operandSegmentSizes`.
    pub fn segments(&self) -> Vec<&[Value<'a>]> {
        let mut rest = self.operands.as_slice();
        let sizes = self.get("operandSegmentSizes").and_then(Text::ints).unwrap_or_default();
        sizes.iter().map(|size| rest.split_off(..*size as usize).unwrap_or_default()).collect()
    }

    pub fn blocks(&self) -> impl Iterator<Item = &Block<'a>> {
        self.regions.iter().flatten()
    }

    /// The ops directly inside it.
    pub fn children(&self) -> impl Iterator<Item = &Op<'a>> {
        self.blocks().flat_map(|block| &block.ops)
    }

    /// It and every op inside it, in the order of the text.
    pub fn walk(&self) -> Vec<&Op<'a>> {
        fn visit<'o, 'a>(op: &'o Op<'a>, all: &mut Vec<&'o Op<'a>>) {
            all.push(op);
            op.children().for_each(|child| visit(child, all));
        }
        let mut all = Vec::new();
        visit(self, &mut all);
        all
    }
}

/// The op that defines each value within an op.
pub struct Definitions<'o, 'a>(HashMap<Value<'a>, &'o Op<'a>>);

impl<'o, 'a> Definitions<'o, 'a> {
    pub fn of(parent: &'o Op<'a>) -> Self {
        let mut definitions = HashMap::new();
        for op in parent.walk() {
            for result in &op.results {
                definitions.insert(*result, op);
            }
        }
        Self(definitions)
    }

    pub fn get(&self, value: &Value<'a>) -> Option<&'o Op<'a>> {
        self.0.get(value).copied()
    }
}
