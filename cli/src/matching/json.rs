//! The result of `match` as JSON.

use super::matches::{BuiltIn, Choice, MatchedOp, Matches, Miss, Unused};
use super::work::{Share, Work};
use serde_json::{Value, json};
use ukembed_iree::configure::ModelPlace;

impl Matches {
    pub fn to_json(&self) -> String {
        let share = Share::of(&self.ops);
        let left_out = |unused: &Unused| {
            Some(json!({ "pattern": unused.pattern, "reason": unused.left_out.as_ref()? }))
        };
        let matches = json!({
            "version": 1,
            "device": self.device.as_str(),
            "iree": self.iree_release,
            "ops": self.ops.iter().map(op).collect::<Value>(),
            "unused": self.unused.iter().map(|unused| unused.pattern.as_str()).collect::<Value>(),
            "left_out": self.unused.iter().filter_map(left_out).collect::<Value>(),
            "multiplications": {
                "total": share.total,
                "by_kernels": share.by_kernels,
                "configured": share.configured,
                "dynamic_ops": share.dynamic_ops,
            },
        });
        format!("{matches:#}\n")
    }
}

fn op(MatchedOp { op, choice, misses, disagreement, built_in }: &MatchedOp) -> Value {
    let miss = |Miss { pattern, reason }: &_| json!({ "pattern": pattern, "reason": reason });
    let (pattern, kernel) = names(choice);
    let multiplications = match Work::of(op) {
        Work::None => Some(0),
        Work::Multiplications(count) => Some(count),
        Work::Dynamic => None,
    };
    json!({
        "dispatch": op.dispatch,
        "op": op.prepared.name,
        "place": place(&op.place),
        "calls": op.calls.iter().map(place).collect::<Value>(),
        "shapes": op.prepared.operands.iter().map(|operand| operand.kind.to_string()).collect::<Value>(),
        "multiplications": multiplications,
        "pattern": pattern,
        "kernel": kernel,
        "misses": misses.iter().map(miss).collect::<Value>(),
        "disagreement": disagreement,
        "built_in": built_in.as_ref().map(other_choice),
    })
}

fn names(choice: &Option<Choice>) -> (Option<&str>, Option<&str>) {
    choice.as_ref().map_or((None, None), |choice| (Some(&choice.pattern), choice.kernel.as_deref()))
}

fn other_choice(built_in: &BuiltIn) -> Value {
    let ((pattern, kernel), unknown) = match built_in {
        BuiltIn::Chooses(choice) => (names(choice), None),
        BuiltIn::Unknown(why) => ((None, None), Some(why)),
    };
    json!({ "pattern": pattern, "kernel": kernel, "unknown": unknown })
}

fn place(place: &Option<ModelPlace>) -> Value {
    match place {
        Some(ModelPlace { path, line, column }) => {
            json!({ "path": path, "line": line, "column": column })
        }
        None => Value::Null,
    }
}
