//! Reading a tuning spec: each matcher of a `transform.foreach_match`, with its action.

use super::attribute;
use super::matcher::{ContractionMatcher, GROUPS, Loops, read_dag};
use crate::annotation::Annotated;
use crate::condition::{Impossible, SizeTest, Slot, Test, TypeTest, Unmodelled};
use crate::extent::Bounds;
use crate::ir::{Block, Loc, Op, Text, Value};
use crate::op::{Named, OpKind};
use crate::pattern::{Effect, Form, Matcher, Pattern, Serialized, Strategy};
use crate::types::{Type, TypeKind};
use crate::vocabulary::{MatchOp, Vocabulary};
use std::collections::HashMap;

const SEQUENCE: &str = "transform.named_sequence";
/// Bounds both the depth and the fan-out of `transform.include`.
const MAX_CALLS: usize = 100;
/// In `dims_equal`, these stand for any size and for a dynamic one.
const ANY_SIZE: i64 = -1;
const DYNAMIC_SIZE: i64 = i64::MIN;

type Sequences<'o, 'a> = HashMap<String, &'o Op<'a>>;

fn ops_in_sequences<'o, 'a>(items: &[&'o Op<'a>]) -> Vec<&'o Op<'a>> {
    items.iter().filter(|op| op.name == SEQUENCE).flat_map(|op| op.walk()).collect()
}

pub(super) fn patterns(items: &[&Op<'_>], vocabulary: &Vocabulary) -> Vec<Pattern> {
    let sequences = items.iter().filter(|op| op.name == SEQUENCE);
    let sequences = sequences.filter_map(|op| Some((op.string("sym_name")?, *op))).collect();
    let mut patterns = Vec::new();
    for op in ops_in_sequences(items) {
        for (matcher, action) in symbols(op, "matchers").iter().zip(symbols(op, "actions")) {
            patterns.extend(pattern(matcher, &action, &sequences, vocabulary));
        }
    }
    patterns
}

pub(super) fn imports(items: &[&Op<'_>]) -> Vec<Named> {
    let ops =
        ops_in_sequences(items).into_iter().filter(|op| op.name.starts_with("transform.util."));
    ops.filter_map(|op| Some(Named { name: op.string("symbol")?, at: op.at })).collect()
}

fn symbols(op: &Op<'_>, key: &str) -> Vec<String> {
    let items = op.get(key).and_then(Text::items).unwrap_or_default();
    items.into_iter().filter_map(Text::string).collect()
}

fn pattern(
    matcher: &str,
    action: &str,
    sequences: &Sequences<'_, '_>,
    vocabulary: &Vocabulary,
) -> Option<Pattern> {
    let mut reader = Reader::new(sequences, vocabulary, sequences.get(matcher)?.at);
    let yielded = reader.call(matcher, vec![Handle::Root]);
    reader.is_matching = false;
    reader.call(action, yielded);
    let Reader { pattern, matcher: mut details, may_serialize_more, .. } = reader;
    details.action = action.into();
    details.strategy = strategy(&pattern, sequences, vocabulary);
    details.serialized.take_if(|_| may_serialize_more);
    Some(Pattern { name: Some(matcher.into()), form: Form::Matcher(details.into()), ..pattern })
}

fn strategy(
    pattern: &Pattern,
    sequences: &Sequences<'_, '_>,
    vocabulary: &Vocabulary,
) -> Option<Strategy> {
    let config = pattern.config()?;
    let name = config.strategy.as_ref().filter(|name| sequences.contains_key(*name))?;
    // It runs after tiling, so what it asks of the op is no condition of the pattern.
    let mut reader = Reader::new(sequences, vocabulary, config.at);
    reader.uses.needs.push(Named { name: name.clone(), at: config.at });
    reader.call(name, vec![Handle::Root]);
    Some(reader.uses)
}

/// What a handle or a parameter stands for.
#[derive(Clone)]
enum Handle<'a> {
    Root,
    /// One operand or result of the root.
    Slot(Slot),
    /// All of the root's operands, in order.
    Operands,
    /// An op around the root.
    Parent,
    Symbol(Named),
    /// The op that produces an operand of the root.
    Producer(usize),
    /// The op that produces the value with which the accumulator is filled.
    FillValue,
    Constant(Text<'a>, Loc),
    /// The sizes of some loops, which without maps are not known.
    Sizes(Option<Loops>),
    Unknown,
}

/// The results of an op. `None` when what it requires or does cannot be told.
type Step<'a> = Option<Vec<Handle<'a>>>;

struct Reader<'s, 'o, 'a> {
    sequences: &'s Sequences<'o, 'a>,
    vocabulary: &'s Vocabulary,
    handles: HashMap<Value<'a>, Handle<'a>>,
    calls: usize,
    is_matching: bool,
    /// The operand that it has required to come from a `linalg.fill`.
    filled_operand: Option<usize>,
    pattern: Pattern,
    matcher: Matcher,
    /// Whether it does something unknown that could add symbols to the serialised module.
    may_serialize_more: bool,
    uses: Strategy,
}

/// Following sequences.
impl<'s, 'o, 'a> Reader<'s, 'o, 'a> {
    fn new(sequences: &'s Sequences<'o, 'a>, vocabulary: &'s Vocabulary, at: Loc) -> Self {
        Self {
            sequences,
            vocabulary,
            handles: HashMap::new(),
            calls: 0,
            is_matching: true,
            filled_operand: None,
            pattern: Pattern::new(None, at, Form::Matcher(Box::default())),
            matcher: Matcher::default(),
            may_serialize_more: false,
            uses: Strategy::default(),
        }
    }

    fn skip(&mut self, at: Loc, what: String) {
        if self.is_matching {
            let unmodelled = Unmodelled { what, may_require_anything: true };
            self.pattern.require(at, Test::Unmodelled(unmodelled));
        } else {
            self.pattern.effects.push(Effect { at, what, may_change_root: false });
        }
    }

    fn call(&mut self, name: &str, arguments: Vec<Handle<'a>>) -> Vec<Handle<'a>> {
        self.calls += 1;
        match self.sequences.get(name).and_then(|op| op.blocks().next()) {
            Some(block) if self.calls < MAX_CALLS => self.run(block, arguments),
            _ => {
                self.may_serialize_more = true;
                self.skip(self.pattern.at, format!("the sequence @{name}"));
                Vec::new()
            }
        }
    }

    fn run(&mut self, block: &Block<'a>, arguments: Vec<Handle<'a>>) -> Vec<Handle<'a>> {
        self.handles.extend(block.arguments.iter().map(|(value, _)| *value).zip(arguments));
        for op in &block.ops {
            let handle = |value| self.handles.get(value).cloned().unwrap_or(Handle::Unknown);
            let inputs: Vec<_> = op.operands.iter().map(handle).collect();
            if op.name == "transform.yield" {
                return inputs;
            }
            let outputs = self.step(op, inputs).unwrap_or_else(|| {
                self.skip(op.at, op.name.into());
                Vec::new()
            });
            let outputs = outputs.into_iter().chain(std::iter::repeat(Handle::Unknown));
            self.handles.extend(op.results.iter().copied().zip(outputs));
        }
        Vec::new()
    }

    fn step(&mut self, op: &Op<'a>, inputs: Vec<Handle<'a>>) -> Step<'a> {
        let name = op.name.strip_prefix("transform.")?;
        // Once the op has matched, looking at it or around it changes nothing.
        let harmless = (!self.is_matching).then(Vec::new);
        match (name, inputs.as_slice()) {
            ("include", _) => {
                let target = op.string("target")?;
                self.uses.needs.push(Named { name: target.clone(), at: op.at });
                Some(self.call(&target, inputs))
            }
            ("param.constant", _) => Some(vec![Handle::Constant(op.get("value")?, op.at)]),
            ("annotate", [subject, value @ ..]) => self.annotate(op, subject, value.first()),
            ("print", _) => Some(Vec::new()),
            _ if name.starts_with("util.") => self.use_symbols(op, &inputs),
            _ if name.split('.').any(|word| word.starts_with("get_")) => {
                self.navigate(op, &inputs).or(harmless)
            }
            _ if name.contains("match.") => self.require(op, &inputs).or(harmless),
            _ => None,
        }
    }

    fn use_symbols(&mut self, op: &Op<'a>, inputs: &[Handle<'a>]) -> Step<'a> {
        match (op.name.strip_prefix("transform.util.")?, inputs) {
            ("create_serialized_module", _) => {
                self.matcher
                    .serialized
                    .get_or_insert(Serialized { at: op.at, symbols: Vec::new() });
                self.run(op.blocks().next()?, vec![Handle::Unknown]);
            }
            ("import_symbol", _) => {
                let symbol = op.string("symbol")?;
                if let Some(serialized) = &mut self.matcher.serialized {
                    serialized.symbols.push(symbol);
                }
            }
            ("lookup_nearest_symbol_from_self", _) => {
                let symbol = Named { name: op.string("symbol")?, at: op.at };
                self.uses.needs.push(symbol.clone());
                return Some(vec![Handle::Symbol(symbol)]);
            }
            ("cast_and_call", [_, Handle::Operands, .., Handle::Symbol(function)]) => {
                self.uses.kernel = Some(function.clone());
                return None;
            }
            ("deserialize_module", _) => {
                self.may_serialize_more = true;
                return None;
            }
            _ => return None,
        }
        Some(Vec::new())
    }

    /// The ops that lead from one handle to another.
    fn navigate(&mut self, op: &Op<'a>, inputs: &[Handle<'a>]) -> Step<'a> {
        let found = match (op.name.strip_prefix("transform.")?, inputs) {
            _ if op.get("is_inverted").is_some() => return None,
            ("get_parent_op", [Handle::Root]) if !self.is_matching => Handle::Parent,
            ("get_operand", [Handle::Root]) if op.get("is_all").is_some() => Handle::Operands,
            ("get_operand", [Handle::Root]) => {
                let position = only_position(op)?;
                self.pattern.require(op.at, Test::HasOperand(position));
                Handle::Slot(Slot::Operand(position))
            }
            ("get_result", [Handle::Root]) if op.get("is_all").is_none() => {
                Handle::Slot(Slot::Result(only_position(op)?))
            }
            ("get_producer_of_operand", [Handle::Root]) => {
                let position = op.int("operand_number")?.try_into().ok()?;
                self.pattern.require(op.at, Test::HasOperand(position));
                Handle::Producer(position)
            }
            ("get_producer_of_operand", [Handle::Producer(operand)])
                if self.may_be_accumulator(*operand) && op.int("operand_number") == Some(0) =>
            {
                Handle::FillValue
            }
            _ => return None,
        };
        Some(vec![found])
    }

    fn may_be_accumulator(&self, operand: usize) -> bool {
        // Until a matcher has said otherwise, the root is taken to have two inputs.
        operand + 1 == self.pattern.operand_count().unwrap_or(3)
    }

    fn annotate(
        &mut self,
        op: &Op<'a>,
        subject: &Handle<'a>,
        value: Option<&Handle<'a>>,
    ) -> Step<'a> {
        let (text, at) = match value {
            Some(Handle::Constant(text, at)) => (Some(*text), *at),
            _ => (None, op.at),
        };
        let annotated = match subject {
            Handle::Root => Annotated::Root,
            Handle::Producer(_) | Handle::FillValue | Handle::Parent => Annotated::OtherOp,
            _ => Annotated::Unknown,
        };
        let annotation =
            attribute::annotation(at, annotated, op.string("name")?, text, self.vocabulary);
        self.pattern.annotations.push(annotation);
        Some(Vec::new())
    }
}

fn only_position(op: &Op<'_>) -> Option<usize> {
    let [position] = op.get("raw_position_list")?.ints()?[..] else { return None };
    position.try_into().ok()
}

/// The ops that test something.
impl<'a> Reader<'_, '_, 'a> {
    fn require(&mut self, op: &Op<'a>, inputs: &[Handle<'a>]) -> Step<'a> {
        let kind = self.vocabulary.match_op(op.name);
        match (kind, inputs) {
            (Some(MatchOp::NoConfig), [Handle::Root]) => self.matcher.spares_configured = true,
            (Some(MatchOp::NoConfig), _) => {}
            (None, [subject]) if op.name == "transform.match.operation_name" => {
                self.require_name(op, subject)?
            }
            (Some(MatchOp::Dag), [Handle::FillValue]) => self.require_fill(op)?,
            (Some(MatchOp::Dag), [Handle::Root]) => {
                // It gives a probe. Of all that it tests, only the types of the root's operands are modelled.
                self.matcher.dag = read_dag(op);
                let operands =
                    self.matcher.dag.iter().flat_map(|dag| dag.operands.iter().enumerate());
                for (position, (_, wanted)) in operands.filter(|it| it.1.1.kind == TypeKind::Tensor)
                {
                    let test = TypeTest { slot: Slot::Operand(position), wanted: wanted.clone() };
                    self.pattern.require(op.at, Test::Type(test));
                }
                return None;
            }
            (Some(MatchOp::Type), [Handle::Slot(slot)]) => {
                let wanted = Type::read(op.get("target_type")?);
                let is_modelled = wanted.kind != TypeKind::Other;
                self.pattern.require(op.at, Test::Type(TypeTest { slot: *slot, wanted }));
                if !is_modelled {
                    return None;
                }
            }
            (Some(MatchOp::SizeMultiple), [subject]) => {
                let bounds = Bounds { multiple: op.int("size"), ..Bounds::default() };
                self.require_size(op, subject, bounds)?;
            }
            (Some(MatchOp::SizeBounds), [subject]) => {
                let (min, max) = (op.int("lower_bound"), op.int("upper_bound"));
                self.require_size(op, subject, Bounds { multiple: None, min, max })?;
            }
            (Some(MatchOp::SizesEqual), [Handle::Sizes(loops)]) => {
                self.require_sizes(op, loops.as_ref())?
            }
            (_, [Handle::Root]) => {
                return Some(self.require_contraction(op.at, ContractionMatcher::read(op, kind?)?));
            }
            _ => return None,
        }
        Some(Vec::new())
    }

    fn require_name(&mut self, op: &Op<'a>, subject: &Handle<'a>) -> Option<()> {
        let named = |name| attribute::op_name(name, op.at, self.vocabulary);
        let names: Vec<_> = symbols(op, "op_names").into_iter().map(named).collect();
        self.pattern.op_names.extend(names.iter().cloned());
        match (subject, names.as_slice()) {
            (Handle::Root, [name]) => self.pattern.require(op.at, Test::Name(name.clone())),
            (Handle::Producer(operand), [name])
                if name.kind == OpKind::Fill && self.may_be_accumulator(*operand) =>
            {
                self.filled_operand = Some(*operand);
            }
            _ => return None,
        }
        Some(())
    }

    fn require_fill(&mut self, op: &Op<'a>) -> Option<()> {
        let is_constant = |op: &&Op<'a>| (self.vocabulary.kind_of_op)(op.name) == OpKind::Constant;
        let constant = op.children().find(is_constant).filter(|_| self.filled_operand.is_some())?;
        self.pattern
            .require(constant.at, Test::Fill(attribute::fill(constant.get("value")?, None)));
        Some(())
    }

    fn require_contraction(&mut self, at: Loc, matcher: ContractionMatcher) -> Vec<Handle<'a>> {
        let results = match matcher.groups() {
            Some(groups) => groups.into_iter().map(|loops| Handle::Sizes(Some(loops))).collect(),
            None => vec![Handle::Sizes(None); GROUPS],
        };
        self.pattern.require(at, Test::OperandCount(matcher.operand_count()));
        self.pattern.require(at, Test::Contraction(matcher.contraction));
        results
    }

    fn require_size(&mut self, op: &Op<'a>, subject: &Handle<'a>, bounds: Bounds) -> Option<()> {
        let slot = match subject {
            Handle::Slot(slot) => Some(*slot),
            _ => None,
        };
        let test = SizeTest { slot, dims: vec![op.int("dim")?], bounds, negated: false };
        self.pattern.require(op.at, Test::Size(test));
        slot.map(|_| ())
    }

    fn require_sizes(&mut self, op: &Op<'a>, loops: Option<&Loops>) -> Option<()> {
        let sizes = op.get("expected_values")?.ints()?;
        if sizes.contains(&DYNAMIC_SIZE) {
            return None;
        }
        let Some(loops) = loops else {
            for size in sizes.into_iter().filter(|size| *size < 1 && *size != ANY_SIZE) {
                self.pattern.require(op.at, Test::Impossible(Impossible::LoopSize(size)));
            }
            return None;
        };
        if loops.len() != sizes.len() {
            self.pattern.require(op.at, Test::Impossible(Impossible::LoopCount));
        }
        for ((operand, dim), size) in loops.iter().zip(sizes).filter(|(_, size)| *size != ANY_SIZE)
        {
            let (slot, bounds) = (Some(Slot::Operand(*operand)), Bounds::exactly(size));
            let test = SizeTest { slot, dims: vec![*dim as i64], bounds, negated: false };
            self.pattern.require(op.at, Test::Size(test));
        }
        Some(())
    }
}
