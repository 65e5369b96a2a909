//! Faults that only some values show, and right kernels that such values must not blame.

use super::{LISTED, PROGRAM, RUN, dispatches, with_consumer};
use crate::rows::{Rows, SUM};
use crate::support::*;

const WRONG: &str = "error[wrong-result]";

#[test]
fn a_kernel_that_assumes_a_range_passes_once_the_manifest_says_so() {
    const CLAMPED: &str = "%most = arith.constant 100.0 : $T
        %y = arith.minimumf %x, %most : $T\n%after = arith.addf %before, %y : $T";
    let p = Rows { element: "f32", length: 8, step: SUM }.with_kernel(CLAMPED);
    p.run(RUN).fails_once(1, WRONG).says("`min` and `max` under `[inputs.kernel.reduce_rows]`");
    let with_most = |most: &str| {
        p.write("k/ukembed.toml", format!("{LISTED}[inputs.kernel.reduce_rows]\nmax = {most}"));
        p.run(RUN)
    };
    assert_eq!(with_most("100").passes().json()["coverage"][0]["inputs"]["max"], 100.0);
    with_most("101").fails_once(1, WRONG);
}

#[test]
fn inputs_that_are_rounded_before_a_narrow_sum_show() {
    const SHORTENED: &str = "%bits = arith.bitcast %x : $T to i16\n%mask = arith.constant -8 : i16
        %kept = arith.andi %bits, %mask : i16\n%y = arith.bitcast %kept : i16 to $T
        %after = arith.addf %before, %y : $T";
    let p = Rows { element: "f16", length: 64, step: SUM }.with_kernel(SHORTENED);
    p.run(RUN).fails_once(1, WRONG);
}

#[test]
fn a_result_of_eight_bits_is_not_held_against_a_right_kernel() {
    let p = Project::small(&[]);
    p.write("k/ukembed.toml", LISTED);
    p.write(PROGRAM, with_consumer("arith.truncf %x : f32 to f8E4M3FNUZ", "f8E4M3FNUZ"));
    assert_eq!(dispatches(&p.run(RUN).passes()), ["run passed"]);
}

#[test]
fn a_maximum_that_starts_from_a_nan_is_tried_on_a_row_of_them() {
    const MAXNUM: &str = "%after = arith.maxnumf %before, %x : $T";
    const FLOORED: &str = "%least = arith.constant 0xff800000 : $T
        %y = arith.maxnumf %x, %least : $T\n%after = arith.maxnumf %before, %y : $T";
    let rows = Rows { element: "f32", length: 8, step: MAXNUM };
    rows.with_kernel(FLOORED).run(RUN).fails_once(1, WRONG).says("is NaN");
}

#[test]
fn each_scalar_argument_goes_over_its_range() {
    const SCALED: &str = "%a = arith.mulf %x, %s : $T\n%b = arith.addf %a, %t : $T
        %after = arith.addf %before, %b : $T";
    let rows = Rows { element: "f32", length: 8, step: SCALED };
    rows.with_scalars("f32", SCALED).run(RUN).passes();
    let swapped = SCALED.replace("%x, %s", "%x, %t").replace("%a, %t", "%a, %s");
    rows.with_scalars("f32", &swapped)
        .run(RUN)
        .fails_once(1, WRONG)
        .says("scalar argument 0, an f32");

    let clamped = format!(
        "%one = arith.constant 1.0 : $T\n%u = arith.maximumf %t, %one : $T\n{}",
        SCALED.replace("%a, %t", "%a, %u")
    );
    let p = rows.with_scalars("f32", &clamped);
    p.run(RUN).fails_once(1, WRONG);
    p.write("k/ukembed.toml", format!("{LISTED}[inputs.kernel.reduce_rows]\nmin = 1"));
    p.run(RUN).passes();
}

#[test]
fn an_integer_argument_is_tried_in_all_its_bits() {
    const SCALED: &str = "%a = arith.muli %x, %s : $T\n%b = arith.addi %a, %t : $T
        %after = arith.addi %before, %b : $T";
    for (element, narrow) in [("i8", "i7"), ("i64", "i32")] {
        let rows = Rows { element, length: 5, step: SCALED };
        rows.with_scalars(element, SCALED).run(RUN).passes();
        let shortened = format!(
            "%low = arith.trunci %t : $T to {narrow}\n%u = arith.extsi %low : {narrow} to $T\n{}",
            SCALED.replace("%a, %t", "%a, %u")
        );
        rows.with_scalars(element, &shortened)
            .run(RUN)
            .fails_once(1, WRONG)
            .says("scalar argument 1");
    }
}

#[test]
fn a_scalar_has_more_than_one_value_where_the_cpu_is_the_reference() {
    const SCALED: &str = "%a = arith.mulf %x, %s : $T\n%b = arith.addf %a, %t : $T
        %after = arith.addf %before, %b fastmath<reassoc> : $T";
    let rows = Rows { element: "f32", length: 8, step: SCALED };
    let unsigned = format!("%u = math.absf %s : $T\n{}", SCALED.replace("%x, %s", "%x, %u"));
    rows.with_scalars("f32", &unsigned).run(RUN).fails_once(1, WRONG).says("is -1.25");
}

#[test]
fn scalars_are_tried_together_and_a_zero_on_extreme_rows() {
    const SCALED: &str = "%a = arith.mulf %x, %s : $T\n%b = arith.addf %a, %t : $T
        %after = arith.addf %before, %b : $T";
    let rows = Rows { element: "f32", length: 8, step: SCALED };
    let unless = |condition: &str| {
        let step = SCALED.replace("%a, %t", "%chosen, %t").replace(
            "%b =",
            &format!("%zero = arith.constant 0.0 : $T\n{condition}\n%chosen = arith.select %is, %zero, %a : $T\n%b ="),
        );
        rows.with_scalars("f32", &step).run(RUN).fails_once(1, WRONG)
    };
    unless("%is = arith.cmpf oeq, %s, %zero : $T").says("scalar argument 0, an f32, is 0");
    unless("%most = arith.maximumf %s, %t : $T\n%is = arith.cmpf olt, %most, %zero : $T")
        .says("scalar argument 1");
}

#[test]
fn a_scalar_that_makes_the_op_undefined_is_not_held_against_its_kernel() {
    const SHIFTED: &str = "%a = arith.shli %x, %s : $T\n%b = arith.divsi %a, %t : $T
        %after = arith.addi %before, %b : $T";
    let p = Rows { element: "i32", length: 5, step: SHIFTED }.with_scalars("i32", SHIFTED);
    p.run(RUN).passes();

    const DIVIDED: &str = "%b = arith.divsi %x, %t : $T\n%a = arith.addi %b, %s : $T
        %after = arith.addi %before, %a : $T";
    let p = Rows { element: "i32", length: 5, step: DIVIDED }.with_scalars("i32", DIVIDED);
    p.write("k/ukembed.toml", format!("{LISTED}[inputs.kernel.reduce_rows]\nmin = -100\nmax = 0"));
    p.run(RUN).passes();
}

#[test]
fn a_scalar_takes_the_values_that_its_program_assumes() {
    const SUM_WITH: &str = "%a = arith.addi %x, %s : $T\n%b = arith.addi %a, %t : $T
        %after = arith.addi %before, %b : $T";
    let masked = format!(
        "%mask = arith.constant 511 : $T\n%u = arith.andi %s, %mask : $T\n{}",
        SUM_WITH.replace("%x, %s", "%x, %u")
    );
    let p = Rows { element: "i32", length: 5, step: SUM_WITH }.with_scalars("i32", &masked);
    let program = p.read(crate::rows::PROGRAM).replace("%s0: i32", "%given: i32");
    let assuming = |most: u32| {
        let assumption =
            format!("%s0 = util.assume.int %given<umin = 48, umax = {most}, udiv = 48> : i32");
        p.write(
            crate::rows::PROGRAM,
            program.replace("%reduced =", &format!("{assumption}\n%reduced =")),
        );
        p.run(RUN)
    };
    assuming(480).passes();
    assuming(48000).fails_once(1, WRONG);
}

#[test]
fn an_index_that_is_no_size_is_a_scalar_too() {
    const SHIFTED: &str = "%a = arith.index_cast %s : index to $T\n%b = arith.index_cast %t : index to $T
        %c = arith.muli %x, %a : $T\n%d = arith.addi %c, %b : $T\n%after = arith.addi %before, %d : $T";
    let rows = Rows { element: "i32", length: 5, step: SHIFTED };
    rows.with_scalars("index", SHIFTED).run(RUN).passes();
    rows.with_scalars("index", &SHIFTED.replace("cast %t", "cast %s"))
        .run(RUN)
        .fails_once(1, WRONG);
}
