//! Conditions that no op meets together.

use super::*;
use ukembed_iree::ir::Text;

pub(super) const ID: &str = "contradiction";

pub(super) fn check(site: &Site<'_>, program: &Program<'_>) -> Vec<Diagnostic> {
    let pattern = site.pattern;
    let mut faults = Vec::new();
    let mut report = |at, message: String, other: Option<_>| {
        let fault =
            site.error(ID, at, message).help("the pattern can never match; correct one of the two");
        faults.push(
            other
                .into_iter()
                .fold(fault, |fault, at| fault.related(site.place(at), "this says otherwise")),
        );
    };
    for (index, other) in &site.space.conflicts {
        let rule = &pattern.shapes[*index];
        report(
            rule.at,
            format!("{} cannot be a {}", site.operand_name(rule.operand), rule.shape),
            Some(*other),
        );
    }
    if let Some(contraction) =
        pattern.contraction.as_ref().filter(|c| !c.types.is_empty() && !c.maps.is_empty())
    {
        let (types, maps, at) = (contraction.types.len(), contraction.maps.len(), contraction.at);
        if types != maps {
            report(
                at,
                format!(
                    "it lists {} and {}",
                    plural(types, "element type"),
                    plural(maps, "indexing map")
                ),
                None,
            );
        } else if let Some(count) = pattern.operand_count.filter(|count| *count != maps) {
            report(
                at,
                format!(
                    "it lists {}, for an op with {}",
                    plural(maps, "indexing map"),
                    plural(count, "operand")
                ),
                None,
            );
        } else if contraction.maps.iter().any(|map| map.loops != site.space.loops) {
            report(at, "its indexing maps have different numbers of loops".into(), None);
        }
    }
    // A name that is no op at all has its own error.
    let name =
        pattern.root_name.as_ref().filter(|name| program.oracle.ops.get(*name) == Some(&true));
    if let Some((name, root)) = name.zip(pattern.contraction.as_ref()) {
        let named = pattern.op_names.iter().rfind(|named| named.name == *name);
        if let Some(kind) = excluded(name, root.family) {
            report(root.at, format!("`{name}` is never {kind}"), named.map(|named| named.at));
        }
    }
    let tests = || pattern.attribute_tests.iter().filter(|test| test.on_root);
    for absent in tests().filter(|test| !test.present) {
        if let Some(present) = tests().find(|test| test.present && test.key == absent.key) {
            report(
                absent.at,
                format!("the op must both have and lack `{}`", absent.key),
                Some(present.at),
            );
        }
    }
    if let Some((fill, result)) =
        pattern.fill.as_ref().and_then(|fill| Some((fill, fill.result.as_ref()?)))
    {
        let own = Text(&fill.value).typed().1.0;
        if !own.is_empty() && own != result {
            report(
                fill.at,
                format!("a constant with the value `{}` cannot have the type {result}", fill.value),
                None,
            );
        }
    }
    faults
}

/// The family in words, if no op called `name` belongs to it.
fn excluded(name: &str, family: Family) -> Option<&'static str> {
    const NEITHER: [&str; 14] = [
        "add",
        "broadcast",
        "copy",
        "div",
        "elementwise",
        "exp",
        "fill",
        "map",
        "mul",
        "pack",
        "softmax",
        "sub",
        "transpose",
        "unpack",
    ];
    let linalg = name.strip_prefix("linalg.").filter(|name| !NEITHER.contains(name));
    let lacks = |words: &[&str]| linalg.is_some_and(|name| !words.iter().any(|w| name.contains(w)));
    let (may_be, kind) = match family {
        Family::Matmul => (lacks(&["conv_", "pooling_"]), "a contraction"),
        Family::Convolution => (linalg.is_some(), "a convolution"),
        Family::Attention => (name.ends_with("attention"), "attention"),
    };
    (!may_be).then_some(kind)
}
