//! A description of a table, as JSON.

use crate::layout::{ComponentRow, FileRow, Layout};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::path::PathBuf;
use ukembed_catalog::Selection;
use ukembed_diagnostics::{Error, Result, Target, hex};
use ukembed_host::env;

pub(crate) fn source(layout: &Layout<'_>) -> String {
    let file = |row: &FileRow<'_>| {
        json!({
            "path": row.file.path(),
            "role": row.file.role,
            "targets": row.file.targets.iter().map(Target::as_str).collect::<Value>(),
            "built_for": layout.targets_in(row.views),
            "component": row.component,
            "size": row.payload.bytes.len(),
            "stored_size": row.payload.stored().len(),
            "sha256": hex(&row.payload.sha256),
            "source_sha256": hex(row.file.source.sha256()),
        })
    };
    let built = layout.built_components();
    let component = |row: &ComponentRow<'_>| {
        let rivals =
            layout.components.iter().enumerate().filter(|(bit, _)| row.conflicts >> bit & 1 == 1);
        json!({
            "name": row.name,
            "built_for": layout.targets_in(row.views),
            "conflicts": rivals.map(|(_, rival)| rival.name).filter(|name| built.contains(name)).collect::<Value>(),
        })
    };
    let table = json!({
        "version": 1,
        "name": layout.name,
        "iree": layout.iree_release,
        "level": layout.level,
        "encoding": layout.encoding,
        "targets": layout.targets(),
        "components": layout.components.iter().filter(|row| row.is_built()).map(component).collect::<Value>(),
        "files": layout.files.iter().map(file).collect::<Value>(),
    });
    format!("{table:#}\n")
}

/// Whether `text` is such a description. JSON has no comment to say so in, so its keys tell.
pub(crate) fn is_table(text: &str) -> bool {
    let keys = ["version", "name", "iree", "level", "encoding", "targets", "components", "files"];
    let table = serde_json::from_str::<Value>(text);
    table.is_ok_and(|table| keys.iter().all(|key| table.get(key).is_some()))
}

/// Fails if the tables that these files describe, if there are any, have other texts than the selection.
pub(crate) fn check_same_files(descriptions: &[PathBuf], selection: &Selection<'_>) -> Result<()> {
    let mut earlier = BTreeSet::new();
    for path in descriptions {
        // So that the depfile lists it.
        env::stamp(path);
        let bytes = std::fs::read(path).map_err(Error::io("read", path))?;
        let table: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        for file in table["files"].as_array().into_iter().flatten() {
            earlier.insert(
                ["path", "source_sha256"]
                    .map(|key| file[key].as_str().unwrap_or_default().to_owned()),
            );
        }
    }
    let now = BTreeSet::from_iter(
        selection.files().map(|it| [it.path().to_owned(), hex(it.source.sha256())]),
    );
    match now.symmetric_difference(&earlier).next().filter(|_| !descriptions.is_empty()) {
        Some([path, _]) => Err(Error::Setup(format!(
            "{path} has changed since its table was written\nBuild again. If its time stamp is an old one, `touch` it first."
        ))),
        None => Ok(()),
    }
}
