//! The diagnostics that MLIR's tools print.

use ukembed_iree::messages;

#[test]
fn errors_keep_their_notes() {
    let found = messages(
        "a:b.mlir:1:2: warning: w\na:b.mlir:1:2: note: of w\n\
         a:b.mlir:3:4: error: bad: error: twice\n  // x:1:1: error: quoted\n  ^\n\
         a:b.mlir:3:4: note: see current operation: x\n<unknown>:0: error: no\n<stdin>:5:6: note: here\n",
    );
    let found: Vec<_> = found.iter().map(|m| (&*m.file, m.line, m.column, &*m.text)).collect();
    assert_eq!(found, [("a:b.mlir", 3, 4, "bad: error: twice"), ("<stdin>", 5, 6, "here")]);
}

#[test]
fn advice_is_dropped_and_choices_are_listed() {
    let found = messages(
        "f:1:1: error: no such dialect. If this is intended, pass a flag\n\
         f:2:1: error: expected ::a::Kind to be one of: x, y\nf:2:1: error: failed to parse it\n",
    );
    assert!(found[0].is_about_dialect && found[0].text == "no such dialect.");
    assert_eq!(found[1].choices(), Some(("Kind", vec!["x", "y"])));
    assert!(found[2].is_context() && !found[1].is_context());
}
