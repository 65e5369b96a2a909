//! Reading a `pdl.pattern`.

use super::pattern::*;
use crate::ir::{AffineMap, Op, Shaped, Text, Value, bit_width};
use std::collections::HashMap;

pub(super) fn read(op: &Op<'_>) -> Pattern {
    let ops = op.walk();
    let definitions =
        ops.iter().flat_map(|op| op.results.iter().map(move |result| (*result, *op))).collect();
    let mut reader = Reader {
        definitions,
        root: None,
        operands: HashMap::new(),
        understood: Vec::new(),
        pattern: Pattern {
            name: op.string("sym_name"),
            at: op.at,
            benefit: op.int("benefit"),
            ..Pattern::default()
        },
    };
    let matched: Vec<_> = op.children().filter(|op| op.name == "pdl.operation").collect();
    let annotated =
        ops.iter().filter(|op| op.name == "pdl.apply_native_rewrite" || op.name == "pdl.rewrite");
    let annotated =
        annotated.filter_map(|op| reader.definitions.get(op.operands.first()?).copied());
    let is_matched = |op: &&Op<'_>| matched.iter().any(|other| std::ptr::eq(*other, *op));
    // One stray annotation does not make another op the root.
    let annotated: Vec<_> = annotated.filter(is_matched).collect();
    let votes = |op: &&Op<'_>| annotated.iter().filter(|other| std::ptr::eq(**other, *op)).count();
    if let Some(root) = annotated.iter().copied().max_by_key(votes).or(matched.last().copied()) {
        reader.root(root);
    }
    for child in op.children() {
        reader.result(child, op);
    }
    for op in
        matched.iter().filter(|op| !reader.understood.contains(&op.source)).collect::<Vec<_>>()
    {
        reader.pattern.skip("a condition on another op", op.at);
    }
    ops.iter().for_each(|op| {
        reader.statement(op, !matched.iter().any(|other| std::ptr::eq(*other, *op)))
    });
    reader.pattern
}

struct Reader<'o, 'a> {
    definitions: HashMap<Value<'a>, &'o Op<'a>>,
    root: Option<Value<'a>>,
    /// The values that have the shape of one of the root's operands, and its position.
    operands: HashMap<Value<'a>, usize>,
    /// The matched ops whose conditions are in `pattern`.
    understood: Vec<&'a str>,
    pattern: Pattern,
}

impl<'o, 'a> Reader<'o, 'a> {
    fn defined(&self, value: Option<&Value<'a>>, by: &str) -> Option<&'o Op<'a>> {
        self.definitions.get(value?).copied().filter(|op| op.name == by)
    }

    /// The text of a constant attribute or type.
    fn constant(&self, value: &Value<'a>) -> Option<Text<'a>> {
        let op = self.definitions.get(value)?;
        op.get("value").or(op.get("constantType"))
    }

    /// The op called `name` of which `value` is a result, and its operands, attributes and types.
    fn producer(
        &self,
        value: Option<&Value<'a>>,
        name: &str,
    ) -> Option<(&'o Op<'a>, [&'o [Value<'a>]; 3])> {
        let result = self.defined(value, "pdl.result").or(self.defined(value, "pdl.results"))?;
        let op = self
            .defined(result.operands.first(), "pdl.operation")
            .filter(|op| op.string("opName").as_deref() == Some(name))?;
        Some((op, op.segments().try_into().ok()?))
    }

    fn root(&mut self, root: &'o Op<'a>) {
        self.root = root.results.first().copied();
        self.understood.push(root.source);
        self.pattern.root_name = root.string("opName");
        let Ok([operands, attributes, types]) = <[_; 3]>::try_from(root.segments()) else { return };
        if !attributes.is_empty() {
            self.pattern.skip("a condition on the op's attributes", root.at);
        }
        if root.operand_types().iter().take(operands.len()).any(|kind| kind.head() == "!pdl.range")
        {
            let is_free = |value| {
                self.defined(Some(value), "pdl.operands").is_some_and(|op| op.operands.is_empty())
            };
            if !operands.iter().all(is_free) || operands.len() > 1 {
                self.pattern.skip("a condition on a range of operands", root.at);
            }
            return;
        }
        self.pattern.operand_count = Some(operands.len());
        let Some(last) = operands.len().checked_sub(1) else { return };
        let mut shaped: Vec<_> = operands.iter().copied().zip(0..).collect();
        // The result and the value that was filled have the accumulator's type.
        let results = self
            .definitions
            .values()
            .filter(|op| op.name == "pdl.result" && op.operands.first() == self.root.as_ref());
        shaped.extend(results.flat_map(|op| &op.results).map(|result| (*result, last)));
        let mut typed: Vec<_> = types.iter().map(|kind| (*kind, last)).collect();
        if let Some((filled, result_types)) = self.fill(&operands[last]) {
            shaped.push((filled, last));
            typed.extend(result_types.iter().map(|kind| (*kind, last)));
        }
        for (value, position) in shaped {
            if self.operands.insert(value, position).is_some() {
                self.pattern.skip("a demand that two operands be one value", root.at);
            }
            let kind = self.defined(Some(&value), "pdl.operand").and_then(|op| op.operands.first());
            typed.extend(kind.map(|kind| (*kind, position)));
        }
        for (i, (kind, operand)) in typed.iter().enumerate() {
            let at = self.definitions.get(kind).map_or(root.at, |op| op.at);
            match (
                typed[..i].iter().find(|(other, _)| other == kind),
                self.constant(kind).map(Shaped::read),
            ) {
                (Some((_, other)), _) if other == operand => {}
                (_, Some(Some(shape))) => {
                    if shape.dims.contains(&None) {
                        self.pattern.skip("a demand that a size be dynamic", at);
                    }
                    self.pattern.shapes.push(ShapeRule { at, operand: *operand, shape });
                }
                (None, None)
                    if self
                        .defined(Some(kind), "pdl.types")
                        .is_none_or(|op| op.properties.0.is_empty()) => {}
                _ => self.pattern.skip("a condition on an operand's type", at),
            }
        }
    }

    /// Reads a `pdl.result` of a matched op.
    fn result(&mut self, op: &Op<'a>, pattern: &Op<'a>) -> Option<()> {
        let (index, owner) =
            (op.int("index").filter(|_| op.name == "pdl.result")?, op.operands.first());
        let producer = self.defined(owner, "pdl.operation")?;
        let types = *producer.segments().get(2)?;
        let is_range = |kind| self.defined(Some(kind), "pdl.type").is_none();
        let count = match producer.string("opName").as_deref() {
            Some("linalg.fill" | "arith.constant") => Some(1),
            _ => (!types.iter().any(is_range)).then_some(types.len()),
        };
        if count.is_some_and(|count| index >= count as i64) {
            self.pattern.absent_results.push((index, op.at));
        }
        // Where the operands are a range, the maps tell which of them the result is shaped like.
        if owner == self.root.as_ref() && self.pattern.operand_count.is_none() && index == 0 {
            let contraction = pattern.children().find(|other| {
                other.string("name").as_deref() == Some("matchContraction")
                    && other.operands.first() == owner
                    && other.get("isNegated") != Some(Text("true"))
            })?;
            let maps = self.constant(contraction.operands.get(2)?)?.items()?;
            self.operands.insert(*op.results.first()?, maps.len().checked_sub(1)?);
        }
        Some(())
    }

    /// Whether the pattern gives `value` a type that has no dimensions, or fills with it.
    fn is_scalar(&self, value: &Value<'a>) -> bool {
        let stated = || {
            let op = self.definitions.get(value)?;
            let kind = match op.name {
                "pdl.operand" => op.operands.first()?,
                "pdl.result" => {
                    let producer = self.defined(op.operands.first(), "pdl.operation")?;
                    let [kind] = producer.segments().get(2).copied()? else { return None };
                    kind
                }
                _ => return None,
            };
            self.constant(kind)
        };
        let is_filler = |op: &&Op<'a>| {
            op.operands.first() == Some(value)
                && op.results.first() != self.root.as_ref()
                && op.string("opName").as_deref() == Some("linalg.fill")
        };
        stated().is_some_and(|kind| kind.0 == "index" || bit_width(kind.0).is_some())
            || self.definitions.values().any(is_filler)
    }

    /// Reads a fill by a constant, and returns the value that was filled and the fill's result types.
    fn fill(&mut self, accumulator: &Value<'a>) -> Option<(Value<'a>, &'o [Value<'a>])> {
        let (fill, [[scalar, filled], [], types]) =
            self.producer(Some(accumulator), "linalg.fill")?
        else {
            return None;
        };
        let (constant, [[], [value], result]) = self.producer(Some(scalar), "arith.constant")?
        else {
            return None;
        };
        let at = self.definitions.get(value)?.at;
        let value = self
            .constant(value)
            .filter(|_| constant.get("attributeValueNames") == Some(Text("[\"value\"]")))?;
        let result = result.first().and_then(|kind| self.constant(kind)).map(|kind| kind.0.into());
        self.pattern.fill = Some(Fill { at, value: value.0.into(), result });
        self.understood.extend([fill.source, constant.source]);
        Some((*filled, types))
    }

    fn statement(&mut self, op: &Op<'a>, is_rewrite: bool) {
        match op.name {
            "pdl.operation" => {
                self.pattern
                    .op_names
                    .extend(op.string("opName").map(|name| Named { name, at: op.at }));
                if is_rewrite {
                    self.pattern.skip("the creation of an op", op.at);
                }
            }
            "pdl.replace" | "pdl.erase" => {
                self.pattern.changes_ops = true;
                self.pattern.skip(op.name, op.at);
            }
            "pdl.apply_native_constraint" | "pdl.apply_native_rewrite" | "pdl.rewrite" => {
                self.native(op)
            }
            _ => {}
        }
    }

    fn native(&mut self, op: &Op<'a>) {
        let Some(name) = op.string("name") else { return };
        let argument = |(value, kind): (&Value<'a>, Text<'_>)| {
            (
                kind.0.trim_start_matches("!pdl.").into(),
                self.constant(value).map(|text| text.0.into()),
            )
        };
        let arguments = op.operands.iter().zip(op.operand_types()).map(argument).collect();
        let is_rewrite = op.name != "pdl.apply_native_constraint";
        let native = Native { name, at: op.at, is_rewrite, arguments, results: op.results.len() };
        if !native.is_sound_builtin() || self.builtin(op, &native.name).is_none() {
            self.pattern.changes_ops |= is_rewrite;
            self.pattern.skip(format!("this use of `{}`", native.name), op.at);
        }
        self.pattern.natives.push(native);
    }

    /// Records what a correct call of one of IREE's natives means. `None` when that cannot be told.
    fn builtin(&mut self, op: &Op<'a>, name: &str) -> Option<()> {
        let (at, negated) = (op.at, op.get("isNegated") == Some(Text("true")));
        let (subject, rest) = op.operands.split_first()?;
        let (on_root, operand) = (Some(*subject) == self.root, self.operands.get(subject).copied());
        let constants: Vec<_> = rest.iter().map(|value| self.constant(value)).collect();
        let size = |dims: &[Option<Text<'_>>]| {
            let dims = dims.iter().map(|dim| (*dim)?.int()).collect::<Option<_>>()?;
            Some(SizeRule { negated, ..SizeRule::new(at, operand, dims) })
        };
        if name.starts_with("dim") && !negated && self.is_scalar(subject) {
            self.pattern.scalar_tests.push(at);
        }
        let on_other = !on_root && self.defined(Some(subject), "pdl.operation").is_some();
        let pattern = &mut self.pattern;
        match (name, constants.as_slice()) {
            ("annotateOperation", [key, value]) => {
                let at = self.definitions.get(&rest[1]).map_or(at, |op| op.at);
                pattern.annotations.push(Annotation {
                    at,
                    key: (*key)?.string()?,
                    value: value.unwrap_or_default().0.into(),
                    on_root,
                    on_other,
                });
                if !on_root || value.is_none() {
                    pattern.skip("an annotation that is not a constant on the matched op", at);
                }
            }
            ("hasAttr", [key]) => {
                pattern.attribute_tests.push(AttributeTest {
                    at,
                    key: (*key)?.string()?,
                    present: !negated,
                    on_root,
                });
                on_root.then_some(())?;
            }
            ("matchContraction", [types, maps])
                if on_root && !negated && pattern.contraction.is_none() =>
            {
                let types: Vec<_> = (*types)?.items()?.iter().map(Text::to_string).collect();
                pattern.contraction = Some(Contraction {
                    at,
                    elements: types.iter().cloned().enumerate().collect(),
                    types,
                    maps: AffineMap::read_all((*maps)?)?,
                    family: Family::Matmul,
                });
            }
            ("matchCastCompatibleType", [kind]) if !negated => {
                pattern.shapes.push(ShapeRule {
                    at,
                    operand: operand?,
                    shape: Shaped::read((*kind)?)?,
                });
            }
            ("dimIsMultipleOf", [dims @ .., multiple]) => {
                pattern.sizes.push(SizeRule { multiple: (*multiple)?.int(), ..size(dims)? });
                operand?;
            }
            ("dimIsBound" | "dimsMultipliedIsBound", [dims @ .., min, max]) => {
                pattern.sizes.push(SizeRule {
                    min: (*min)?.int(),
                    max: (*max)?.int(),
                    ..size(dims)?
                });
                operand?;
            }
            _ => return None,
        }
        Some(())
    }
}
