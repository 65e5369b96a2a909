//! A report, read back from its file.

use crate::schema::matches::Matches;
use crate::schema::{Report, VERSION};
use serde_json::{Value, from_value};
use std::path::Path;
use ukembed_diagnostics::{Error, Result};
use ukembed_verify::encoding;

const HOW_TO_GET_ONE: &str = "`ukembed verify` and `ukembed match` print one with `--format json`.";

pub(super) enum AnyReport {
    Verify(Stored),
    Match(Matches),
}

pub(super) struct Stored {
    /// Its path, for messages.
    pub name: String,
    pub report: Report,
}

pub(super) fn read(path: &Path) -> Result<AnyReport> {
    let name = path.display().to_string();
    let refuse = |why: &str| Error::Setup(format!("{name} {why}\n{HOW_TO_GET_ONE}"));
    let bytes = std::fs::read(path).map_err(Error::io("read", path))?;
    let bytes = bytes.strip_prefix(encoding::BYTE_ORDER_MARK).unwrap_or(&bytes);
    if encoding::is_utf16(bytes) {
        return Err(Error::Setup(format!("{name} is UTF-16\nSave it as UTF-8.")));
    }
    if bytes.trim_ascii().is_empty() {
        return Err(refuse("is empty, so the call that should have written it has failed"));
    }
    let json: Value =
        serde_json::from_slice(bytes).map_err(|why| refuse(&format!("is not JSON: {why}")))?;
    if json["version"].as_u64().is_some_and(|version| version > VERSION) {
        return Err(Error::Setup(format!("{name} is in the format of a later ukembed")));
    }
    let report = if json.get("ops").is_some() {
        from_value(json).map(AnyReport::Match)
    } else {
        from_value(json).map(|report| AnyReport::Verify(Stored { name: name.clone(), report }))
    };
    report.map_err(|why| refuse(&format!("is not a report: {why}")))
}
