//! Conditions that no op meets together.

use super::*;
use ukembed_iree::ir::Text;

pub(super) const ID: &str = "contradiction";

pub(super) fn check(site: &Site<'_>, _: &Program<'_>) -> Vec<Diagnostic> {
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
            format!(
                "{} cannot be a {}",
                operand_name(rule.operand, pattern.operand_count),
                rule.shape
            ),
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
