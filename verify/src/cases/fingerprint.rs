//! MLIR text without what a comment, or an edit elsewhere in its file, would change.

use std::collections::HashMap;

/// Equal for two texts only if they compile to the same code. Locations lose their lines and columns.
/// Values are numbered in the order in which they come, since IREE numbers them through a whole file.
pub fn fingerprint(text: &str) -> String {
    let mut numbers = HashMap::new();
    let mut kept = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = rest.bytes().position(|byte| byte == b'"' || byte == b'%') {
        kept += &rest[..start];
        rest = &rest[start..];
        if rest.starts_with('"') {
            let (string, after) = rest.split_at(string_length(rest));
            kept += string;
            rest = after_number(after).and_then(after_number).unwrap_or(after);
        } else {
            let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_$.-".contains(byte);
            let (name, after) = rest.split_at(1 + rest[1..].bytes().take_while(is_in_name).count());
            let next = numbers.len();
            kept.push('%');
            kept += numbers.entry(name).or_insert_with(|| next.to_string()).as_str();
            rest = after;
        }
    }
    kept + rest
}

/// Of the string that `text` starts with, with its quotes. None goes past the end of its line.
fn string_length(text: &str) -> usize {
    let mut is_escaped = false;
    for (position, byte) in text.bytes().enumerate().skip(1) {
        if byte == b'\n' || byte == b'"' && !is_escaped {
            return position + 1;
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    text.len()
}

/// What follows a colon and some digits, if `text` starts with those.
fn after_number(text: &str) -> Option<&str> {
    let digits = text.strip_prefix(':')?;
    let after = digits.trim_start_matches(|c: char| c.is_ascii_digit());
    (after.len() < digits.len()).then_some(after)
}
