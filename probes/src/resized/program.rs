//! A program that holds nothing but one op of another, or the DAG of the matcher that took it.

use super::sizes::LARGEST_SIZE;
use crate::mlir::{Dim, Function, Tensor, size_name};
use ukembed_host::join;
use ukembed_iree::configure::Replica;
use ukembed_model::{AffineMap, Dag, DispatchOp, Element, Extent, Pattern, Size, Space};

/// For a loop that the program leaves dynamic, and that nothing tiles.
const SOME_SIZE: i64 = 259;

pub struct Resizable<'a> {
    pub(super) pattern: &'a Pattern,
    op: &'a DispatchOp,
    replica: &'a Replica,
    /// For each loop, the sizes that the pattern admits.
    pub(super) extents: Vec<Extent>,
    /// For each loop, its size while another is varied: one tile, or what the program has.
    pub(super) base: Vec<i64>,
    elements: Vec<Element>,
}

impl<'a> Resizable<'a> {
    /// `None` for an op that has no indexing maps, or an operand that is no tensor.
    pub fn of(pattern: &'a Pattern, op: &'a DispatchOp, replica: &'a Replica) -> Option<Self> {
        let space = Space::of(pattern);
        let mut extents = vec![Extent::default(); op.maps.first()?.loops];
        for (operand, map) in op.maps.iter().enumerate() {
            let tested = space.operands.get(&operand).into_iter().flatten();
            for (index, extent) in map.results.iter().zip(tested) {
                if let Some(index) = *index {
                    extents[index] = extents[index].meet(&space.extents[*extent]);
                }
            }
        }
        let mut base = Vec::new();
        for (index, extent) in extents.iter().enumerate() {
            let tile = pattern.config().and_then(|config| config.tile_of(index));
            // IREE folds away a loop of size 1.
            let wish = tile.map(|tile| tile.max(2)).or(op.static_size(index)).unwrap_or(SOME_SIZE);
            base.push(extent.at_least(wish).or(extent.largest())?);
        }
        let operands = op.operands.iter().map(|it| it.kind.is_tensor().then(|| it.kind.element()));
        Some(Self {
            pattern,
            op,
            replica,
            extents,
            base,
            elements: operands.collect::<Option<_>>()?,
        })
    }

    /// Whether the pattern admits other sizes than the op has, as far as its operands' types say.
    pub fn admits_others(pattern: &Pattern, op: &DispatchOp) -> bool {
        let space = Space::of(pattern);
        let is_fixed = |(operand, sizes): (usize, &[Size])| {
            let extents = space.operands.get(&operand).map_or(&[][..], Vec::as_slice);
            extents.len() == sizes.len()
                && extents.iter().all(|it| space.extents[*it].fixed().is_some())
        };
        !op.operands.iter().map(|it| &it.sizes[..]).enumerate().all(is_fixed)
    }

    /// Whether the program fills what the op starts from, where the pattern admits any start.
    pub fn hides_start(&self) -> bool {
        self.op.fill.is_some() && self.pattern.fill().is_none()
    }

    /// The loops whose sizes the pattern leaves free.
    pub fn free_loops(&self) -> impl Iterator<Item = usize> {
        (0..self.extents.len()).filter(|index| self.extents[*index].fixed().is_none())
    }

    /// With no size changed.
    pub fn plain_program(&self) -> Option<String> {
        self.program(self.operands(&self.base)?, Function::default())
    }

    pub fn static_program(&self, index: usize, size: i64) -> Option<String> {
        self.program(self.operands_with(index, size)?, Function::default())
    }

    /// One that takes the size of a loop at run time. `None` if an operand's size only follows from it.
    pub fn dynamic_program(&self, index: usize) -> Option<String> {
        let mut operands = self.operands(&self.base)?;
        for (operand, loops) in operands.iter_mut().zip(AffineMap::loops_of(&self.op.maps)?) {
            for (size, of) in operand.sizes.iter_mut().zip(loops) {
                *size = Dim { dynamic: (of == index).then_some(index), ..*size };
            }
        }
        let extent = &self.extents[index];
        // With no upper bound, IREE's count of an operand's bytes wraps, and it takes it for small.
        let most = extent.largest().unwrap_or(LARGEST_SIZE).min(LARGEST_SIZE);
        let most = most - most % extent.multiple;
        let function = Function {
            parameters: vec!["%given: index".into()],
            body: format!(
                "{} = util.assume.int %given<umin = {}, umax = {most}, udiv = {}> : index\n",
                size_name(&index),
                extent.smallest()?,
                extent.multiple
            ),
            results: Vec::new(),
        };
        self.program(operands, function)
    }

    pub(super) fn operands_with(&self, index: usize, size: i64) -> Option<Vec<Tensor>> {
        let mut loops = self.base.clone();
        loops[index] = size;
        self.operands(&loops)
    }

    pub(super) fn operands(&self, loops: &[i64]) -> Option<Vec<Tensor>> {
        let operands = self.op.maps.iter().zip(&self.elements);
        operands
            .map(|(map, element)| Some(Tensor::fixed(&map.operand_sizes(loops)?, element)))
            .collect()
    }

    fn program(&self, operands: Vec<Tensor>, mut function: Function) -> Option<String> {
        if let Some(dag) = self.pattern.dag() {
            return of_dag(dag, &operands, function);
        }
        let Replica { operand_types, constants, text, result_types, .. } = self.replica;
        for (position, (operand, open)) in operands.iter().zip(operand_types).enumerate() {
            let name = format!("%input{position}");
            match self.pattern.fill().filter(|_| position + 1 == operands.len()) {
                Some((_, fill)) => function.body += &filled(&name, operand, &fill.text),
                None => function.take(&name, operand),
            }
            function.body +=
                &format!("%operand{position} = tensor.cast {name} : {operand} to {open}\n");
        }
        for (position, constant) in constants.iter().enumerate() {
            function.body += &format!("%constant{position} = arith.constant {}\n", constant.value);
        }
        function.body += &format!("{text}\n");
        let starts = &operands[operands.len().checked_sub(result_types.len())?..];
        for (position, (open, sized)) in result_types.iter().zip(starts).enumerate() {
            let name = format!("%output{position}");
            function.body +=
                &format!("{name} = tensor.cast %result#{position} : {open} to {sized}\n");
            function.results.push((name, sized.to_string()));
        }
        Some(function.text("resized"))
    }
}

/// The kernel of a matcher may stand for all the ops of its DAG, so the program has them all. `operands` are
/// the root's. `None` if the DAG starts from a tensor whose sizes those do not give.
fn of_dag(dag: &Dag, operands: &[Tensor], mut function: Function) -> Option<String> {
    let of_root = Vec::from_iter(dag.operands.iter().zip(operands));
    let mut region = String::new();
    for (position, (name, stated)) in dag.inputs.iter().enumerate() {
        let same_value = of_root.iter().find(|((operand, _), _)| operand == name);
        let mut same_type = of_root.iter().filter(|((_, kind), _)| kind == stated);
        let (_, tensor) = same_value
            .or_else(|| same_type.next().filter(|first| same_type.all(|it| it.1 == first.1)))?;
        function.take(&format!("%input{position}"), tensor);
        region += &format!("{name} = tensor.cast %input{position} : {tensor} to {stated}\n");
    }
    region += &dag.ops;
    let starts = &operands[operands.len().checked_sub(dag.results.len())?..];
    for (position, ((result, stated), sized)) in dag.results.iter().zip(starts).enumerate() {
        region += &format!("%sized{position} = tensor.cast {result} : {stated} to {sized}\n");
        function.results.push((format!("%output#{position}"), sized.to_string()));
    }
    let with_sizes = |it: &Tensor| match it.dynamic_sizes().as_str() {
        "" => it.to_string(),
        sizes => format!("{it}{{{sizes}}}"),
    };
    // Left to itself, IREE may put the ops into several dispatches.
    function.body += &format!(
        "%output:{} = flow.dispatch.region -> ({}) {{\n{region}flow.return {} : {}\n}}\n",
        starts.len(),
        join(starts.iter().map(with_sizes)),
        join((0..starts.len()).map(|position| format!("%sized{position}"))),
        join(starts),
    );
    Some(function.text("resized"))
}

fn filled(name: &str, tensor: &Tensor, constant: &str) -> String {
    format!(
        "%start = arith.constant {constant}
%room = {}
{name} = linalg.fill ins(%start : {}) outs(%room : {tensor}) -> {tensor}\n",
        tensor.empty(),
        tensor.element
    )
}
