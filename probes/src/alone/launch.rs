//! What a dispatch is run with, and what is known of what it computes.

use super::arithmetic::Arithmetic;
use super::binding::{Binding, bindings};
use super::constants::Constants;
use super::contraction::PlainContraction;
use super::function::TensorFunction;
use super::values::Definitions;
use ukembed_iree::configure::Dispatch;
use ukembed_iree::spelling::{STORE_OP, WORKLOAD_OP};
use ukembed_model::ir::Op;
use ukembed_model::{Element, Shaped};

/// What dynamic sizes should be near, the best first. Each is a little over a multiple of a tile.
const SIZE_WISHES: [i64; 4] = [259, 67, 19, 3];
/// A smaller wish is tried while a buffer of dynamic size has more elements than this.
const MOST_ELEMENTS: u64 = 1 << 24;

pub struct Launch {
    pub constants: Vec<u32>,
    /// In the order in which its [`Executable`](super::Executable) binds them.
    pub buffers: Vec<Buffer>,
    pub arithmetic: Arithmetic,
    /// If that is all that it does.
    pub contraction: Option<PlainContraction>,
    /// What its count of workgroups is worked out from.
    pub(super) workload: Vec<i64>,
    pub(super) function: TensorFunction,
}

pub struct Buffer {
    pub sizes: Vec<u64>,
    pub element: Element,
    pub is_written: bool,
    /// Whether the dispatch gives each of its elements a value.
    pub is_written_whole: bool,
    is_dynamic: bool,
}

impl Buffer {
    pub fn shape(&self) -> Shaped {
        let dims = self.sizes.iter().map(|size| Some(size.cast_signed())).collect();
        Shaped { dims, element: self.element.clone() }
    }

    pub fn elements(&self) -> u64 {
        self.sizes.iter().fold(1, |count, size| count.saturating_mul(*size))
    }
}

impl Launch {
    /// `dispatch` is at `executable-sources`. The error says why it cannot be run.
    pub fn of(dispatch: &Dispatch<'_, '_>) -> Result<Self, String> {
        let function = dispatch.function;
        let (bindings, definitions) = (bindings(function)?, Definitions::of(function));
        if let Some(encoded) = bindings.iter().find(|it| it.tensor.body().split().count() > 1) {
            return Err(format!("its {} has an encoding", encoded.tensor));
        }
        let open = Constants::of(function, &definitions, &bindings)?;
        let (mut constants, mut buffers) = (Vec::new(), Vec::new());
        for wish in SIZE_WISHES {
            constants = open.choose(wish).ok_or("no sizes below 2^32 meet its assumptions")?;
            let buffer = |binding| buffer(binding, function, &definitions, &constants);
            let sized: Option<_> = bindings.iter().map(buffer).collect();
            buffers = sized.ok_or("it computes the size of a buffer")?;
            if !buffers.iter().any(|it: &Buffer| it.is_dynamic && it.elements() > MOST_ELEMENTS) {
                break;
            }
        }
        Ok(Self {
            arithmetic: Arithmetic::of(function)?,
            contraction: PlainContraction::of(function, &definitions, &bindings),
            workload: workload(function, &definitions, &constants),
            function: TensorFunction::of(function, &bindings, &buffers, &constants)?,
            constants,
            buffers,
        })
    }
}

fn buffer<'a>(
    binding: &Binding<'_, 'a>,
    function: &Op<'a>,
    definitions: &Definitions<'_, 'a>,
    constants: &[u32],
) -> Option<Buffer> {
    let mut dynamic = binding.op.segments().last()?.iter();
    let mut sizes = Vec::new();
    for dim in &binding.shape.dims {
        let size = dim.or_else(|| definitions.number(*dynamic.next()?, constants))?;
        sizes.push(size.try_into().ok()?);
    }
    let fills_it = |store: &Op<'a>| {
        let stored = definitions.op(store.operands[0]);
        let is_computed = stored.is_some_and(|op| op.name.starts_with("linalg."));
        store.operands.get(1) == binding.op.results.first()
            && store.operand_types().first() == Some(&binding.tensor)
            && (binding.access == "writeonly" || is_computed && !binding.tensor.0.contains('?'))
    };
    Some(Buffer {
        sizes,
        element: binding.shape.element.clone(),
        is_written: binding.is_written(),
        is_written_whole: function.children().filter(|op| op.name == STORE_OP).any(fills_it),
        is_dynamic: binding.shape.dims.contains(&None),
    })
}

/// A value that the function does not use cannot matter, and is 1.
fn workload<'a>(
    function: &Op<'a>,
    definitions: &Definitions<'_, 'a>,
    constants: &[u32],
) -> Vec<i64> {
    let mut workload = Vec::new();
    for op in function.children().filter(|op| op.name == WORKLOAD_OP) {
        let ordinal = op.int("ordinal").unwrap_or_default().unsigned_abs() as usize;
        workload.resize(workload.len().max(ordinal + 1), 1);
        workload[ordinal] = definitions.number(op.results[0], constants).unwrap_or(1);
    }
    workload
}
