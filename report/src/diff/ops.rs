//! What the ops of a model get, in two results of `match`.

use super::changes::{Diff, Section};
use super::pairing::pair;
use crate::schema::matches::{Matches, Multiplications, Op};

pub(super) fn compare(old: &Matches, new: &Matches, diff: &mut Diff) {
    diff.add_if_changed(Section::Setting, "IREE", &old.iree, &new.iree);
    diff.add_if_changed(Section::Setting, "the device", &old.device, &new.device);
    // A dispatch's name changes with its function's, and another IREE may give an op other shapes.
    let ops = pair(
        &old.ops,
        &new.ops,
        &[
            &|it| Some(format!("{} {} {:?}", it.dispatch, it.op, it.shapes)),
            &|it| Some(format!("{:?} {:?}", it.place, it.shapes)),
            &|it| Some(format!("{} {:?}", it.op, it.shapes)),
            &|it| Some(it.dispatch.clone()),
            &|it| Some(format!("{:?}", it.place.as_ref()?)),
        ],
    );
    // A name that only one of the reports knows, where the other has one that only it knows, is a renaming.
    let is_same = |before: &Option<String>, after: &Option<String>| match (before, after) {
        (Some(before), Some(after)) => before == after || !knows(new, before) && !knows(old, after),
        _ => before == after,
    };
    for (before, after) in ops.kept {
        let section = match (&before.choice.kernel, &after.choice.kernel) {
            (Some(_), None) => Section::LostKernels,
            (None, Some(_)) => Section::GainedKernels,
            (a, b) if is_same(a, b) && is_same(&before.choice.pattern, &after.choice.pattern) => {
                continue;
            }
            _ => Section::OtherOps,
        };
        let why = after.misses.first().map(|it| format!(" ({})", it.reason)).unwrap_or_default();
        let what = format!("{} -> {}{why}", choice(before), choice(after));
        diff.add(section, format!("{}: {what}", label(after)));
    }
    for op in ops.gone {
        diff.add(Section::OtherOps, format!("{} is gone. It had {}", label(op), choice(op)));
    }
    for op in ops.came {
        diff.add(Section::OtherOps, format!("{} is new, and gets {}", label(op), choice(op)));
    }
    if let (Some(before), Some(after)) = (share(old), share(new)) {
        diff.add_if_changed(Section::Figures, "multiplications that kernels serve", before, after);
    }
}

fn knows(report: &Matches, name: &String) -> bool {
    let chosen = report.ops.iter().flat_map(|op| [&op.choice.pattern, &op.choice.kernel]);
    chosen.flatten().chain(&report.unused).any(|known| known == name)
}

fn label(op: &Op) -> String {
    op.place.as_ref().map(|place| place.path_and_line() + " ").unwrap_or_default() + &op.dispatch
}

fn choice(op: &Op) -> String {
    match (&op.choice.kernel, &op.choice.pattern) {
        (Some(kernel), Some(pattern)) => format!("{kernel}, by @{pattern}"),
        (None, Some(pattern)) => format!("the configuration of @{pattern}"),
        (_, None) => "nothing".into(),
    }
}

fn share(report: &Matches) -> Option<String> {
    let Multiplications { total, by_kernels, .. } = report.multiplications;
    (total > 0).then(|| format!("{:.1}%", 100.0 * by_kernels as f64 / total as f64))
}
