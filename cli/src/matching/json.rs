//! The result of `match` as JSON.

use super::matches::{BuiltIn, Choice, MatchedOp, Matches, Miss, Unused};
use super::work::{Share, Work};
use ukembed_iree::configure::ModelPlace;
use ukembed_report::schema::{self, Place, matches as json};

impl Matches {
    pub fn to_json(&self) -> String {
        let Share { total, by_kernels, configured, dynamic_ops, .. } = Share::of(&self.ops);
        let left_out = |unused: &Unused| {
            Some(json::Miss { pattern: unused.pattern.clone(), reason: unused.left_out.clone()? })
        };
        schema::to_json(&json::Matches {
            version: schema::VERSION,
            device: self.device.to_string(),
            iree: self.iree_release.clone(),
            ops: self.ops.iter().map(op).collect(),
            unused: self.unused.iter().map(|unused| unused.pattern.clone()).collect(),
            left_out: self.unused.iter().filter_map(left_out).collect(),
            multiplications: json::Multiplications { total, by_kernels, configured, dynamic_ops },
        })
    }
}

fn op(MatchedOp { op, choice, misses, disagreement, built_in }: &MatchedOp) -> json::Op {
    let miss = |it: &Miss| json::Miss { pattern: it.pattern.clone(), reason: it.reason.clone() };
    json::Op {
        dispatch: op.dispatch.clone(),
        op: op.prepared.name.clone(),
        place: place(&op.place),
        calls: op.calls.iter().map(place).collect(),
        shapes: op.prepared.operands.iter().map(|operand| operand.kind.to_string()).collect(),
        multiplications: match Work::of(op) {
            Work::None => Some(0),
            Work::Multiplications(count) => Some(count),
            Work::Dynamic => None,
        },
        choice: names(choice),
        misses: misses.iter().map(miss).collect(),
        disagreement: disagreement.clone(),
        built_in: built_in.as_ref().map(|built_in| match built_in {
            BuiltIn::Chooses(choice) => json::BuiltIn { choice: names(choice), unknown: None },
            BuiltIn::Unknown(why) => {
                json::BuiltIn { choice: names(&None), unknown: Some(why.clone()) }
            }
        }),
    }
}

fn names(choice: &Option<Choice>) -> json::Choice {
    let Some(Choice { pattern, kernel }) = choice else { return json::Choice::default() };
    json::Choice { pattern: Some(pattern.clone()), kernel: kernel.clone() }
}

fn place(place: &Option<ModelPlace>) -> Option<Place> {
    let ModelPlace { path, line, column } = place.clone()?;
    Some(Place { path, line: Some(line), column: Some(column), ..Place::default() })
}
