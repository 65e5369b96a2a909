//! The push constants of a dispatch, which hold its dynamic sizes and its scalars: which value
//! comes from which, and what to choose for each.

use super::binding::Body;
use crate::launch::Scalar;
use ukembed_iree::spelling::{ASSUME_OP, CONSTANT_LOAD_OP, LOAD_OP, VOCABULARY, WORKLOAD_OP};
use ukembed_model::ir::{Definitions, Op, Text, Value};
use ukembed_model::{Bounds, Element, Extent};

/// It changes a sum and a product, and any integer can be shifted by it.
const INTEGER: i64 = 3;

/// What one push constant is for.
#[derive(Clone)]
enum Role {
    /// Of a buffer or of another tensor.
    Size,
    /// IREE counts any index that a dispatch takes as a part of its workload. It is given a size too.
    Workload,
    /// It may choose an element, so it must be small.
    Index,
    Integer(Element),
    /// A float or its low half, with the bits that it gets.
    Float(Element, u32),
    /// The rest of the value before it.
    HighHalf(u32),
}

pub(super) struct Constants {
    /// Each one's role, and what each call assumes of it. There is at least one call.
    words: Vec<(Role, Vec<Bounds>)>,
}

impl Constants {
    pub(super) fn of(body: &Body<'_, '_>) -> Result<Self, String> {
        let Body { function, definitions, bindings } = body;
        let layout = bindings.first().and_then(|first| first.op.get("layout"));
        let count = layout.and_then(|layout| layout.get("constants")?.int()).unwrap_or(0);
        let unknown = (Role::Integer(Element::new("i32")), vec![Bounds::default()]);
        let mut constants = Self { words: vec![unknown; count as usize] };
        for op in function.walk().into_iter().filter(|op| op.name != CONSTANT_LOAD_OP) {
            constants.learn_from(op, body)?;
        }
        for binding in bindings {
            for size in binding.op.segments().last().copied().unwrap_or_default() {
                constants.set_role(word_of(size, definitions), Role::Size);
            }
        }
        Ok(constants)
    }

    fn learn_from<'a>(&mut self, op: &Op<'a>, body: &Body<'_, 'a>) -> Result<(), String> {
        let definitions = &body.definitions;
        let word = op.operands.first().and_then(|operand| word_of(operand, definitions));
        let result = Element::new(op.result_types().first().copied().unwrap_or_default().0);
        match op.name {
            WORKLOAD_OP => self.set_role(word, Role::Workload),
            "tensor.empty" | "tensor.expand_shape" => {
                op.operands
                    .iter()
                    .for_each(|it| self.set_role(word_of(it, definitions), Role::Size));
            }
            ASSUME_OP => {
                let lists = op.get("assumptions").and_then(Text::items).unwrap_or_default();
                for (operand, list) in op.operands.iter().zip(lists) {
                    let known =
                        word_of(operand, definitions).and_then(|word| self.words.get_mut(word));
                    if let Some((_, bounds)) = known {
                        *bounds = at_each_call(list);
                    }
                }
            }
            "arith.index_castui" | "arith.index_cast" => self.set_role(word, Role::Index),
            // One in a body may narrow an integer that is also used whole.
            "arith.trunci" if body.function.children().any(|outer| std::ptr::eq(outer, op)) => {
                self.set_role(word, Role::Integer(result));
            }
            "arith.ori" if word.is_some() => {
                let shifted = op.operands.get(1).and_then(|high| definitions.get(high));
                let high = shifted.filter(|op| op.name == "arith.shli").map(|op| op.operands[0]);
                if let Some(high) = high.and_then(|high| word_of(&high, definitions)) {
                    self.set_role(word, Role::Integer(result));
                    self.set_role(Some(high), Role::HighHalf(0));
                }
            }
            "arith.bitcast" if word.is_some() => {
                let why = || format!("it takes a scalar of {result}");
                let (low, high) = one_half(result.name()).ok_or_else(why)?;
                self.set_role(word, Role::Float(result, low));
                if let Some(high) = high {
                    self.set_role(word.map(|word| word + 1), Role::HighHalf(high));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn set_role(&mut self, word: Option<usize>, role: Role) {
        let known = word.and_then(|word| self.words.get_mut(word));
        match (known, role) {
            (Some(known), Role::Size) => known.0 = Role::Size,
            (None | Some((Role::Size | Role::Workload, _)), _)
            | (Some((Role::Index, _)), Role::Integer(_)) => {}
            (Some(known), role) => known.0 = role,
        }
    }

    /// Each value that is no size.
    pub(super) fn scalars(&self) -> Vec<Scalar> {
        let scalar = |(word, (role, bounds)): (usize, &(Role, Vec<Bounds>))| {
            let element = match role {
                Role::Size | Role::HighHalf(_) => return None,
                Role::Index | Role::Workload => Element::new("index"),
                Role::Integer(element) | Role::Float(element, _) => element.clone(),
            };
            Some(Scalar { word, element, bounds: bounds.clone() })
        };
        self.words.iter().enumerate().filter_map(scalar).collect()
    }

    /// Sizes that must be equal are separate constants. So all get one value, near `wish`, as far
    /// as what the first call assumes of each allows.
    pub(super) fn choose(&self, wish: i64) -> Option<Vec<u32>> {
        let sizes =
            self.words.iter().filter(|(role, _)| matches!(role, Role::Size | Role::Workload));
        let open =
            sizes.map(|(_, bounds)| Extent::from(bounds[0])).filter(|it| it.fixed().is_none());
        let common = open.fold(Extent::default(), |all, extent| all.meet(&extent));
        let wish = nearest(&common, wish).unwrap_or(wish);
        let mut chosen = Vec::new();
        for (role, bounds) in self.words.iter().map(|(role, bounds)| (role, &bounds[0])) {
            let value = match role {
                Role::Float(_, bits) | Role::HighHalf(bits) => (*bits).into(),
                _ if bounds.max == Some(0) => 0,
                Role::Size | Role::Workload => nearest(&(*bounds).into(), wish)?,
                Role::Index => nearest(&(*bounds).into(), 1)?,
                Role::Integer(_) => nearest(&(*bounds).into(), INTEGER)?,
            };
            chosen.push(u32::try_from(value).ok()?);
        }
        Some(chosen)
    }
}

fn nearest(extent: &Extent, wish: i64) -> Option<i64> {
    extent.at_least(wish).or(extent.largest()).filter(|size| extent.admits(*size))
}

/// A dispatch that is called from several places has an assumption for each.
fn at_each_call(assumptions: Text<'_>) -> Vec<Bounds> {
    let calls = assumptions.items().filter(|it| !it.is_empty()).unwrap_or(vec![Text::default()]);
    calls.into_iter().map(|call| Bounds::read(call, VOCABULARY.range_keys)).collect()
}

/// The low word of 0.5, and its high one if it has two.
fn one_half(float: &str) -> Option<(u32, Option<u32>)> {
    match float {
        "f16" => Some((0x3800, None)),
        "bf16" => Some((0x3f00, None)),
        "f32" => Some((0x3f00_0000, None)),
        "f64" => Some((0, Some(0x3fe0_0000))),
        _ => None,
    }
}

/// The push constant that holds `value`. Of a value in two, it is the low one, which is first.
pub(super) fn word_of<'a>(value: &Value<'a>, definitions: &Definitions<'_, 'a>) -> Option<usize> {
    let op = definitions.get(value)?;
    match op.name {
        CONSTANT_LOAD_OP => op.int("ordinal")?.try_into().ok(),
        ASSUME_OP => word_of(op.operands.get(value.index as usize)?, definitions),
        WORKLOAD_OP | "arith.index_castui" | "arith.index_cast" | "arith.extui"
        | "arith.trunci" | "arith.ori" => word_of(op.operands.first()?, definitions),
        _ => None,
    }
}

/// An integer, when the push constants are these.
pub(super) fn number_of<'a>(value: &Value<'a>, body: &Body<'_, 'a>, words: &[u32]) -> Option<i64> {
    if let Some(word) = word_of(value, &body.definitions) {
        return words.get(word).copied().map(i64::from);
    }
    let op = body.definitions.get(value)?;
    match op.name {
        WORKLOAD_OP => number_of(op.operands.first()?, body, words),
        "arith.constant" => op.int("value"),
        _ => None,
    }
}

/// The position of `buffer`, if the load or store `op` covers all of it.
pub(super) fn whole_buffer<'a>(
    op: &Op<'a>,
    buffer: Value<'a>,
    body: &Body<'_, 'a>,
) -> Option<usize> {
    let position = body.position_of(buffer)?;
    let binding = &body.bindings[position];
    let are_all = |key, wanted| Some(op.get(key)?.ints()?.iter().all(|number| *number == wanted));
    let words = |values: &[Value<'a>]| {
        Vec::from_iter(values.iter().map(|it| word_of(it, &body.definitions)))
    };
    let dynamic_sizes = *op.segments().iter().nth_back(1)?;
    let moved = if op.name == LOAD_OP { op.result_types() } else { op.operand_types() };
    let is_whole = are_all("static_offsets", 0)?
        && are_all("static_strides", 1)?
        && moved.first() == Some(&binding.tensor)
        && words(dynamic_sizes) == words(binding.op.segments().last()?);
    is_whole.then_some(position)
}
