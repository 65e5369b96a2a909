//! A [`Block`] in AVX2 and AVX-512. It is assembly since Cargo does not optimise a build script, where
//! the same steps as intrinsics take 200 times as long.

use super::block::{Block, Method, ROWS};
use super::vectors::{has_avx2, has_avx512};
use std::arch::asm;

/// Those that this processor has, the quickest first.
pub(super) fn methods() -> impl Iterator<Item = Method> {
    // SAFETY: it is offered only where the processor has AVX-512.
    let avx512 = Method { columns: 16, compute: |block| unsafe { with_avx512(block) } };
    // SAFETY: it is offered only where the processor has AVX2.
    let avx2 = Method { columns: 8, compute: |block| unsafe { with_avx2(block) } };
    has_avx512().then_some(avx512).into_iter().chain(has_avx2().then_some(avx2))
}

/// Adds a row's factor at one place, times that of each column, to the row's two vectors of sums.
#[rustfmt::skip]
macro_rules! add_products {
    ($row:literal, $first:literal, $second:literal) => { concat!(
        "vpbroadcastq {c}, qword ptr [{left} + 8 * ", $row, "]\n",
        "vpmuludq {t}, {c}, {a}\n",
        "vpaddq ", $first, ", ", $first, ", {t}\n",
        "vpmuludq {t}, {c}, {b}\n",
        "vpaddq ", $second, ", ", $second, ", {t}\n",
    ) };
}

/// The steps of `Prime::reduce` on each vector of a row, which then goes into the terms.
#[rustfmt::skip]
macro_rules! store_row {
    ($($sum:literal at $offset:literal),*) => { concat!($(
        "vpmuludq {t}, ", $sum, ", {inverse}\n",
        "vpmuludq {t}, {t}, {prime}\n",
        "vpaddq {t}, {t}, ", $sum, "\n",
        "vpsrlq ", $sum, ", {t}, 32\n",
        "vpsubd {t}, ", $sum, ", {c}\n", "vpminud ", $sum, ", ", $sum, ", {t}\n",
        "vpsubd {t}, ", $sum, ", {b}\n", "vpminud ", $sum, ", ", $sum, ", {t}\n",
        "vpsubd {t}, ", $sum, ", {a}\n", "vpminud ", $sum, ", ", $sum, ", {t}\n",
        "vpsubd {t}, ", $sum, ", {prime}\n", "vpminud ", $sum, ", ", $sum, ", {t}\n",
        "vpsllvq {t}, ", $sum, ", {shift}\n",
        "vpaddq {t}, {t}, [{sums} + ", $offset, "]\n",
        "vmovups [{sums} + ", $offset, "], {t}\n",)*
        "lea {sums}, [{sums} + 8 * {sums_stride}]\n",
    ) };
}

/// A row's columns fill two vectors of `$class`.
macro_rules! method {
    ($name:ident, $feature:literal, $class:ident, $columns:literal) => {
        #[target_feature(enable = $feature)]
        fn $name(block: Block<'_>) {
            let last = block.places - 1;
            assert!(block.places > 0 && last * block.left_stride + ROWS <= block.left.len());
            assert!(last * block.right_stride + $columns <= block.right.len());
            assert!((ROWS - 1) * block.sums_stride + $columns <= block.sums.len());
            let constants = [block.prime.inverse as u64, block.prime.value as u64, block.shift()];
            // SAFETY: it touches only `constants` and the elements that were just checked to be in
            // their slices. A term is a u64, of any bits.
            unsafe {
                asm!(
                    "vpsubq {s0}, {s0}, {s0}", "vpsubq {s1}, {s1}, {s1}",
                    "vpsubq {s2}, {s2}, {s2}", "vpsubq {s3}, {s3}, {s3}",
                    "vpsubq {s4}, {s4}, {s4}", "vpsubq {s5}, {s5}, {s5}",
                    "vpsubq {s6}, {s6}, {s6}", "vpsubq {s7}, {s7}, {s7}",
                    "2:",
                    "vmovups {a}, [{right}]",
                    "vmovups {b}, [{right} + {width}]",
                    add_products!(0, "{s0}", "{s1}"),
                    add_products!(1, "{s2}", "{s3}"),
                    add_products!(2, "{s4}", "{s5}"),
                    add_products!(3, "{s6}", "{s7}"),
                    "lea {left}, [{left} + 8 * {left_stride}]",
                    "lea {right}, [{right} + 8 * {right_stride}]",
                    "dec {places}",
                    "jnz 2b",
                    "vpbroadcastq {inverse}, qword ptr [{constants}]",
                    "vpbroadcastq {prime}, qword ptr [{constants} + 8]",
                    "vpbroadcastq {shift}, qword ptr [{constants} + 16]",
                    // Two, four and eight times the prime.
                    "vpaddq {a}, {prime}, {prime}", "vpaddq {b}, {a}, {a}", "vpaddq {c}, {b}, {b}",
                    store_row!("{s0}" at "0", "{s1}" at "{width}"),
                    store_row!("{s2}" at "0", "{s3}" at "{width}"),
                    store_row!("{s4}" at "0", "{s5}" at "{width}"),
                    store_row!("{s6}" at "0", "{s7}" at "{width}"),
                    width = const 4 * $columns,
                    left = inout(reg) block.left.as_ptr() => _,
                    left_stride = in(reg) block.left_stride,
                    right = inout(reg) block.right.as_ptr() => _,
                    right_stride = in(reg) block.right_stride,
                    sums = inout(reg) block.sums.as_mut_ptr() => _,
                    sums_stride = in(reg) block.sums_stride,
                    places = inout(reg) block.places => _,
                    constants = in(reg) &constants,
                    s0 = out($class) _, s1 = out($class) _, s2 = out($class) _, s3 = out($class) _,
                    s4 = out($class) _, s5 = out($class) _, s6 = out($class) _, s7 = out($class) _,
                    a = out($class) _, b = out($class) _, c = out($class) _, t = out($class) _,
                    inverse = out($class) _, prime = out($class) _, shift = out($class) _,
                    options(nostack),
                );
            }
        }
    };
}

method!(with_avx2, "avx2", ymm_reg, 8);
method!(with_avx512, "avx512f", zmm_reg, 16);
