//! Ten times the input takes about ten times as long.

use crate::support::*;
use std::time::Instant;

/// Far below the 100 of quadratic work, and high enough for a busy machine.
const MOST: f64 = 25.0;

/// `fill` writes a catalog of that many things.
#[track_caller]
fn assert_near_linear(small: usize, args: &str, says: &str, fill: impl Fn(&Project, usize)) {
    let seconds = |count: usize| {
        let p = Project::empty();
        fill(&p, count);
        let start = Instant::now();
        let run = p.run(args);
        let seconds = start.elapsed().as_secs_f64();
        run.passes().says(&says.replace("COUNT", &count.to_string()));
        seconds
    };
    // Other tests take the cores at random moments, so one slow try proves nothing.
    let mut ratios = (0..3).map(|_| 1.0 / seconds(small) * seconds(10 * small));
    assert!(ratios.any(|ratio| ratio < MOST));
}

/// Sets `key` on ops whose M is from `least` to `most`.
fn pattern(least: usize, most: usize, key: &str) -> String {
    format!(
        r#"pdl.pattern : benefit(1) {{
  %t = pdl.type : tensor<?x?xf16>
  %a = pdl.operand
  %r = pdl.type
  %op = pdl.operation "linalg.generic" (%a : !pdl.value) -> (%r : !pdl.type)
  pdl.apply_native_constraint "matchCastCompatibleType"(%a, %t : !pdl.value, !pdl.type)
  %dim = pdl.attribute = 0
  %least = pdl.attribute = {least}
  %most = pdl.attribute = {most}
  pdl.apply_native_constraint "dimIsBound"(%a, %dim, %least, %most : !pdl.value, !pdl.attribute, !pdl.attribute, !pdl.attribute)
  %key = pdl.attribute = "{key}"
  pdl.apply_native_constraint "hasAttr"(%op, %key : !pdl.operation, !pdl.attribute) is_negated = true
  pdl.rewrite %op {{
    pdl.apply_native_rewrite "annotateOperation"(%op, %key, %least : !pdl.operation, !pdl.attribute, !pdl.attribute)
  }}
}}
"#
    )
}

#[test]
fn patterns_of_equal_benefit() {
    assert_near_linear(
        200,
        "verify k --level check --deny-warnings",
        "1 file passed",
        |p, count| {
            p.write(
                "k/p_gfx942.mlir",
                (1..=count).map(|i| pattern(8 * i, 8 * i + 7, "size")).collect::<String>(),
            );
        },
    );
}

#[test]
fn warnings_on_one_file() {
    assert_near_linear(1000, "verify k --level check", "COUNT warnings", |p, count| {
        let function =
            |i| format!("// ukembed: allow(overlap)\nutil.func @f{i}() {{\n  util.return\n}}\n");
        p.write("k/a.mlir", (0..count).map(function).collect::<String>());
    });
}

#[test]
fn files_on_a_cold_run() {
    assert_near_linear(
        2000,
        "verify k --level check --no-cache",
        "COUNT files passed",
        |p, count| {
            (0..count)
                .for_each(|i| p.write(&format!("k/{i}.mlir"), format!("module @m{i} {{\n}}\n")));
        },
    );
}
