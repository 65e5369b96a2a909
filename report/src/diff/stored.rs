//! A report, read back from its file.

use serde_json::Value;
use std::fmt;
use std::path::Path;
use ukembed_catalog::Level;
use ukembed_diagnostics::{Error, Result};
use ukembed_verify::encoding;

const HOW_TO_GET_ONE: &str = "`ukembed verify` and `ukembed match` print one with `--format json`.";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Verify,
    Match,
}

pub(super) struct Stored {
    /// Its path, for messages.
    pub name: String,
    pub kind: Kind,
    pub json: Value,
}

impl Stored {
    pub(super) fn read(path: &Path) -> Result<Self> {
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
        if json["version"].as_u64().is_some_and(|version| version > 1) {
            return Err(Error::Setup(format!("{name} is in the format of a later ukembed")));
        }
        let lists = |key: &str, inner_key: &str| {
            json[key].as_array().is_some_and(|all| all.iter().all(|it| it[inner_key].is_string()))
        };
        let kind = if lists("files", "status") && lists("diagnostics", "severity") {
            Kind::Verify
        } else if lists("ops", "dispatch") {
            Kind::Match
        } else {
            return Err(refuse("is not a report"));
        };
        Ok(Self { name, kind, json })
    }

    pub(super) fn list(&self, key: &str) -> &[Value] {
        list(&self.json[key])
    }

    pub(super) fn level(&self) -> Level {
        Level::named(text(&self.json["level"])).unwrap_or_default()
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Verify => "verify",
            Self::Match => "match",
        })
    }
}

/// Empty for null, and for a key that an earlier release did not write.
pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Likewise.
pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// `path:line`, as far as those are known.
pub(super) fn place(value: &Value) -> String {
    let line = value["line"].as_u64().map(|line| format!(":{line}"));
    format!("{}{}", text(&value["path"]), line.unwrap_or_default())
}
