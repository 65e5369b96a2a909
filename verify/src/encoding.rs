//! Ways to save a text for which IREE would say no more than "unexpected character".

pub const SAVE_AS_UTF8: &str = "save it as UTF-8 without a BOM";
pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub fn is_utf16(start: &[u8]) -> bool {
    matches!(start, [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
}

/// What is wrong with a file that starts so, in words that follow its name.
pub fn fault(start: &[u8]) -> Option<&'static str> {
    match start {
        _ if is_utf16(start) => Some("is UTF-16, which IREE cannot read"),
        _ if start.starts_with(BYTE_ORDER_MARK) => {
            Some("starts with a byte-order mark, which IREE rejects")
        }
        _ => None,
    }
}
