//! `Probe::axes` against IREE's own code for data-tiled matmuls.

use super::gpu::{self, Compiled, Function};
use super::ops::{self, Op, SCALE};
use super::{compare, in_parallel};
use std::time::Duration;
use ukembed_iree::spelling::VOCABULARY;
use ukembed_iree::{Parsed, TileFit, Toolchain};
use ukembed_model::{Layout, Module, Space};
use ukembed_probes::probe::{Probe, ProbeKind, ProbeOp};
use ukembed_probes::product::Axis;

/// The counts of tiles along M, N and K.
const TILES: [i64; 3] = [2, 1, 2];

/// A layout's parameters, and one tile of each of its operands.
type Tiling = (&'static str, &'static [&'static str]);

/// Each way in which intrinsics spread over lanes is here, plain and interleaved.
const TILINGS: [(&str, &[Tiling]); 4] = [
    (
        "gfx942",
        &[
            (
                "MFMA_F32_16x16x16_F16, intrinsics_m = 2, subgroups_m = 2, intrinsics_n = 3, subgroups_n = 2, intrinsics_k = 2",
                &["2x2x2x4x16x4xf16", "2x3x2x4x16x4xf16", "2x2x2x3x4x16x4xf32"],
            ),
            (
                "MFMA_I32_16x16x32_I8, intrinsics_m = 2, intrinsics_n = 2, intrinsics_k = 2, interleaving_m = [0, 2], interleaving_n = [1, 2], interleaving_k = [0, 1]",
                &["4x16x2x2x8xi8", "4x16x2x2x8xi8", "4x16x2x2x4xi32"],
            ),
            (
                "MFMA_F32_32x32x8_F16, intrinsics_m = 2, subgroups_n = 2, intrinsics_k = 2, interleaving_k = [0]",
                &["2x2x32x2x4xf16", "2x2x2x32x4xf16", "2x2x4x2x32x4xf32"],
            ),
            (
                "MFMA_F32_32x32x16_F8E4M3FNUZ, intrinsics_m = 2, intrinsics_n = 2, interleaving_m = [2], interleaving_n = [2]",
                &["2x2x32x8xf8E4M3FNUZ", "2x2x32x8xf8E4M3FNUZ", "4x2x32x2x2x4xf32"],
            ),
            (
                "MFMA_F32_16x16x4_F32, intrinsics_n = 2, intrinsics_k = 4, interleaving_k = [0, 1]",
                &["4x16x4xf32", "2x4x16x4xf32", "2x4x16x4xf32"],
            ),
            (
                "MFMA_F64_16x16x4_F64, intrinsics_m = 2, intrinsics_n = 2, intrinsics_k = 2, interleaving_n = [2], interleaving_k = [0, 1]",
                &["2x4x16x2xf64", "2x4x16x2xf64", "2x4x4x16x2xf64"],
            ),
        ],
    ),
    (
        "gfx950",
        &[
            (
                "MFMA_SCALE_F32_16x16x128_B32, intrinsics_m = 2, subgroups_m = 2, intrinsics_n = 2, intrinsics_k = 2, interleaving_m = [2], interleaving_n = [3], interleaving_k = [2, 3]",
                &[
                    "2x2x2x4x16x32xf4E2M1FN",
                    "2x2x4x16x32xf4E2M1FN",
                    "2x4x16x2x2",
                    "4x16x2x2",
                    "2x2x2x4x16x4xf32",
                ],
            ),
            (
                "MFMA_SCALE_F32_32x32x64_B32, intrinsics_m = 2, subgroups_n = 2, intrinsics_k = 4, interleaving_k = [3]",
                &[
                    "2x4x2x32x32xf4E2M1FN",
                    "2x4x2x32x32xf4E2M1FN",
                    "2x4x2x32",
                    "2x2x32x4",
                    "2x2x4x2x32x4xf32",
                ],
            ),
            (
                "MFMA_SCALE_F32_16x16x128_B32, intrinsics_m = 2, subgroups_n = 2, unswizzled_operands = [0, 1]",
                &["2x16x4x32xf4E2M1FN", "2x16x4x32xf4E2M1FN", "2x4x16", "2x4x16", "2x2x4x16x4xf32"],
            ),
        ],
    ),
    (
        "gfx1100",
        &[
            (
                "WMMAR3_F32_16x16x16_F16, intrinsics_m = 2, subgroups_n = 2, intrinsics_k = 2",
                &["2x2x1x16x16xf16", "2x2x1x16x16xf16", "2x2x8x2x16xf32"],
            ),
            (
                "WMMAR3_I32_16x16x16_I8, intrinsics_m = 2, intrinsics_k = 2, interleaving_m = [2], interleaving_k = [1]",
                &["2x2x1x16x16xi8", "1x16x2x16xi8", "8x2x16x2xi32"],
            ),
        ],
    ),
    (
        "gfx1201",
        &[
            (
                "WMMAR4_F32_16x16x16_BF16, subgroups_m = 2, intrinsics_n = 2, intrinsics_k = 2",
                &["2x2x2x16x8xbf16", "2x2x2x16x8xbf16", "2x2x2x16x8xf32"],
            ),
            (
                "WMMAR4_I32_16x16x16_I8, intrinsics_n = 2, intrinsics_k = 2, interleaving_n = [2], interleaving_k = [0]",
                &["2x16x2x8xi8", "2x2x2x16x8xi8", "2x16x2x8xi32"],
            ),
        ],
    ),
];

/// For these IREE has no right code to compare with. With a different odd count for each thing,
/// though, the shapes of the tiles that it accepts tell their order.
const KNOWN_BY_SHAPE: [Tiling; 3] = [
    // It leaves the sum over subgroups along K to a ukernel.
    (
        "MFMA_F32_16x16x16_F16, subgroups_m = 3, subgroups_n = 5, subgroups_k = 7, intrinsics_m = 11, intrinsics_n = 13, intrinsics_k = 17",
        &["3x7x11x17x4x16x4xf16", "5x7x13x17x4x16x4xf16", "3x5x11x13x4x16x4xf32"],
    ),
    // Its code takes an operand's intrinsics in the wrong order where only the outer are interleaved.
    (
        "MFMA_F32_32x32x8_F16, intrinsics_m = 3, intrinsics_n = 5, intrinsics_k = 7, interleaving_m = [0, 2], interleaving_n = [1]",
        &["7x2x32x3x4xf16", "7x2x32x5x4xf16", "5x4x2x32x3x4xf32"],
    ),
    // Its code misplaces the lanes of an unswizzled operand that has several intrinsics along K.
    (
        "MFMA_SCALE_F32_16x16x128_B32, subgroups_m = 3, intrinsics_m = 5, subgroups_k = 7, intrinsics_k = 11, unswizzled_operands = [0, 1, 2]",
        &[
            "3x5x16x7x11x4x32xf4E2M1FN",
            "16x7x11x4x32xf4E2M1FN",
            "3x5x16x7x11x4",
            "7x11x4x16",
            "3x5x4x16x4xf32",
        ],
    ),
];

#[test]
fn axes_say_what_irees_own_code_computes() {
    let failures = in_parallel(&TILINGS, |(processor, tilings)| failures_on(processor, tilings));
    assert!(failures.concat().is_empty(), "{}", failures.concat().join("\n"));
}

#[test]
fn axes_take_the_tiles_that_iree_takes_and_no_others() {
    for (parameters, tiles) in KNOWN_BY_SHAPE {
        let matmul = DataTiled::new(parameters, tiles);
        let question = ukembed_probes::layout_question(&matmul.kernel).unwrap();
        let fit = tools().ask(&[&question]).unwrap()[0].tile_fit();
        assert!(matches!(fit, TileFit::Fits), "{parameters}: {fit:?}");
        let probe = matmul.probe();
        probe.axes().expect(parameters);

        for extent in 0..probe.sizes.len() {
            let mut larger = probe.clone();
            larger.sizes[extent] *= 2;
            assert!(larger.axes().unwrap_err().contains("not its tiles"), "{:?}", larger.sizes);
        }
        let is_odd_count =
            |extent: &usize| probe.sizes[*extent] % 2 == 1 && probe.sizes[*extent] > 1;
        for extent in (0..probe.sizes.len()).filter(is_odd_count) {
            let mut swapped = probe.clone();
            swapped.sizes.swap(extent, extent + 1);
            assert!(swapped.axes().unwrap_err().contains("not its tiles"), "{:?}", swapped.sizes);
        }
    }
}

#[test]
fn an_intrinsic_of_another_family_is_named() {
    let tiles = ["2x16x16xf16", "2x16x16xf16", "2x16x8xf32"];
    let error = DataTiled::new("WMMA_F32_16x16x32_F16", &tiles).probe().axes().unwrap_err();
    assert_eq!(error, "the data-tiled layout of WMMA_F32_16x16x32_F16");
}

fn tools() -> Toolchain {
    Toolchain::find(Duration::from_secs(120)).unwrap().unwrap()
}

fn failures_on(processor: &str, tilings: &[Tiling]) -> Vec<String> {
    let (mut functions, mut all_axes) = (Vec::new(), Vec::new());
    for (index, (parameters, tiles)) in tilings.iter().enumerate() {
        let matmul = DataTiled::new(parameters, tiles);
        let axes = matmul.probe().axes().expect(parameters);
        let is_summed = |axis: &&Axis| axis.strides.last() == Some(&0);
        let k = axes.iter().filter(is_summed).map(|axis| axis.size as i64).product();
        let op = ops::data_tiled_matmul(&matmul.layout().text, &matmul.types, k);
        functions.push(Function { name: format!("tiled{index}"), op, attributes: String::new() });
        all_axes.push(axes);
    }
    let compiled =
        Compiled::new(processor, &gpu::target(processor), &functions.iter().collect::<Vec<_>>());
    let mut failures = Vec::new();
    for ((function, axes), (parameters, _)) in functions.iter().zip(&all_axes).zip(tilings) {
        let (op, emulated) = (&function.op, compiled.emulate(function));
        if let Err(why) = emulated.and_then(|run| compare(op, &run.result, &reference(op, axes))) {
            failures.push(format!("{parameters}: {why}"));
        }
    }
    failures
}

/// The bytes of the result, as the axes define it.
fn reference(op: &Op, axes: &[Axis]) -> Vec<u8> {
    let operands = op.operands.iter().zip(op.inputs());
    let mut inputs: Vec<_> = operands.map(|(tensor, bytes)| tensor.decode(&bytes)).collect();
    let mut sums = inputs.pop().unwrap();
    add_products(axes, &inputs, &mut sums, &mut vec![0; op.operands.len()]);
    op.result().encode(&sums)
}

/// Visits every point of the axes, from these positions in the inputs and the sums.
fn add_products(axes: &[Axis], inputs: &[Vec<f64>], sums: &mut [f64], positions: &mut [usize]) {
    let Some((axis, inner)) = axes.split_first() else {
        let factors = inputs.iter().zip(&*positions).map(|(input, position)| input[*position]);
        sums[positions[inputs.len()]] += factors.product::<f64>();
        return;
    };
    for _ in 0..axis.size {
        add_products(inner, inputs, sums, positions);
        for (position, stride) in positions.iter_mut().zip(&axis.strides) {
            *position += *stride as usize;
        }
    }
    for (position, stride) in positions.iter_mut().zip(&axis.strides) {
        *position -= (stride * axis.size) as usize;
    }
}

/// A data-tiled matmul of [`TILES`] tiles.
struct DataTiled {
    /// The dimensions and the element of each operand.
    types: Vec<(Vec<i64>, String)>,
    /// A kernel that states its layout, as ukembed reads one.
    kernel: ukembed_model::Function,
}

impl DataTiled {
    fn new(parameters: &str, tiles: &[&str]) -> Self {
        let [m, n, k] = TILES;
        let counts: &[&[i64]] = match tiles.len() {
            5 => &[&[m, k, 1], &[n, k, 1], &[m, k], &[n, k], &[m, n]],
            _ => &[&[m, k], &[n, k], &[m, n]],
        };
        let types = counts.iter().zip(tiles).map(|(counts, tile)| operand_type(counts, tile));
        let types: Vec<_> = types.collect();
        let kernel = kernel_with(&attribute(parameters, &types), &types);
        Self { types, kernel }
    }

    fn layout(&self) -> &Layout {
        self.kernel.info.as_ref().unwrap().layout.as_ref().unwrap()
    }

    /// Each dimension of each operand is an extent of its own.
    fn probe(&self) -> Probe {
        let (mut space, mut sizes) = (Space::default(), Vec::new());
        for (operand, (dims, _)) in self.types.iter().enumerate() {
            space.operands.insert(operand, (sizes.len()..).take(dims.len()).collect());
            sizes.extend(dims);
        }
        Probe {
            kind: ProbeKind::Smallest,
            op: ProbeOp::DataTiled(self.layout().clone().into()),
            space,
            tile: sizes.clone(),
            sizes,
            dynamic: Vec::new(),
            start: None,
        }
    }
}

/// A tile with no element type is one of scales.
fn operand_type(counts: &[i64], tile: &str) -> (Vec<i64>, String) {
    let mut dims = counts.to_vec();
    dims.extend(tile.split('x').map_while(|size| size.parse::<i64>().ok()));
    let element = tile.split('x').find(|word| word.parse::<i64>().is_err());
    (dims, element.unwrap_or(SCALE).into())
}

/// Spells out what [`TILINGS`] has in short.
fn attribute(parameters: &str, types: &[(Vec<i64>, String)]) -> String {
    let parameters = parameters.replace("interleaving_", "operands_interleaving_intrinsics_");
    match types {
        [(_, lhs), (_, rhs), _, _, (_, sum)] => format!(
            "#iree_gpu.data_tiled_scaled_mma_layout<intrinsic = {parameters},
                lhs_elem_type = {lhs}, rhs_elem_type = {rhs}, acc_elem_type = {sum}>"
        ),
        _ => format!("#iree_gpu.data_tiled_mma_layout<intrinsic = {parameters}>"),
    }
}

fn kernel_with(layout: &str, types: &[(Vec<i64>, String)]) -> ukembed_model::Function {
    let parameters = types.iter().enumerate().map(|(index, (dims, element))| {
        let dims: String = dims.iter().map(|dim| format!("{dim}x")).collect();
        format!("%operand{index}: tensor<{dims}{element}>")
    });
    let text = format!(
        "util.func private @kernel({})
            attributes {{ukernel_info = #rocm.ukernel_info<match = {{}}, mma = {layout}>}} {{ util.return }}",
        ops::list(parameters)
    );
    match tools().parse(text.as_bytes()).unwrap() {
        Parsed::Valid(generic) => {
            Module::read(&generic, &text, &VOCABULARY).unwrap().functions.remove(0)
        }
        Parsed::Invalid(output) => panic!("{}", output.stderr),
    }
}
