//! Compiling ops for a GPU, many at once, and running them in the emulator.

use super::ops::{Op, list};
use crate::support::*;
use std::path::Path;
use std::time::Duration;
use ukembed_emulate::{Buffer, Invocation, Kernel};
use ukembed_iree::Toolchain;

const DISPATCH: &str = "iree_tensor_ext.dispatch";
/// The pass that works out how many workgroups each function needs.
const COUNTING_PASS: &str = "iree-codegen-propagate-dispatch-config";
/// Far more than any of these ops takes.
const STEP_LIMIT: u64 = 10_000_000;

/// An op as a function of an executable.
pub struct Function {
    pub name: String,
    pub op: Op,
    /// The op's `compilation_info`. If it is empty, IREE chooses.
    pub attributes: String,
}

/// The `#hal.executable.target` of a processor.
pub fn target(processor: &str) -> String {
    let tools = Toolchain::find(Duration::from_secs(120)).unwrap().unwrap();
    tools.describe(processor).unwrap()
}

pub struct Compiled {
    assembly: String,
    /// The executable, with the count of workgroups in each export.
    ir: String,
}

pub struct Emulated {
    kernel: Kernel,
    /// The bytes of the last operand, afterwards.
    pub result: Vec<u8>,
    pub multiplications: u64,
}

impl Emulated {
    /// Whether any of the kernel's instructions has this in its text.
    pub fn has(&self, part: &str) -> bool {
        self.kernel.instructions().iter().any(|text| text.contains(part))
    }
}

impl Compiled {
    /// The functions must agree on the size of a subgroup.
    pub fn new(processor: &str, target: &str, functions: &[&Function]) -> Self {
        let p = Project::new(&[("ops.mlir", executable(target, functions))]);
        p.command(iree_dir().join("iree-compile"))
            .args(["ops.mlir", "-o", "ops.hsaco", "--compile-mode=hal-executable"])
            .args(["--iree-hal-target-device=hip", "--iree-rocm-container-type=hsaco"])
            .arg(format!("--iree-rocm-target={processor}"))
            .args(["--mlir-disable-threading", "--mlir-print-op-on-diagnostic=false"])
            .args(["--iree-hal-dump-executable-intermediates-to=.", "--mlir-print-ir-tree-dir=."])
            .arg(format!("--mlir-print-ir-after={COUNTING_PASS}"))
            .run()
            .passes();
        let read = |ending: &str| read_below(&p.path(""), ending).expect(ending);
        Self { assembly: read(".rocmasm"), ir: read(&format!("{COUNTING_PASS}.mlir")) }
    }

    /// Runs every workgroup. The error is a fault, or what the emulator lacks.
    pub fn emulate(&self, function: &Function) -> Result<Emulated, String> {
        let kernel = Kernel::read(&self.assembly, &function.name)
            .map_err(|unmodelled| format!("{unmodelled:?}"))?;
        let (grid, mut inputs) = (self.grid(&function.name), function.op.inputs());
        let outcome = kernel.run(&Invocation {
            grid,
            workgroups: &every_workgroup(grid),
            buffers: &inputs.iter().map(|bytes| bytes as &dyn Buffer).collect::<Vec<_>>(),
            constants: &[],
            limits: ukembed_emulate::Limits { steps: STEP_LIMIT, multiplications: u64::MAX },
            should_stop: &|| false,
        });
        if let Some(fault) = outcome.faults.first() {
            return Err(format!("`{}`: {fault:?}", kernel.instructions()[fault.at.place.0]));
        }
        if let Some(stop) = outcome.stop {
            return Err(format!("{stop:?}"));
        }
        let mut result = inputs.pop().unwrap();
        for written in outcome.workgroups.iter().flat_map(|workgroup| &workgroup.written) {
            if written.buffer != inputs.len() {
                return Err(format!("it writes to operand {}", written.buffer));
            }
            result[written.offset as usize..][..written.bytes.len()]
                .copy_from_slice(&written.bytes);
        }
        Ok(Emulated { kernel, result, multiplications: outcome.counts.multiplications })
    }

    /// Reads an export's `hal.return %c4, %c1, %c1`. MLIR names a constant after its value.
    fn grid(&self, function: &str) -> [u32; 3] {
        let (_, export) = self.ir.split_once(&format!("export public @{function} ")).unwrap();
        let (_, returned) = export.split_once("hal.return ").unwrap();
        let mut counts = returned.split("%c").skip(1).map(|rest| rest.split([',', ' ', '_']));
        [(); 3].map(|()| counts.next().unwrap().next().unwrap().parse().unwrap())
    }
}

fn every_workgroup([width, height, depth]: [u32; 3]) -> Vec<[u32; 3]> {
    let id = |index| [index % width, index / width % height, index / width / height];
    (0..width * height * depth).map(id).collect()
}

fn read_below(path: &Path, ending: &str) -> Option<String> {
    if path.to_string_lossy().ends_with(ending) {
        return std::fs::read_to_string(path).ok();
    }
    path.read_dir().ok()?.find_map(|entry| read_below(&entry.unwrap().path(), ending))
}

fn executable(target: &str, functions: &[&Function]) -> String {
    let (mut exports, mut bodies) = (String::new(), String::new());
    for (ordinal, function) in functions.iter().enumerate() {
        exports += &format!(
            "hal.executable.export public @{name} ordinal({ordinal}) layout({layout})
                count(%device: !hal.device) -> (index, index, index) {{
              %x, %y, %z = {DISPATCH}.workgroup_count_from_slice()
              hal.return %x, %y, %z : index, index, index
            }}\n",
            name = function.name,
            layout = bindings(&function.op),
        );
        bodies += &definition(function);
    }
    format!(
        "hal.executable public @ops {{
          hal.executable.variant public @rocm target({target}) {{
            {exports} builtin.module {{ {bodies} }}
          }}
        }}"
    )
}

fn bindings(op: &Op) -> String {
    let inputs = "#hal.pipeline.binding<storage_buffer, ReadOnly>, ".repeat(op.operands.len() - 1);
    format!("#hal.pipeline.layout<bindings = [{inputs}#hal.pipeline.binding<storage_buffer>]>")
}

/// Loads each operand whole, and stores the result over the last.
fn definition(Function { name, op, attributes }: &Function) -> String {
    let (layout, mut loads, mut store) = (bindings(op), String::new(), String::new());
    for (index, operand) in op.operands.iter().enumerate() {
        let is_result = index + 1 == op.operands.len();
        let (access, flags) =
            if is_result { ("readwrite", "") } else { ("readonly", "flags(ReadOnly)") };
        let buffer = format!("!{DISPATCH}.tensor<{access}:{operand}>");
        let [zeros, ones] = [0, 1].map(|number| list(vec![number; operand.dims.len()]));
        let whole = format!("offsets = [{zeros}], sizes = {:?}, strides = [{ones}]", operand.dims);
        loads += &format!(
            "%buffer{index} = hal.interface.binding.subspan layout({layout}) binding({index})
                alignment(64) offset(%c0) {flags} : {buffer}
            %operand{index} = {DISPATCH}.tensor.load %buffer{index}, {whole} : {buffer} -> {operand}\n"
        );
        if is_result {
            store = format!(
                "{DISPATCH}.tensor.store %result, %buffer{index}, {whole} : {operand} -> {buffer}"
            );
        }
    }
    format!(
        "func.func @{name}() {{\n%c0 = arith.constant 0 : index\n{loads}{}\n{store}\nreturn\n}}\n",
        op.text(attributes)
    )
}
