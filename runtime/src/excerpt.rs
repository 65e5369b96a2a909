//! A caller's text, kept without allocating.

use core::fmt;

/// Up to `N` bytes of text. What does not fit is replaced by `...`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Excerpt<const N: usize> {
    bytes: [u8; N],
    len: u8,
    cut: bool,
}

impl<const N: usize> Excerpt<N> {
    pub(crate) fn new(text: &str) -> Self {
        const { assert!(N <= u8::MAX as usize) };
        let mut excerpt = Self { bytes: [0; N], len: 0, cut: false };
        excerpt.push(text);
        excerpt
    }

    pub(crate) fn push(&mut self, text: &str) {
        const MORE: &str = "...";
        for c in text.chars() {
            if self.cut {
                return;
            }
            let mut buffer = [0; 4];
            let at = usize::from(self.len);
            self.cut = at + c.len_utf8() + MORE.len() > N;
            let piece = if self.cut { MORE } else { c.encode_utf8(&mut buffer) };
            self.bytes[at..at + piece.len()].copy_from_slice(piece.as_bytes());
            self.len += piece.len() as u8;
        }
    }

    pub(crate) fn as_str(&self) -> &str {
        core::str::from_utf8(&self.bytes[..usize::from(self.len)]).unwrap_or_default()
    }
}

impl<const N: usize> fmt::Debug for Excerpt<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

#[test]
fn long_text_is_cut_between_characters() {
    assert_eq!(Excerpt::<8>::new("abc").as_str(), "abc");
    assert_eq!(Excerpt::<8>::new("abcdéfgh").as_str(), "abcd...");
}
