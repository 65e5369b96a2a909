//! f16 and bf16, against the `half` crate.

use half::{bf16, f16};
use ukembed_emulate::Format;

#[test]
fn every_value_decodes_and_every_neighbourhood_rounds_alike() {
    for bits in 0..=u16::MAX {
        let decoded = [Format::F16, Format::Bf16].map(|format| format.decode(bits.into()));
        let expected = [f16::from_bits(bits).to_f64_const(), bf16::from_bits(bits).to_f64_const()];
        assert_eq!(decoded.map(f64::to_bits), expected.map(f64::to_bits), "{bits:#x}");

        // Each value, the tie above it, and the f32 on either side of both.
        for (value, half_a_step) in [(decoded[0], 1 << 12), (decoded[1], 1 << 15)] {
            for offset in [-1, 0, 1, half_a_step - 1, half_a_step, half_a_step + 1] {
                let near = f32::from_bits((value as f32).to_bits().wrapping_add_signed(offset));
                let rounded = [Format::F16, Format::Bf16].map(|format| format.round(near.into()));
                let expected =
                    [f16::from_f32_const(near).to_bits(), bf16::from_f32_const(near).to_bits()];
                assert_eq!(rounded, expected.map(u64::from), "{near:e}");
            }
        }
    }
}
