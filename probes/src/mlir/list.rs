//! Items with commas between them.

use std::fmt::{Display, Write};

pub(crate) fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    // This is compiled for each caller, and a loop is much less to compile than `collect`.
    let mut text = String::new();
    let mut separator = "";
    for item in items {
        let _ = write!(text, "{separator}{item}");
        separator = ", ";
    }
    text
}
