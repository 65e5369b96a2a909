//! What an embedding read, as a rule for make, Ninja and CMake.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use ukembed_catalog::entries;
use ukembed_diagnostics::{Error, Result};
use ukembed_host::env;
use ukembed_host::output::is_same_file;

/// An input that is never there, so that the rule always runs.
const MISSING: &str = "ukembed-always-rerun";

/// A rule whose target is the depfile itself. Unchanged tables keep their time stamps, so that file
/// is the one that shows the work done. It is dated at the `start` of the work, so that an edit made since
/// counts as newer. Ninja 1.11 goes by the end of the work instead, so after such an edit the rule always runs.
pub(crate) fn rule(depfile: &Path, catalog: &Path, start: SystemTime) -> Result<String> {
    // make and Ninja compare names as text, so the target is spelt as the build file spelt it.
    let target = escape(&depfile.to_string_lossy());
    let inputs = inputs(catalog)?;
    let can_be_current =
        !is_written_into(depfile, &inputs) && !inputs.iter().any(|it| is_newer(it, start));
    let words: Option<Vec<_>> = inputs.iter().map(|input| word_for(input)).collect();
    let Some(words) = words.filter(|_| can_be_current) else { return Ok(always_run(&target)) };

    let mut text = target + ":";
    text.extend(words.iter().map(|word| format!(" \\\n  {word}")));
    text += "\n";
    // With a rule of its own, an input that was deleted does not stop make.
    text.extend(words.iter().map(|word| format!("{word}:\n")));
    Ok(text)
}

/// GNU make starts again after it remakes a file that it includes, and would do so for ever if the
/// rule ran then too. Ninja and CMake take the pieces of the condition for more missing inputs.
fn always_run(target: &str) -> String {
    format!("{target}: \\\n  ${{if ${{MAKE_RESTARTS}},, {MISSING} }}\n{MISSING}:\n")
}

/// Absolute paths. Folders are among them, since a folder's time stamp changes when a file comes or goes.
fn inputs(catalog: &Path) -> Result<BTreeSet<PathBuf>> {
    let in_catalog = entries(catalog)?.into_iter().map(|entry| catalog.join(entry.path));
    let mut inputs = BTreeSet::new();
    for input in in_catalog.chain(env::inputs().files) {
        if input.is_symlink() {
            inputs.extend(input.canonicalize());
        }
        inputs.insert(std::path::absolute(&input).map_err(Error::io("read", &input))?);
    }
    Ok(inputs)
}

/// Whether writing the depfile changes a folder among the inputs, which is then newer than it.
fn is_written_into(depfile: &Path, inputs: &BTreeSet<PathBuf>) -> bool {
    let depfile = std::path::absolute(depfile).unwrap_or_default();
    let folder = depfile.ancestors().skip(1).find(|folder| folder.exists());
    folder.is_some_and(|folder| inputs.iter().any(|input| is_same_file(input, folder)))
}

fn is_newer(input: &Path, start: SystemTime) -> bool {
    let modified = input.metadata().and_then(|metadata| metadata.modified());
    modified.is_ok_and(|modified| modified > start)
}

/// `None` if no spelling of the path works in all three tools.
fn word_for(path: &Path) -> Option<String> {
    let text = path.to_str()?;
    let is_plain =
        |c: char| !c.is_ascii() || c.is_ascii_alphanumeric() || " /._-+@,~()".contains(c);
    // To make, `a(b)` is a member of an archive. CMake drops the `/` after a folder's name.
    let ends_badly = text.trim_end_matches('/').ends_with([')', ' ']);
    (text.chars().all(is_plain) && !ends_badly).then(|| escape(text))
}

fn escape(path: &str) -> String {
    path.replace(' ', "\\ ").replace('#', "\\#").replace('$', "$$")
}

/// Whether `text` is a rule that ukembed wrote for `depfile`, whose folder may have moved since.
/// Ninja allows no comment to say so in, so its form tells.
pub(crate) fn is_rule_for(depfile: &Path, text: &str) -> bool {
    let name = escape(&depfile.file_name().unwrap_or_default().to_string_lossy());
    let Some((target, rest)) = text.split_once(": \\\n  ") else { return false };
    let is_input =
        |line: &str| line.trim_start_matches(' ').starts_with('/') || line.contains(MISSING);
    !target.contains('\n') && Path::new(target).ends_with(name) && rest.lines().all(is_input)
}
