//! Exact inputs, and the plain product.

use ukembed_emulate::Format::{self, *};
use ukembed_emulate::{Buffer, Place, Written};
use ukembed_probes::product::{Axis, Epilogue, Product};
use ukembed_run::inputs::{Operands, Precision};
use ukembed_run::parts::{Output, Writes, check_input};
use ukembed_run::reference::product::wanted;
use ukembed_run::region::Region;
use ukembed_run::tensor::Tensor;
use ukembed_run::verdict::{DifferenceKind, Verdict};

const SIDE: u64 = 16;
const TYPES: [(Format, Format); 12] = [
    (F4E2M1, F32),
    (F8E4M3, F32),
    (F8E5M2, F32),
    (F8E4M3Fnuz, F32),
    (F8E5M2Fnuz, F32),
    (F16, F32),
    (F16, F16),
    (Bf16, F32),
    (Bf16, Bf16),
    (F32, F32),
    (F64, F64),
    (Int(8), Int(32)),
];

/// C += A * B^T, of one tile.
fn matmul(input: Format, accumulator: Format, depth: u64) -> Product<Format> {
    let axis = |size, strides: [u64; 3]| Axis { size, tile: size, strides: strides.into() };
    Product {
        axes: vec![axis(SIDE, [depth, 0, SIDE]), axis(SIDE, [0, depth, 1]), axis(depth, [1, 1, 0])],
        types: vec![input, input, accumulator],
        start: None,
        epilogue: None,
    }
}

/// An operand as a kernel finds it in memory.
fn read(operands: &Operands<'_>, index: usize) -> Vec<f64> {
    let (buffer, format) = (&operands.buffers()[index], *operands.product.type_of(index));
    let mut bytes = vec![0; buffer.size() as usize];
    bytes.chunks_mut(64).zip((0..).step_by(64)).for_each(|(page, at)| buffer.fill(at, page));
    let bit = |at: u32| u64::from(bytes[at as usize / 8] >> (at % 8) & 1);
    let bits = |at: u32| (0..format.bits()).map(|i| bit(at * format.bits() + i) << i).sum();
    (0..operands.product.elements(index) as u32).map(|at| format.decode(bits(at))).collect()
}

fn rounded(format: Format) -> impl Fn(f64) -> f64 {
    move |number| format.decode(format.encode(number))
}

/// A kernel that passes its inputs and each partial sum through functions, in a seeded order.
fn run(
    operands: &Operands<'_>,
    input: [&dyn Fn(f64) -> f64; 2],
    sum: &dyn Fn(f64) -> f64,
) -> Written {
    let ([a, b, c], format) = ([0, 1, 2].map(|i| read(operands, i)), operands.product.types[2]);
    let (side, depth) = (SIDE as usize, a.len() / SIDE as usize);
    let mut order = Vec::from_iter(0..depth);
    fastrand::Rng::with_seed(1).shuffle(&mut order);
    let mut bytes = Vec::new();
    for (at, start) in c.iter().enumerate() {
        let term = |k| input[0](a[at / side * depth + k]) * input[1](b[at % side * depth + k]);
        let total = order.iter().fold(0.0, |total, k| sum(total + term(k))) + start;
        bytes.extend(&format.encode(total).to_le_bytes()[..format.bits() as usize / 8]);
    }
    Written { buffer: 2, offset: 0, bytes, place: Place(0) }
}

fn kinds(operands: &Operands<'_>, written: &[Written]) -> Vec<DifferenceKind> {
    let product = operands.product;
    let tensor = Tensor { sizes: vec![product.elements(2)], format: *product.type_of(2) };
    let tile = Some(Region::first_tile(product));
    let output =
        Output { buffer: 2, tensor: &tensor, before: None, tile, workgroups: product.tiles() };
    let (runs, others) = written.iter().partition(|run| run.buffer == 2);
    let mut verdict = Verdict::default();
    for part in output.sampled(&[Writes { workgroup: [0; 3], runs }], &mut verdict) {
        let wanted = wanted(operands, &part.stored.region, &|| false).unwrap();
        verdict.add(part.stored.compare(&wanted).differences, None);
    }
    check_input(&[Writes { workgroup: [0; 3], runs: others }], &mut verdict);
    verdict.differences.iter().map(|difference| difference.kind).collect()
}

/// Whether such a kernel gets the precise inputs right, and the small ones.
fn verdicts(
    matmul: &Product<Format>,
    input: [&dyn Fn(f64) -> f64; 2],
    sum: &dyn Fn(f64) -> f64,
) -> [bool; 2] {
    [Precision::Full, Precision::Small].map(|inputs| {
        let operands = Operands::new(matmul, inputs).unwrap();
        kinds(&operands, &[run(&operands, input, sum)]).is_empty()
    })
}

fn same(number: f64) -> f64 {
    number
}

#[test]
fn sums_are_exact_in_any_order() {
    for (input, accumulator) in TYPES {
        for depth in [2, 3, 16, 33, 256, 1025, 3000] {
            let matmul = matmul(input, accumulator, depth);
            let right = verdicts(&matmul, [&same, &same], &rounded(accumulator));
            assert_eq!(right, [true, true], "{input:?} {accumulator:?} {depth}");
            // No order is worse than the one that takes the terms of one sign first.
            let operands = Operands::new(&matmul, Precision::Full).unwrap();
            let [a, b, c] = [0, 1, 2].map(|index| read(&operands, index));
            for (a, (b, c)) in a.chunks(depth as usize).zip(b.chunks(depth as usize).zip(&c)) {
                let worst = a.iter().zip(b).map(|(a, b)| (a * b).abs()).sum::<f64>() + c.abs();
                assert_eq!(rounded(accumulator)(worst), worst, "{input:?} {accumulator:?} {depth}");
            }
        }
    }
}

#[test]
fn only_precise_inputs_show_a_narrower_sum() {
    let narrower = |accumulator| match accumulator {
        F32 => vec![F16, Bf16],
        F64 => vec![F32],
        F16 => vec![Bf16],
        Int(_) => vec![Int(16)],
        _ => vec![],
    };
    for (input, accumulator) in TYPES {
        for through in narrower(accumulator) {
            let matmul = matmul(input, accumulator, 1056);
            let right = verdicts(&matmul, [&same, &same], &rounded(through));
            assert_eq!(right, [false, true], "{input:?} {accumulator:?} through {through:?}");
        }
    }
}

#[test]
fn only_precise_inputs_show_a_narrower_input() {
    let without_last_bits =
        |kept: u32| move |x: f64| f64::from_bits(x.to_bits() >> (53 - kept) << (53 - kept));
    for (input, accumulator) in TYPES {
        for depth in [16, 1056] {
            let matmul = matmul(input, accumulator, depth);
            let loss = without_last_bits(input.precision().min(accumulator.precision() - 2) - 1);
            // Small inputs have two bits, and in a long sum one.
            let expected = [false, input.precision() > 2 || depth > 16];
            assert_eq!(verdicts(&matmul, [&loss, &same], &same), expected, "{input:?} {depth}");
            assert_eq!(verdicts(&matmul, [&same, &loss], &same), expected, "{input:?} {depth}");
        }
    }
    let through_f16 = rounded(F16);
    assert_eq!(verdicts(&matmul(Bf16, F32, 16), [&through_f16, &same], &same), [false, true]);
}

#[test]
fn both_kinds_of_input_have_negative_zero() {
    let as_nan = |x: f64| if x == 0.0 && x.is_sign_negative() { f64::NAN } else { x };
    for input in [F4E2M1, F8E4M3, F8E5M2, F16, Bf16, F32] {
        assert_eq!(verdicts(&matmul(input, F32, 16), [&as_nan, &same], &same), [false, false]);
    }
}

#[test]
fn writes_may_be_split_but_not_missing_or_elsewhere() {
    let mut matmul = matmul(F16, F32, 16);
    let bytes = run(&Operands::new(&matmul, Precision::Full).unwrap(), [&same, &same], &same).bytes;
    matmul.axes[0].tile = SIDE / 2;
    let operands = Operands::new(&matmul, Precision::Full).unwrap();
    let part = |buffer, range: std::ops::Range<usize>| Written {
        buffer,
        offset: range.start as u64,
        bytes: bytes[range].into(),
        place: Place(0),
    };
    assert_eq!(kinds(&operands, &[part(2, 0..7), part(2, 7..512)]), []);
    assert_eq!(kinds(&operands, &[part(2, 512..1024)]), []);
    assert_eq!(kinds(&operands, &[part(2, 0..7), part(2, 8..512)]), [DifferenceKind::Unwritten]);
    assert_eq!(kinds(&operands, &[]), [DifferenceKind::Unwritten]);
    assert_eq!(kinds(&operands, &[part(2, 0..513)]), [DifferenceKind::Stray]);
    assert_eq!(kinds(&operands, &[part(1, 0..4), part(2, 0..512)]), [DifferenceKind::Stray]);
    assert!(wanted(&operands, &Region::first_tile(&matmul), &|| true).is_none());
}

#[test]
fn a_start_that_no_sum_could_hold_is_not_modelled() {
    for (start, is_exact) in [(0.0, true), (0.5, true), (-1000.0, true), (0.1, false), (1e9, false)]
    {
        let matmul = Product { start: Some(start), ..matmul(F16, F32, 16) };
        assert_eq!(Operands::new(&matmul, Precision::Full).is_ok(), is_exact, "{start}");
    }
}

#[test]
fn any_order_of_axes_gives_the_product_of_what_the_buffers_hold() {
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..40 {
        // Batch, M, N and two reductions, each in a random place in each operand that has it.
        let sizes = [rng.u64(1..3), rng.u64(1..6), rng.u64(1..20), rng.u64(1..30), rng.u64(1..30)];
        let mut axes = sizes.map(|size| Axis { size, tile: size, strides: vec![0; 3] });
        for (operand, used) in [&[0, 1, 3, 4][..], &[0, 2, 3, 4], &[0, 1, 2]].iter().enumerate() {
            let (mut order, mut stride) = (used.to_vec(), 1);
            rng.shuffle(&mut order);
            for axis in order {
                axes[axis].strides[operand] = stride;
                stride *= sizes[axis];
            }
        }
        // So narrow an accumulator needs zeros among the inputs.
        let matmul = Product { axes: axes.to_vec(), ..matmul(Bf16, Bf16, 1) };
        let operands = Operands::new(&matmul, Precision::Full).unwrap();
        let [a, b, mut c] = [0, 1, 2].map(|index| read(&operands, index));
        for mut point in 0..sizes.iter().product() {
            let mut at = [0; 3];
            for axis in &axes {
                (0..3).for_each(|i| at[i] += (point % axis.size * axis.strides[i]) as usize);
                point /= axis.size;
            }
            c[at[2]] = rounded(Bf16)(c[at[2]] + a[at[0]] * b[at[1]]);
        }
        let bytes = c.iter().flat_map(|sum| (Bf16.encode(*sum) as u16).to_le_bytes()).collect();
        let written = Written { buffer: 2, offset: 0, bytes, place: Place(0) };
        assert_eq!(kinds(&operands, &[written]), [], "{axes:?}");
    }
}

/// What a kernel stores that computes each element from its column and its exact sum.
fn stored(operands: &Operands<'_>, consume: impl Fn(usize, f64) -> f64) -> Written {
    let ([a, b], format) =
        ([0, 1].map(|index| read(operands, index)), *operands.product.type_of(2));
    let (depth, mut bytes) = (a.len() / SIDE as usize, Vec::new());
    for row in a.chunks(depth) {
        for (index, column) in b.chunks(depth).enumerate() {
            let product: f64 = row.iter().zip(column).map(|(a, b)| a * b).sum();
            let value = consume(index, operands.product.start.unwrap() + product);
            assert!(value.is_finite());
            bytes.extend(&format.round(value).to_le_bytes()[..format.bits() as usize / 8]);
        }
    }
    Written { buffer: 2, offset: 0, bytes, place: Place(0) }
}

#[test]
fn a_truncation_rounds_finite_sums_to_the_nearest() {
    for (input, accumulator, narrow) in [(F16, F32, F16), (Bf16, F32, Bf16), (F64, F64, F32)] {
        let epilogue = Some(Epilogue::Truncation(narrow));
        let matmul = Product { start: Some(5.0), epilogue, ..matmul(input, accumulator, 64) };
        let operands = Operands::new(&matmul, Precision::Full).unwrap();
        let nearest = stored(&operands, |_, sum| narrow.decode(narrow.round(sum)));
        assert_eq!(kinds(&operands, &[nearest]), [], "{narrow:?}");
        let dropped = 53 - narrow.precision();
        let cut = stored(&operands, |_, sum| f64::from_bits(sum.to_bits() >> dropped << dropped));
        assert_eq!(kinds(&operands, &[cut]), [DifferenceKind::Wrong], "{narrow:?}");
    }
}

#[test]
fn an_integer_truncation_wraps() {
    let epilogue = Some(Epilogue::Truncation(Int(8)));
    let matmul = Product { start: Some(5.0), epilogue, ..matmul(Int(8), Int(32), 64) };
    let operands = Operands::new(&matmul, Precision::Full).unwrap();
    let wrapped = stored(&operands, |_, sum| (sum as i32 as i8).into());
    assert_eq!(kinds(&operands, &[wrapped]), []);
    let clamped = stored(&operands, |_, sum| (sum as i8).into());
    assert_eq!(kinds(&operands, &[clamped]), [DifferenceKind::Wrong]);
}

#[test]
fn a_bias_is_added_exactly_by_column_and_is_not_to_be_written() {
    for (input, accumulator) in TYPES {
        let epilogue = Some(Epilogue::Bias(vec![0, 1, 0]));
        let matmul = Product { start: Some(5.0), epilogue, ..matmul(input, accumulator, 64) };
        let operands = Operands::new(&matmul, Precision::Full).unwrap();
        let bias = read(&operands, 3);
        let right = || stored(&operands, |column, sum| sum + bias[column]);
        assert_eq!(kinds(&operands, &[right()]), [], "{input:?} {accumulator:?}");
        let shifted = stored(&operands, |column, sum| sum + bias[column ^ 1]);
        assert_eq!(kinds(&operands, &[shifted]), [DifferenceKind::Wrong]);
        let to_bias = Written { buffer: 3, offset: 0, bytes: vec![0], place: Place(0) };
        assert_eq!(kinds(&operands, &[right(), to_bias]), [DifferenceKind::Stray]);
    }
}
