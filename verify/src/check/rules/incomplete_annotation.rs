//! Half of a reference to a kernel. IREE needs both the descriptor and the file, each under its own key.

use super::*;
use ukembed_iree::ir::Text;
use ukembed_iree::model::{Annotation, CONFIG_KEY, DESCRIPTOR, FILE_KEY, KERNEL_KEY, RANGES_KEY};

pub(super) const ID: &str = "incomplete-annotation";

pub(super) fn check(site: &Site<'_>, _: &Program<'_>) -> Vec<Diagnostic> {
    let pattern = site.pattern;
    let is_file = |value: Text<'_>| value.string().is_some_and(|name| name.ends_with(".mlir"));
    let misplaced = pattern.annotations.iter().filter_map(|annotation| {
        let (value, key) = (Text(&annotation.value), annotation.key.as_str());
        let proper = match value.head() {
            DESCRIPTOR => KERNEL_KEY,
            "#iree_codegen.compilation_info" => CONFIG_KEY,
            _ if value.0.starts_with("#util<int.assumption.multi_array") => RANGES_KEY,
            _ if is_file(value) && pattern.annotation(KERNEL_KEY).is_some() => FILE_KEY,
            _ if value.0.is_empty()
                || ![KERNEL_KEY, CONFIG_KEY, FILE_KEY, RANGES_KEY].contains(&key) =>
            {
                return None;
            }
            _ if key == FILE_KEY && value.string().is_some() => return None,
            _ => {
                return Some(
                    site.error(ID, annotation.at, format!("`{value}` is not what `{key}` holds"))
                        .help("IREE ignores it"),
                );
            }
        };
        let fault = site.error(
            ID,
            annotation.at,
            format!("this is attached as `{key}`, where IREE does not look"),
        );
        (key != proper && pattern.annotation(proper).is_none())
            .then(|| fault.help(format!("attach it as `{proper}`")))
    });
    let faults: Vec<_> = misplaced.chain(strays(site)).collect();
    if !faults.is_empty() || pattern.changes_ops || site.is_faulty {
        return faults;
    }
    let fault = match (pattern.descriptor(), pattern.annotation(FILE_KEY)) {
        (Some(descriptor), None) if descriptor.kind != "bitcode" && pattern.benefit.is_some() => {
            let message = format!("nothing says which file holds `{}`", descriptor.function);
            Some(
                site.error(ID, descriptor.at, message)
                    .help(format!("also annotate the op with `{FILE_KEY}`")),
            )
        }
        (None, Some(file)) if pattern.annotation(KERNEL_KEY).is_none() => {
            let message = format!("nothing says which function of {} to use", file.value);
            Some(
                site.error(ID, file.at, message)
                    .help(format!("also annotate the op with `{KERNEL_KEY}`")),
            )
        }
        _ => None,
    };
    fault.into_iter().collect()
}

/// The parts of a reference that are on another op than the rest.
fn strays(site: &Site<'_>) -> Vec<Diagnostic> {
    let pattern = site.pattern;
    let is_part = |part: &&Annotation| [KERNEL_KEY, CONFIG_KEY, FILE_KEY].contains(&&*part.key);
    let (home, away): (Vec<_>, Vec<_>) =
        pattern.annotations.iter().filter(is_part).partition(|part| part.on_root);
    let Some(rest) = home.first().filter(|_| pattern.descriptor().is_some()) else {
        return Vec::new();
    };
    let is_stray = |part: &&Annotation| part.on_other && home.iter().all(|own| own.key != part.key);
    let fault = |part: &Annotation| {
        site.error(
            ID,
            part.at,
            format!("`{}` is attached to another op than `{}`", part.key, rest.key),
        )
        .related(site.place(rest.at), "this is on the matched op")
        .help("attach both to the op that the kernel replaces")
    };
    away.into_iter().filter(is_stray).map(fault).collect()
}
