//! The catalog that `ukembed init` writes.

use crate::File;
use crate::hardware::{self, Input, Instruction};
use crate::matmul::{Form, MatmulTemplate};
use crate::softmax;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use ukembed_catalog::{MANIFEST, Targets};
use ukembed_diagnostics::{Error, Result, Target, join};
use ukembed_host::Reservation;
use ukembed_host::output::Outputs;

const MANIFEST_TEXT: &str = include_str!("text/ukembed.toml.in");

/// What a starter computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StarterOp {
    Matmul,
    Softmax,
}

impl StarterOp {
    pub const ALL: [Self; 2] = [Self::Matmul, Self::Softmax];

    pub fn name(self) -> &'static str {
        match self {
            Self::Matmul => "matmul",
            Self::Softmax => "softmax",
        }
    }
}

/// Each group of targets that get the same starters, with the inputs of those.
pub fn starter_targets() -> Vec<(&'static [&'static str], Vec<Input>)> {
    hardware::targets().map(|group| (group, inputs(&Instruction::all_of(group[0])))).into()
}

/// Writes it into `dir` and returns the paths. Writes nothing if it would replace anything.
/// `input` is a matmul's, which is f16 by default.
pub fn write_starter(
    dir: &Path,
    device: &str,
    op: StarterOp,
    input: Option<Input>,
) -> Result<Vec<PathBuf>> {
    let target = target(device)?;
    let mut outputs = Outputs::default();
    let mut paths = Vec::new();
    for file in files(&target, op, input)? {
        let path = dir.join(file.path);
        outputs.add(path.clone(), file.text.into());
        paths.push(path);
    }
    check_free(&paths)?;
    fs::create_dir_all(dir).map_err(Error::io("write", dir))?;

    // Every starter has a manifest, so of two runs at once only one gets further.
    let manifest = dir.join(MANIFEST);
    let reservation = Reservation::new(&manifest).map_err(|cause| match cause.kind() {
        ErrorKind::AlreadyExists => taken(&manifest),
        _ => Error::io("write", &manifest)(cause),
    })?;
    // A path such as `new/../kernels` leads somewhere only now that its folders are made.
    check_free(paths.iter().filter(|path| **path != manifest))?;
    outputs.write()?;
    reservation.keep();
    Ok(paths)
}

fn check_free<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    let existing = paths.into_iter().find(|path| path.symlink_metadata().is_ok());
    existing.map_or(Ok(()), |path| Err(taken(path)))
}

fn taken(path: &Path) -> Error {
    Error::Setup(format!("{} already exists, so nothing was written", path.display()))
}

fn files(target: &Target, op: StarterOp, input: Option<Input>) -> Result<Vec<File>> {
    let manifest = File { path: MANIFEST.into(), text: MANIFEST_TEXT.into() };
    let program = |text| File { path: format!("test/Inputs/{}.mlir", op.name()), text };
    Ok(match (op, input) {
        (StarterOp::Matmul, _) => {
            let instruction = instruction(target, input.unwrap_or(Input::F16))?;
            let name = format!("matmul_{}", instruction.input.name());
            let matmul = MatmulTemplate { instruction, name, forms: &[Form::Plain] };
            vec![
                File { path: format!("{}.mlir", matmul.name), text: matmul.kernel_file() },
                manifest,
                File {
                    path: format!("{target}/ukernel_patterns.mlir"),
                    text: matmul.pattern_file(),
                },
                program(matmul.program()),
            ]
        }
        (StarterOp::Softmax, None) => {
            let text = softmax::spec_file(instruction(target, Input::F16)?.lanes());
            vec![
                File { path: format!("{target}/softmax.mlir"), text },
                manifest,
                program(softmax::PROGRAM.into()),
            ]
        }
        (StarterOp::Softmax, Some(_)) => {
            return Err(Error::Setup(
                "`--type` is for a matmul\nThe starter of a softmax is for f32.".into(),
            ));
        }
    })
}

/// `device` is a target's ID, or a product.
fn target(device: &str) -> Result<Target> {
    let target = Targets::default().parse(device, &[]).ok();
    target.filter(|target| !Instruction::all_of(target.as_str()).is_empty()).ok_or_else(|| {
        let describe = |(group, inputs): (&[&str], Vec<Input>)| format!("\n{}: {}", join(group), names(&inputs));
        let known: String = starter_targets().into_iter().map(describe).collect();
        Error::Setup(format!(
            "there is no starter for `{device}`\n\
             These are the targets with matrix instructions that IREE compiles for and ukembed runs:{known}"
        ))
    })
}

fn instruction(target: &Target, input: Input) -> Result<Instruction> {
    let all = Instruction::all_of(target.as_str());
    all.iter().copied().find(|it| it.input == input).ok_or_else(|| {
        let wanted = input.name();
        let others = names(&inputs(&all));
        Error::Setup(format!(
            "{target} has no matrix instruction for {wanted}\nIt has them for {others}."
        ))
    })
}

fn inputs(instructions: &[Instruction]) -> Vec<Input> {
    instructions.iter().map(|instruction| instruction.input).collect()
}

fn names(inputs: &[Input]) -> String {
    join(inputs.iter().map(|input| input.name()))
}
