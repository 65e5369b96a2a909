//! Text that a terminal shows, and does not obey.

use std::fmt::Write;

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
