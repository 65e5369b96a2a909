//! Sharing out a selection's files among several tables.

use crate::manifest::matches;
use crate::{File, Selection};
use glob::Pattern;
use ukembed_diagnostics::{Error, Result};

/// Each table's name, and the selection with just its files. `rules` are such as `NAME=GLOB`.
pub fn parts<'a>(
    selection: &Selection<'a>,
    rules: &[String],
) -> Result<Vec<(String, Selection<'a>)>> {
    let all = &selection.catalog.files;
    let refuse = |why: String| Err(Error::Setup(why));
    let mut parts: Vec<(String, Selection<'a>)> = Vec::new();
    for rule in rules {
        let Some((name, Ok(glob))) =
            rule.split_once('=').map(|(name, it)| (name, Pattern::new(it)))
        else {
            return refuse(format!(
                "`{rule}` does not say what a table holds\nWrite NAME=GLOB, such as `patterns=ukernel_patterns_*`."
            ));
        };
        let is_in_it = |file: &File| matches(&glob, file.path());
        if !all.iter().any(is_in_it) {
            return refuse(format!(
                "`{glob}`, of the table `{name}`, matches no file\nA glob is relative to the catalog, and only `**` crosses folders."
            ));
        }
        let position = parts.iter().position(|(known, _)| known == name).unwrap_or(parts.len());
        if position == parts.len() {
            parts.push((name.into(), Selection { files: Vec::new(), ..selection.clone() }));
        }
        let files = &mut parts[position].1.files;
        *files = selection
            .files
            .iter()
            .copied()
            .filter(|id| is_in_it(&all[*id]) || files.contains(id))
            .collect();
    }
    for id in &selection.files {
        let file = &all[*id];
        if parts.iter().all(|(_, part)| !part.files.contains(id)) {
            return refuse(format!(
                "`{}` is in none of the tables\nAdd a glob that matches it.",
                file.path()
            ));
        }
        // A table that lacked the most specific file of a role would give a device the wrong one.
        let peers =
            selection.catalog.roles[&file.role].iter().filter(|it| selection.files.contains(it));
        for (name, part) in parts.iter().filter(|(_, part)| part.files.contains(id)) {
            if let Some(peer) = peers.clone().find(|peer| !part.files.contains(peer)) {
                let [path, peer] = [file, &all[*peer]].map(File::path);
                return refuse(format!(
                    "the table `{name}` has `{path}` and lacks `{peer}`, which has the same role\nPut them in one table."
                ));
            }
        }
    }
    Ok(parts)
}
