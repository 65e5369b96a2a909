//! What a finding tells a kernel's author: the line at fault, the elements, and what failing cases share.

use crate::edits::*;
use crate::support::*;
use serde_json::Value;

const SOFTMAX: &str = "k/gfx942/softmax.mlir";

/// The first error of a rule.
fn error(p: &Project, rule: &str) -> Value {
    let report = p.run("verify k --format json").exits(1).json();
    let mut findings = report["diagnostics"].as_array().unwrap().iter();
    findings
        .find(|it| it["rule"] == rule)
        .unwrap_or_else(|| panic!("{}", report["diagnostics"]))
        .clone()
}

fn line_at(p: &Project, place: &Value) -> String {
    let text = p.read(&format!("k/{}", place["path"].as_str().unwrap()));
    text.lines().nth(place["line"].as_u64().unwrap() as usize - 1).unwrap().trim().into()
}

#[track_caller]
fn assert_points_at(p: &Project, finding: &Value, start: &str) {
    let line = line_at(p, &finding["place"]);
    assert!(line.starts_with(start), "{line}\n{finding:#}");
}

#[track_caller]
fn assert_notes(finding: &Value, words: &str) {
    assert!(
        finding["notes"].as_array().unwrap().iter().any(|it| it.as_str().unwrap().contains(words)),
        "{finding:#}"
    );
}

#[test]
fn each_step_of_an_input_is_blamed_for_its_own_index() {
    for (old, new, line, words) in [
        (
            "%b[%b_row, %k_copy]",
            "%b[%b_row, %copy_k]",
            "%b_next =",
            "C[0, 0] has B[0, 0..64] twice, and lacks B[0, 64..128]",
        ),
        (
            "%a[%a_row, %k_copy]",
            "%a[%first_row, %k_copy]",
            "%a_next =",
            "has A[16, 0..32] in place of A[4, 0..32]",
        ),
        (
            "%b_blocks[%block_n, %row",
            "%b_blocks[%c0, %row",
            "%b_read =",
            "C[0, 64] has B[0, 0..32] in place of B[64, 0..32]",
        ),
        (
            "#column(%row, %k_lane)",
            "#column(%row, %lane_k)",
            "%a_read =",
            "twice, and lacks A[0, 32..64] and B[0, 32..64]",
        ),
        (
            "%b_staged[%copy_row, %copy_column]",
            "%b_staged[%copy_row, %copy_k]",
            "%b_read =",
            "C[0, 4] has B[4, 24..32] 3 times, and lacks B[4, 0..16]",
        ),
        (
            "%k = %c0 to %k_size step %step",
            "%k = %c0 to %k_size step %c128",
            "%a_next =",
            "C[0, 0] lacks A[0, 64..128] and B[0, 64..128]",
        ),
        ("%out[%top, %left]", "%out[%top, %top]", "%stored =", ""),
    ] {
        let p = Project::starter(&[Sub(KERNEL, old, new)]);
        let finding = error(&p, if words.is_empty() { "unwritten-output" } else { "wrong-result" });
        assert_points_at(&p, &finding, line);
        assert_notes(&finding, words);
    }
}

#[test]
fn an_op_that_is_not_proved_is_explained_too() {
    const LOAD: &str = "%element = tensor.extract";
    for (old, new, words) in [
        (
            "%lane_sum = scf.for %i = %c0",
            "%lane_sum = scf.for %i = %c1",
            "lacks in0[0, 1..64] in one pass over its line",
        ),
        (
            "%xs = tensor.extract_slice %x[0, %first]",
            "%xs = tensor.extract_slice %x[0, 0]",
            "out0[0, 0] lacks in0[0, 1..64]",
        ),
    ] {
        let p = Project::empty();
        p.run("init k --op softmax").passes();
        p.edit(&[Sub(SOFTMAX, old, new)]);
        let finding = error(&p, "wrong-result");
        assert_notes(&finding, words);
        assert_points_at(&p, &finding, LOAD);
        // It is the load of the loop that was changed, or it names the slice that was.
        let line = finding["place"]["line"].as_u64().unwrap() as usize;
        let mut near = vec![p.read(SOFTMAX).lines().nth(line - 2).unwrap().trim().to_owned()];
        near.extend(
            finding["related"].as_array().unwrap().iter().map(|it| line_at(&p, &it["place"])),
        );
        assert!(near.iter().any(|it| it.starts_with(new)), "{finding:#}");
    }
}

#[test]
fn wrong_arithmetic_is_told_from_a_wrong_index() {
    let finding = error(&Project::small(&[SUBTRACT]), "wrong-result");
    assert_notes(&finding, "is made of the right elements");
}

#[test]
fn a_note_says_what_the_failing_cases_share() {
    const K_SIZE: &str = "%k_size = tensor.dim %a, %c1 : tensor<16x?xf16>";
    const ONLY_ODD_STEPS: &str = "%k_all = tensor.dim %a, %c1 : tensor<16x?xf16>
  %k_size = affine.apply affine_map<(k) -> (k - 16 + k mod 32)>(%k_all)";
    let p = Project::small(&[Sub(KERNEL, K_SIZE, ONLY_ODD_STEPS)]);
    let words = "and only where K is an even count of steps of 16";
    assert_notes(&error(&p, "wrong-result"), words);
    p.run("verify k").exits(1).says(words);

    const LAST_IS_WRONG: &str = "%id = gpu.block_id x
      %eight = arith.constant 8 : index
      %is_last = arith.cmpi eq, %id, %eight : index
      %right = arith.addf %new, %old : f32
      %both = arith.select %is_last, %old, %right : f32";
    let p = Project::small(&[Sub(KERNEL, "%both = arith.addf %new, %old : f32", LAST_IS_WRONG)]);
    assert_notes(
        &error(&p, "wrong-result"),
        "of the 9 workgroups that were run, it shows only in the last workgroup",
    );
}

/// Two waves share each row, and join their sums through workgroup memory.
fn shared_sum(edits: &[Edit]) -> Project {
    let p = Project::copy_of("cli/tests/shared_sum");
    p.edit(edits);
    p
}

#[test]
fn a_sum_that_waves_share_is_explained_at_its_load_and_not_at_its_partial_sums() {
    const SUM: &str = "k/sum.mlir";
    shared_sum(&[]).run("verify k --deny-warnings").passes().says("1 of 1 kernel proved");

    let p = shared_sum(&[Sub(SUM, "%stride = arith.constant 128", "%stride = arith.constant 64")]);
    let finding = error(&p, "wrong-result");
    assert_points_at(&p, &finding, "%element =");
    assert_notes(&finding, "has in0[0, 64..200] twice");
    assert!(line_at(&p, &finding["related"][0]["place"]).contains("step %stride"));

    let p = shared_sum(&[Sub(
        SUM,
        "%total = arith.addf %old, %both",
        "%total = arith.addf %zero, %both",
    )]);
    let finding = error(&p, "wrong-result");
    assert_notes(&finding, "out0[0] lacks the value that it started with");
    assert_notes(&finding, "only where the op is tried by itself");

    let p = shared_sum(&[Sub(SUM, "arith.cmpi eq, %thread, %c0", "arith.cmpi eq, %lane, %c0")]);
    assert!(error(&p, "race")["help"].as_str().unwrap().contains("let one thread write"));
    assert!(error(&p, "wrong-result")["help"].as_str().unwrap().starts_with("mend the race"));
}

#[test]
fn a_matcher_is_told_that_iree_cannot_compare_a_constant_in_a_body() {
    let p = Project::empty();
    p.run("init k --op softmax").passes();
    let divide = "%share = arith.divf %power, %total : f32";
    let with_constant =
        "%ratio = arith.divf %power, %total : f32\n%share = arith.addf %ratio, %tiny : f32";
    let constant = "%tiny = arith.constant 1.0e-5 : f32\n%shares = linalg.generic";
    p.edit(&[
        Sub(SOFTMAX, divide, with_constant),
        Sub(SOFTMAX, "%shares = linalg.generic", constant),
    ]);
    p.run("verify k --level lower --deny-warnings")
        .exits(1)
        .says("cannot compare")
        .says("with a PDL pattern");
    p.run("match k k/test/Inputs/softmax.mlir --device gfx942")
        .passes()
        .says("fused with linalg.generic on 48x1000xf32, 48xf32, 48xf32, 48x1000xf32\n    body: divf(exp(")
        .never_says("warning");
}

#[test]
fn an_editor_is_sent_to_the_kernel() {
    for edit in [
        SUBTRACT,
        Sub(KERNEL, "%a[%row, %k_lane]", "%a[%lane, %k_lane]"),
        Sub(KERNEL, " {mapping = [#gpu.thread<linear_dim_0>]}", ""),
        Sub(KERNEL, "MFMA_F32_16x16x16_F16", "WMMAR3_F32_16x16x16_F16"),
    ] {
        let run = Project::small(&[edit]).run("verify k --format short").exits(1);
        assert!(run.stdout.lines().all(|line| line.starts_with(KERNEL)), "{}", run.stdout);
    }
}

#[test]
fn the_compile_errors_that_come_first_have_a_place_and_help() {
    const END: &str = "    scf.forall.in_parallel {\n      tensor.parallel_insert_slice %stored";
    const EITHER: &str = "    %is_odd = arith.cmpi eq, %row, %c1 : index
    %either = scf.if %is_odd -> tensor<16x4xf32> { scf.yield %stored : tensor<16x4xf32> } else { scf.yield %part : tensor<16x4xf32> }
    scf.forall.in_parallel {\n      tensor.parallel_insert_slice %either";
    const FLAT: &str = "    %flat = tensor.collapse_shape %stored [[0, 1]] : tensor<16x4xf32> into tensor<64xf32>
    %none = arith.constant 0.0 : f32
    %changed = tensor.insert %none into %flat[%row] : tensor<64xf32>
    %back = tensor.expand_shape %changed [[0, 1]] output_shape [16, 4] : tensor<64xf32> into tensor<16x4xf32>
    scf.forall.in_parallel {\n      tensor.parallel_insert_slice %back";
    const FORALL: &str = "%result = scf.forall (%thread) in (256) shared_outs(%out = %c)";
    const INTO_A_COPY: &str = "%fresh = tensor.empty() : tensor<128x128xf32>
  %result = scf.forall (%thread) in (256) shared_outs(%out = %fresh)";
    let into_a_copy =
        [Sub(KERNEL, FORALL, INTO_A_COPY), Sub(KERNEL, "extract_slice %out", "extract_slice %c")];
    for (edits, line, words) in [
        (&[Sub(KERNEL, END, EITHER)][..], "%either =", "must yield the tensor that it was given"),
        (&[Sub(KERNEL, END, FLAT)], "%flat =", "never join its dimensions"),
        (&into_a_copy, "%result =", "IREE adds 65536 bytes of its own"),
        (&[Sub(KERNEL, ", #gpu.address_space<workgroup>", "")], "util.func", "a GPU has no heap"),
        (&[Sub(KERNEL, "linear_dim_0", "x")], "%result =", "end the `scf.forall` with"),
    ] {
        let p = Project::starter(edits);
        let report = p.run("verify k --level lower --format json").exits(1).json();
        assert_points_at(&p, &report["diagnostics"][0], line);
        assert!(
            report["diagnostics"][0].to_string().contains(words),
            "{:#}",
            report["diagnostics"]
        );
    }
}

#[test]
fn a_file_that_does_not_parse_is_the_only_finding() {
    for file in [KERNEL, PATTERN] {
        let p = Project::starter(&[Append(file, "oops")]);
        p.run("verify k").fails_once(1, "error[parse]").never_says("unused-program");
    }
}

#[test]
fn a_dump_has_each_case_and_the_command_that_compiles_it() {
    let p = Project::starter(&[]);
    let report = p.run("verify k --level lower --dump out --format json").passes().json();
    let folder = p.path("out/gfx942/select_matmul_f16");
    let names = Vec::from_iter(
        folder.read_dir().unwrap().map(|it| it.unwrap().file_name().into_string().unwrap()),
    );
    let assemblies = Vec::from_iter(names.iter().filter_map(|name| name.strip_suffix(".s")));
    assert_eq!(assemblies.len(), report["coverage"].as_array().unwrap().len());
    for case in ["smallest", assemblies.iter().find(|it| it.starts_with("test_Inputs")).unwrap()] {
        let read = |extension| {
            std::fs::read_to_string(folder.join(format!("{case}.{extension}"))).unwrap()
        };
        assert!(read("s").contains("v_mfma"));
        p.shell(&read("mlir").lines().nth(1).unwrap()["// ".len()..]).run().passes();
        std::fs::remove_file(p.path("probe.hsaco")).unwrap();
    }
    p.run("verify k --dump k/new/out").fails_once(2, "is in the catalog");
    p.run("verify k --level check --dump out").fails_once(2, "`--dump` needs `lower` or `run`");
    assert!(!p.path("k/new").exists());
}
