//! A formula, as operations on terms.

use crate::formats::{is_integer, number_of, scalar_format_of};
use ukembed_emulate::{Algebra, Extreme, Format, Term};
use ukembed_model::{Constant, Literal};
use ukembed_probes::formula::{Formula, Node, Source, StepKind};

/// Two expressions get the same fingerprint with a chance of at most 2^-53, and two atoms with 2^-55.
/// A wrong term of a reduction could so pass for any right one. This many chances of 2^-55 leave room
/// under 2^-40.
const MOST_RISK: u64 = 20_000;

const CONVERSIONS: [&str; 5] =
    ["arith.extf", "arith.truncf", "arith.extsi", "arith.trunci", "arith.sitofp"];

pub(super) type Operation = fn(&Algebra, [Term; 3], Format) -> Term;

pub(super) struct Recipe<'f> {
    pub(super) formula: &'f Formula,
    pub(super) nodes: Vec<NodeRecipe>,
}

pub(super) struct NodeRecipe {
    pub steps: Vec<(Work, Format)>,
    /// One for each result.
    pub reductions: Vec<Reduction>,
}

pub(super) enum Work {
    Operand(usize),
    /// Its bits.
    Constant(u64),
    /// Of this step.
    Conversion(usize),
    /// Of these steps.
    Extreme(Extreme, [usize; 2]),
    Op(Operation, Vec<usize>),
}

/// What becomes of a result's start. Each step that is named here depends on no start.
#[derive(Clone, Copy)]
pub(super) enum Reduction {
    /// The node has one point for each element.
    None,
    /// At each point this step is added. It may be the product of two others.
    Sum {
        term: usize,
        factors: Option<[usize; 2]>,
    },
    Extreme(Extreme, usize),
}

impl<'f> Recipe<'f> {
    /// The error names what the proof does not cover.
    pub(super) fn of(formula: &'f Formula) -> Result<Self, String> {
        Ok(Self {
            formula,
            nodes: formula.nodes.iter().map(NodeRecipe::of).collect::<Result<_, _>>()?,
        })
    }

    /// Whether the chance that a wrong kernel gets its fingerprints is under 2^-40.
    pub(super) fn is_safe(&self) -> bool {
        let of_node = |(node, recipe): (&Node, &NodeRecipe)| {
            let risks = recipe.reductions.iter().map(|it| recipe.risk_at_a_point(node, *it));
            node.points().saturating_mul(risks.sum())
        };
        self.formula.nodes.iter().zip(&self.nodes).map(of_node).fold(0, u64::saturating_add)
            <= MOST_RISK
    }
}

impl NodeRecipe {
    fn of(node: &Node) -> Result<Self, String> {
        let mut steps = Vec::new();
        for step in &node.steps {
            let format = scalar_format_of(&step.element)
                .ok_or_else(|| format!("the type {}", step.element))?;
            let work = match &step.kind {
                StepKind::Operand(operand) => Work::Operand(*operand),
                StepKind::Argument(_) => return Err("a scalar argument".into()),
                StepKind::Index(_) => return Err("`linalg.index`".into()),
                StepKind::Constant(literal) => {
                    let constant = Constant { element: step.element.clone(), literal: *literal };
                    Work::Constant(bits_of(&constant, format).ok_or("one of its constants")?)
                }
                StepKind::Op { name, arguments, .. } if CONVERSIONS.contains(&&name[..]) => {
                    Work::Conversion(arguments[0])
                }
                StepKind::Op { name, arguments, .. } => match (extreme(name), &arguments[..]) {
                    (Some(kind), &[a, b]) => Work::Extreme(kind, [a, b]),
                    _ => Work::Op(
                        operation(name).ok_or_else(|| format!("`{name}`"))?,
                        arguments.clone(),
                    ),
                },
            };
            steps.push((work, format));
        }
        let reductions = (0..node.yields.len()).map(|result| reduction(node, result));
        let reductions = reductions
            .collect::<Option<_>>()
            .ok_or("a reduction that is no sum, maximum or minimum")?;
        Ok(Self { steps, reductions })
    }

    /// Inputs are variables of a polynomial, and so add no risk. Nor does a product of two factors
    /// that each come only once, since both would have to pass for others.
    fn risk_at_a_point(&self, node: &Node, reduction: Reduction) -> u64 {
        let comes_once = |step: usize| {
            let moves = |index: usize| {
                node.operands_of(step).iter().any(|it| node.operands[*it].strides[index] != 0)
            };
            node.loops
                .iter()
                .enumerate()
                .all(|(index, it)| !it.is_reduction || it.size == 1 || moves(index))
        };
        let is_input = |step: usize| self.is_input(node, step);
        match reduction {
            Reduction::None => 0,
            Reduction::Sum { term, .. } if is_input(term) => 0,
            Reduction::Sum { factors: Some(both), .. }
                if both.map(is_input) == [true; 2] || both.map(comes_once) == [true; 2] =>
            {
                0
            }
            Reduction::Extreme(_, member) if is_input(member) => 1,
            Reduction::Sum { .. } | Reduction::Extreme(..) => 4,
        }
    }

    /// Whether a step is an element of a buffer, at most widened.
    fn is_input(&self, node: &Node, step: usize) -> bool {
        match (&node.steps[step].kind, node.op_of(step)) {
            (StepKind::Operand(operand), _) => {
                matches!(node.operands[*operand].source, Source::Buffer(_))
            }
            (_, ("arith.extf" | "arith.extsi", &[narrow])) => self.is_input(node, narrow),
            _ => false,
        }
    }
}

fn bits_of(constant: &Constant, format: Format) -> Option<u64> {
    match constant.literal {
        Literal::Integer(number) if is_integer(format) => {
            Some(number.cast_unsigned() & u64::MAX >> (64 - format.bits()))
        }
        _ => Some(format.round(number_of(constant)?)),
    }
}

/// For AMD GPUs, IREE compiles each `maximumf` as a `maxnumf`, and likewise a minimum.
fn extreme(name: &str) -> Option<Extreme> {
    Some(match name {
        "arith.maximumf" | "arith.maxnumf" | "arith.maxsi" => Extreme::Max,
        "arith.minimumf" | "arith.minnumf" | "arith.minsi" => Extreme::Min,
        "arith.maxui" => Extreme::UnsignedMax,
        "arith.minui" => Extreme::UnsignedMin,
        _ => return None,
    })
}

fn operation(name: &str) -> Option<Operation> {
    Some(match name {
        "arith.addf" | "arith.addi" => |it, [a, b, _], _| it.add(a, b),
        "arith.subf" | "arith.subi" => |it, [a, b, _], _| it.subtract(a, b),
        "arith.mulf" | "arith.muli" => |it, [a, b, _], _| it.multiply(a, b),
        "math.fma" => |it, [a, b, c], _| it.add(it.multiply(a, b), c),
        "arith.negf" => |it, [a, ..], _| it.negate(a),
        "math.absf" => |it, [a, ..], _| it.absolute(a),
        "arith.extui" => |it, [a, ..], to| it.zero_extend(a, to),
        _ => return None,
    })
}

/// `None` for one that the proof does not cover.
fn reduction(node: &Node, result: usize) -> Option<Reduction> {
    if node.loops.iter().all(|it| !it.is_reduction) {
        return Some(Reduction::None);
    }
    let (name, term) = node.joined_to_start(result)?;
    match name {
        "arith.addf" | "arith.addi" => {
            Some(Reduction::Sum { term, factors: node.factors_of(term) })
        }
        _ => Some(Reduction::Extreme(extreme(name)?, term)),
    }
}
