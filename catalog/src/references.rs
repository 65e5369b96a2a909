//! Which shared files follow which targeted files, from their string literals.

use crate::{File, FileId};
use std::collections::BTreeMap;
use std::convert::Infallible;
use std::io::BufRead;
use ukembed_host::jobs;

/// The parts of MLIR text that mean something without a parser.
#[derive(Debug, PartialEq, Eq)]
pub enum Lexeme<'a> {
    /// A string literal, with its escapes resolved.
    String(Vec<u8>),
    /// What follows `//` on a line.
    Comment(&'a [u8]),
}

/// Every string literal and comment in `text`, with its offset.
pub fn lexemes(text: &[u8]) -> impl Iterator<Item = (usize, Lexeme<'_>)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            while at < text.len() && text[at] != b'"' && text[at] != b'/' {
                at += 1;
            }
            let start = at;
            match text.get(at..)? {
                [b'/', b'/', rest @ ..] => {
                    let len = rest.iter().take_while(|b| !b"\r\n".contains(b)).count();
                    at += 2 + len;
                    return Some((start, Lexeme::Comment(&rest[..len])));
                }
                [b'"', rest @ ..] => {
                    let (value, len) = string(rest);
                    at += 1 + len;
                    return Some((start, Lexeme::String(value)));
                }
                _ => at += 1,
            }
        }
    })
}

/// The value of every string literal in `text`.
///
/// No lexeme spans lines, so only lines with a quote are read. `skip_until` finds them quickly even
/// in a build script, which is compiled without optimisation.
pub fn strings(text: &[u8]) -> Vec<Vec<u8>> {
    let mut found = Vec::new();
    let mut rest = text;
    while let Ok(1..) = rest.skip_until(b'"') {
        let before = &text[..text.len() - rest.len()];
        let start = before.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
        let _ = rest.skip_until(b'\n');
        for (_, lexeme) in lexemes(&text[start..text.len() - rest.len()]) {
            if let Lexeme::String(value) = lexeme {
                found.push(value);
            }
        }
    }
    found
}

/// The value of the literal that `text` is the inside of, and how much of `text` it takes up.
fn string(text: &[u8]) -> (Vec<u8>, usize) {
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let mut value = Vec::new();
    let mut at = 0;
    loop {
        let (byte, len) = match &text[at..] {
            [] => return (value, at),
            [b'"' | b'\n', ..] => return (value, at + 1),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', first, rest @ ..] => match digit(first).zip(rest.first().and_then(digit)) {
                Some((high, low)) => ((high * 16 + low) as u8, 3),
                None => (*first, 2),
            },
            [byte, ..] => (*byte, 1),
        };
        value.push(byte);
        at += len;
    }
}

/// Fills in `File::named_by`.
pub(crate) fn link(files: &mut [File]) {
    let names = shared_files_named(files);
    let reach = |roots: &[FileId]| {
        let mut seen = crate::SortedSet::default();
        let mut open = roots.to_vec();
        while let Some(id) = open.pop() {
            open.extend(names[id].iter().filter(|named| seen.insert(**named)));
        }
        seen
    };
    for id in 0..files.len() {
        if !files[id].is_shared() {
            reach(&[id]).into_iter().for_each(|named| files[named].named_by.push(id));
        }
    }
    // A file that goes to every device takes what it names along, or its reference would dangle.
    let everywhere: Vec<_> = (0..files.len()).filter(|id| files[*id].goes_everywhere()).collect();
    reach(&everywhere).into_iter().for_each(|named| files[named].named_by.clear());
}

/// For each file, the shared files whose name or path is one of its string literals.
fn shared_files_named(files: &[File]) -> Vec<Vec<FileId>> {
    let mut shared: BTreeMap<String, Vec<FileId>> = BTreeMap::new();
    for (id, file) in files.iter().enumerate() {
        if file.is_shared() {
            shared.entry(file.path().into()).or_default().push(id);
            shared.entry(file.source.name().into()).or_default().push(id);
        }
    }
    let named = |file: &File| {
        let mut named = Vec::new();
        for value in strings(&file.source.bytes) {
            let Ok(name) = str::from_utf8(&value) else { continue };
            named.extend_from_slice(shared.get(name).map_or(&[], Vec::as_slice));
        }
        named
    };
    let Ok(all) = jobs::map(files, |file| Ok::<_, Infallible>(named(file)));
    all
}

#[test]
fn comments_and_strings_hide_each_other() {
    let text = br#"a / "x//y" // "no"
"q\"\41" "open"#;
    let found: Vec<_> = lexemes(text).map(|(_, lexeme)| lexeme).collect();
    assert_eq!(strings(text), [&b"x//y"[..], b"q\"A", b"open"]);
    let string = |text: &str| Lexeme::String(text.into());
    assert_eq!(
        found,
        [string("x//y"), Lexeme::Comment(b" \"no\""), string("q\"A"), string("open")]
    );
}
