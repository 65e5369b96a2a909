//! What IREE's own code does not show of the matrix instructions. `cli/tests` runs that code.

use ukembed_emulate::matrix_mnemonics;

use crate::program::on;

/// Sets `count` registers from `v{first}` on.
fn fill(first: u32, count: u32, value: &str) -> String {
    Vec::from_iter((first..first + count).map(|it| format!("v_mov_b32 v{it}, {value}"))).join("\n")
}

fn floats(processor: &'static str, code: &str) -> Vec<f32> {
    on(processor, code).result().into_iter().map(f32::from_bits).collect()
}

#[test]
fn each_processor_lists_its_own_instructions() {
    let has = |processor| matrix_mnemonics(processor).contains(&"v_mfma_f32_16x16x32_f16");
    assert_eq!(["gfx942", "gfx950", "gfx1201", "gfx1250"].map(has), [false, true, false, false]);
}

#[test]
fn every_lane_takes_part_and_every_product_is_counted() {
    let code = "v_cvt_f32_u32 v3, v0 / v_mov_b32 v4, 1.0 / s_mov_b64 exec, 0
        v_mfma_f32_16x16x4_f32 v[2:5], v3, v4, 0.5";
    // Lane 17 has row 4, which is held by lanes 4, 20, 36 and 52.
    assert_eq!(floats("gfx942", code)[17], 112.5);
    assert_eq!(on("gfx942", code).run().counts.multiplications, 16 * 16 * 4);
}

#[test]
fn every_f16_is_read_exactly() {
    let code = format!(
        "global_load_ushort v4, v1, s[8:9] / v_mov_b32 v5, 0 / {} / s_waitcnt vmcnt(0)
        v_mfma_f32_4x4x4_16b_f16 v[2:5], v[6:7], v[4:5], 0",
        fill(6, 2, "0x3c00")
    );
    let program = on("gfx942", &code);
    for first in (0..0x1_0000).step_by(64) {
        let results = program.result_on(&crate::program::bytes(first..first + 64));
        for (bits, found) in (first..).zip(results.into_iter().map(f32::from_bits)) {
            let expected = half::f16::from_bits(bits as u16).to_f32();
            assert!(found == expected || found.is_nan() && expected.is_nan(), "{bits:#x}");
        }
    }
}

#[test]
fn rdna_3_needs_the_same_inputs_in_both_halves_of_the_wave() {
    let multiply = |between: &str| {
        let product = "v_wmma_f32_16x16x16_f16 v[2:9], v[10:17], v[10:17], 0";
        floats("gfx1100", &format!("{} / {between} / {product}", fill(10, 8, "0x3c003c00")))[0]
    };
    assert_eq!(multiply(""), 16.0);
    assert!(multiply("v_writelane_b32 v12, 0, 16").is_nan());
}

#[test]
fn rdna_3_keeps_a_narrow_sum_in_the_half_that_op_sel_names() {
    let start = format!("{} / {}", fill(2, 8, "0x40003c00"), fill(10, 8, "0x3c003c00"));
    let code = format!("{start} / v_wmma_f16_16x16x16_f16 v[2:9], v[10:17], v[10:17], v[2:9]");
    assert_eq!(on("gfx1100", &code).result()[0], 0x4000_4c40);
    assert_eq!(on("gfx1100", &format!("{code} op_sel:[0,0,1]")).result()[0], 0x4c80_3c00);
}

#[test]
fn bytes_have_the_sign_that_neg_lo_gives_them() {
    let start = format!("{} / {}", fill(10, 2, "-1"), fill(2, 8, "0x7ffffff8"));
    let sum = |addend: &str| {
        let code =
            format!("{start} / v_wmma_i32_16x16x16_iu8 v[2:9], v[10:11], v[10:11], {addend}");
        on("gfx1201", &code).result()[0].cast_signed()
    };
    assert_eq!(
        [sum("0"), sum("0 neg_lo:[1,0,0]"), sum("0 neg_lo:[1,1,0]")],
        [16 * 255 * 255, -16 * 255, 16]
    );
    assert_eq!(sum("v[2:9] neg_lo:[1,1,0] clamp"), i32::MAX);
}

#[test]
fn a_scale_covers_32_along_k_however_the_format_is_held() {
    // A has ones only in the first 16 elements of lane 16, and B has ones everywhere. The scale of A
    // is 1 in the lanes before 16 and 2 in those, in its second byte.
    let sum = |ones: &str, count: u32, a: &str, format: u32| {
        let set =
            Vec::from_iter((10..10 + count).map(|it| format!("v_writelane_b32 v{it}, s20, 16")));
        let code = format!(
            "{} / {} / s_mov_b32 s20, {ones} / {}
            v_lshrrev_b32 v30, 4, v0 / v_add_lshl_u32 v30, v30, 127, 8 / v_mov_b32 v31, 127
            v_mfma_scale_f32_16x16x128_f8f6f4 v[2:5], {a}, v[20:23], 0, v30, v31 \
                op_sel:[1,0,0] op_sel_hi:[0,0,0] cbsz:{format} blgp:4",
            fill(10, 8, "0"),
            fill(20, 4, "0x22222222"),
            set.join("\n"),
        );
        floats("gfx950", &code)[0]
    };
    assert_eq!(sum("0x22222222", 2, "v[10:13]", 4), 32.0);
    assert_eq!(sum("0x08208208", 1, "v[10:15]", 2), 10.0);
    assert_eq!(sum("0x38383838", 4, "v[10:17]", 0), 16.0);
}

#[test]
fn scales_at_the_ends_of_their_range_cancel() {
    let code = format!(
        "{} / v_mov_b32 v30, 254 / v_mov_b32 v31, 0
        v_mfma_scale_f32_16x16x128_f8f6f4 v[2:5], v[10:13], v[10:13], 0, v30, v31 cbsz:4 blgp:4",
        fill(10, 4, "0x77777777")
    );
    assert_eq!(floats("gfx950", &code)[0], 128.0 * 36.0);
}
