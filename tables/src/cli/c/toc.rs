//! The part that IREE's own generated code has too: `iree_file_toc_t` and the data.

use std::fmt::Write;

/// MSVC before 2022 rejects a longer string literal. Compilers read a list of numbers far more slowly.
const LONGEST_LITERAL: usize = 65_000;

/// Under IREE's guard, so that either header can come first.
pub(super) const TOC_TYPE: &str = "\
#ifndef IREE_FILE_TOC
#define IREE_FILE_TOC
typedef struct iree_file_toc_t {
  const char* name;
  const char* data; /* Aligned to 64 bytes, and followed by a NUL. */
  size_t size;
} iree_file_toc_t;
#endif
";

const PRELUDE: &str = r#"
#ifndef UKEMBED_ALIGNED
#if defined(__cplusplus)
#define UKEMBED_ALIGNED alignas(64)
#elif defined(_MSC_VER)
#define UKEMBED_ALIGNED __declspec(align(64))
#else
#define UKEMBED_ALIGNED _Alignas(64)
#endif
#endif

#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Woverlength-strings"
#endif
"#;

/// `declarations` between the lines that give them C linkage in C++.
pub(super) fn with_c_linkage(declarations: &str) -> String {
    format!(
        "#ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n{declarations}\n#ifdef __cplusplus\n}}\n#endif\n"
    )
}

pub(super) struct Row<'a> {
    pub name: &'a [u8],
    pub bytes: &'a [u8],
    /// If the source holds this in place of `bytes`, for which it only makes room.
    pub deflated: Option<&'a [u8]>,
}

/// Defines the data and `{name}_toc`, which ends in a row of nulls.
pub(super) fn define(out: &mut String, name: &str, files: &[Row<'_>]) {
    *out += PRELUDE;
    for (i, Row { bytes, deflated, .. }) in files.iter().enumerate() {
        let _ = match deflated {
            None => write!(out, "\nUKEMBED_ALIGNED static const unsigned char {name}_data_{i}[] ="),
            Some(_) => write!(
                out,
                "\nUKEMBED_ALIGNED static unsigned char {name}_data_{i}[{}];\nstatic const unsigned char {name}_stream_{i}[] =",
                bytes.len() + 1
            ),
        };
        array(out, deflated.unwrap_or(bytes));
    }
    let _ = writeln!(out, "\nstatic const iree_file_toc_t {name}_toc[] = {{");
    for (i, row) in files.iter().enumerate() {
        let path = literal(row.name);
        let _ = writeln!(out, "    {{{path}, (const char*){name}_data_{i}, {}}},", row.bytes.len());
    }
    *out += "    {NULL, NULL, 0},\n};\n";
}

/// The initialiser of an array of `bytes` and a NUL.
fn array(out: &mut String, bytes: &[u8]) {
    if bytes.len() > LONGEST_LITERAL {
        *out += " {";
        for row in bytes.chunks(32) {
            *out += "\n    ";
            let _ = row.iter().try_for_each(|byte| write!(out, "{byte},"));
        }
        *out += "0};\n";
        return;
    }
    let lines = bytes.split_inclusive(|byte| *byte == b'\n').flat_map(|line| line.chunks(500));
    for piece in lines.chain(bytes.is_empty().then_some(bytes)) {
        *out += "\n    ";
        push_literal(out, piece);
    }
    *out += ";\n";
}

pub(super) fn literal(bytes: impl AsRef<[u8]>) -> String {
    let mut out = String::new();
    push_literal(&mut out, bytes.as_ref());
    out
}

fn push_literal(out: &mut String, bytes: &[u8]) {
    out.push('"');
    for byte in bytes {
        match byte {
            b'"' | b'\\' => out.extend(['\\', char::from(*byte)]),
            // Two in a row could start a trigraph.
            b'?' if out.ends_with('?') => *out += "\\?",
            b'\n' => *out += "\\n",
            b' '..=b'~' => out.push(char::from(*byte)),
            // Octal, because a hex escape would swallow the digits that follow it.
            _ => _ = write!(out, "\\{byte:03o}"),
        }
    }
    out.push('"');
}
