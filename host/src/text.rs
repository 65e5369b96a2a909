//! Lists in words, and text that a terminal shows and does not obey.

use std::fmt::{Display, Write};

/// "a, b, c"
pub fn join(items: impl IntoIterator<Item = impl Display>) -> String {
    // This is compiled for each caller, so it is a plain loop around a call that is not.
    let mut text = String::new();
    let mut separator = "";
    for item in items {
        append(&mut text, separator, &item);
        separator = ", ";
    }
    text
}

fn append(text: &mut String, separator: &str, item: &dyn Display) {
    let _ = write!(text, "{separator}{item}");
}

/// `text` with each control character but tabs and line ends spelt out, as in `\u001b`.
///
/// That is JSON's spelling, so JSON keeps its meaning.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for (position, c) in text.char_indices() {
        match c {
            '\t' | '\n' => shown.push(c),
            '\r' if text[position..].starts_with("\r\n") => {}
            _ if c.is_control() => _ = write!(shown, "\\u{:04x}", u32::from(c)),
            _ => shown.push(c),
        }
    }
    shown
}
