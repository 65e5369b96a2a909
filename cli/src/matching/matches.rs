//! The result of `match`: its report, and what only the text says besides.

use super::model_ops::ModelOp;
use super::{built_in, explain, work};
use std::collections::HashSet;
use ukembed_diagnostics::Target;
use ukembed_iree::configure::ModelPlace;
use ukembed_report::schema::matches::{self as schema, Miss, Op};
use ukembed_report::schema::{Place, VERSION};
use ukembed_verify::spec::marked::MarkedSpec;
use ukembed_verify::spec::member::Member;

/// What each op of a model gets from a catalog.
pub struct Matches {
    pub report: schema::Matches,
    pub(super) has_patterns: bool,
    /// A line for each pattern that took no op.
    pub(super) unused_lines: Vec<String>,
}

impl Matches {
    pub(super) fn new(
        device: &Target,
        iree: String,
        members: &[Member<'_, '_>],
        spec: &MarkedSpec<'_, '_>,
        ops: &[ModelOp],
    ) -> Self {
        let marks: HashSet<_> = ops.iter().filter_map(|op| op.mark).collect();
        let ops: Vec<_> = ops.iter().map(|op| matched(op, spec)).collect();
        let mut report = schema::Matches {
            version: VERSION,
            device: device.to_string(),
            iree,
            multiplications: work::totals(&ops),
            ops,
            unused: Vec::new(),
            left_out: Vec::new(),
        };
        let mut unused_lines = Vec::new();
        for Member { placed, .. } in members.iter().filter(|it| !marks.contains(&it.placed.id)) {
            let pattern = placed.item().name;
            let mut line =
                format!("  {pattern} ({}:{})", placed.source.path, placed.pattern.at.line);
            if let Some(left_out) = spec.left_out.iter().find(|it| it.member.placed.id == placed.id)
            {
                line += &format!(", which the spec leaves out: {}", left_out.why);
                report
                    .left_out
                    .push(Miss { pattern: pattern.clone(), reason: left_out.why.clone() });
            }
            report.unused.push(pattern);
            unused_lines.push(line);
        }
        Self { report, has_patterns: !members.is_empty(), unused_lines }
    }
}

fn matched(op: &ModelOp, spec: &MarkedSpec<'_, '_>) -> Op {
    let taker = op.mark.and_then(|mark| spec.marked_by(mark));
    let disagreement = explain::disagreement(op, taker, spec);
    let operands = &op.prepared.operands;
    Op {
        dispatch: op.dispatch.clone(),
        op: op.prepared.name.clone(),
        place: place(&op.place),
        calls: op.calls.iter().map(place).collect(),
        shapes: operands.iter().map(|operand| operand.kind.to_string()).collect(),
        short_shapes: operands.iter().map(|operand| operand.kind.sizes_and_element()).collect(),
        body: op.computation.body.formula.clone(),
        multiplications: work::multiplications(op),
        choice: built_in::choice_of(taker),
        misses: if taker.is_none() { explain::misses(op, spec) } else { Vec::new() },
        // Where the model is wrong about the spec, it cannot speak for another IREE.
        built_in: if disagreement.is_none() { built_in::difference(op, taker, spec) } else { None },
        disagreement,
        fused: op.fused.clone(),
    }
}

fn place(place: &Option<ModelPlace>) -> Option<Place> {
    let ModelPlace { path, line, column } = place.clone()?;
    Some(Place { path, line: Some(line), column: Some(column), ..Place::default() })
}
