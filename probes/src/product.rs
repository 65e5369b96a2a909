//! A matmul as loops over flat operands, whatever their layout.

/// The positions of the two inputs. Their scales, if they have any, follow in the same order, and
/// the accumulator is last.
pub const INPUTS: [usize; 2] = [0, 1];
pub const MOST_OPERANDS: usize = 5;

/// One loop.
#[derive(Clone, Debug)]
pub struct Axis {
    pub size: u64,
    /// How much of it one workgroup gets.
    pub tile: u64,
    /// How far one step moves in each operand, in elements.
    pub strides: Vec<u64>,
}

impl Axis {
    /// Axes of these sizes, each in one tile. Each operand is a row-major array, and `operands`
    /// has the axis along each of its dimensions.
    pub(crate) fn row_major(sizes: &[i64], operands: &[Vec<usize>]) -> Vec<Self> {
        let whole = |size: u64| Self { size, tile: size, strides: vec![0; operands.len()] };
        let mut axes = Vec::from_iter(sizes.iter().map(|size| whole(size.unsigned_abs())));
        for (operand, dimensions) in operands.iter().enumerate() {
            let mut stride = 1;
            for axis in dimensions.iter().rev() {
                axes[*axis].strides[operand] += stride;
                stride *= axes[*axis].size;
            }
        }
        axes
    }
}

/// At each point of its axes, it adds the product of the other operands to the accumulator.
#[derive(Clone, Debug)]
pub struct Product<T> {
    pub axes: Vec<Axis>,
    /// Of each operand's elements.
    pub types: Vec<T>,
    /// What the program fills the accumulator with. With `None` it is an input.
    pub start: Option<f64>,
    /// With one, the accumulator is filled, and its buffer gets what the epilogue makes of it.
    pub epilogue: Option<Epilogue<T>>,
}

/// What is done to each sum before it is stored.
#[derive(Clone, Debug)]
pub enum Epilogue<T> {
    /// A float is rounded to the nearest of this format. An integer keeps its low bits.
    Truncation(T),
    /// An element of one more buffer is added. Each axis moves so far in that buffer.
    Bias(Vec<u64>),
}

impl<T> Product<T> {
    pub fn accumulator(&self) -> usize {
        self.types.len() - 1
    }

    pub fn is_scaled(&self) -> bool {
        self.types.len() == MOST_OPERANDS
    }

    pub fn is_reduction(&self, axis: &Axis) -> bool {
        axis.strides[self.accumulator()] == 0
    }

    pub fn reductions(&self) -> impl Iterator<Item = &Axis> {
        self.axes.iter().filter(|axis| self.is_reduction(axis))
    }

    pub fn parallel_axes(&self) -> impl Iterator<Item = &Axis> {
        self.axes.iter().filter(|axis| !self.is_reduction(axis))
    }

    /// The operands, and after them the bias if there is one.
    pub fn buffer_count(&self) -> usize {
        self.types.len() + usize::from(self.bias_strides().is_some())
    }

    pub fn bias_strides(&self) -> Option<&[u64]> {
        match &self.epilogue {
            Some(Epilogue::Bias(strides)) => Some(strides),
            _ => None,
        }
    }

    pub fn type_of(&self, buffer: usize) -> &T {
        match &self.epilogue {
            Some(Epilogue::Truncation(narrow)) if buffer == self.accumulator() => narrow,
            _ => &self.types[buffer.min(self.accumulator())],
        }
    }

    /// The same product, with each type in another form.
    pub fn with_types<U, E>(&self, convert: impl Fn(&T) -> Result<U, E>) -> Result<Product<U>, E> {
        let epilogue = match &self.epilogue {
            Some(Epilogue::Truncation(narrow)) => Some(Epilogue::Truncation(convert(narrow)?)),
            Some(Epilogue::Bias(strides)) => Some(Epilogue::Bias(strides.clone())),
            None => None,
        };
        let types = self.types.iter().map(convert).collect::<Result<_, _>>()?;
        Ok(Product { axes: self.axes.clone(), types, start: self.start, epilogue })
    }

    pub fn elements(&self, buffer: usize) -> u64 {
        let mut last = 0;
        for (index, axis) in self.axes.iter().enumerate() {
            let stride = match self.bias_strides() {
                Some(strides) if buffer > self.accumulator() => strides[index],
                _ => axis.strides[buffer],
            };
            last += (axis.size - 1) * stride;
        }
        last + 1
    }

    /// Where an element of the accumulator is along one of its axes.
    pub fn index_along(&self, axis: &Axis, position: u64) -> u64 {
        position / axis.strides[self.accumulator()] % axis.size
    }

    pub fn tiles(&self) -> u64 {
        self.parallel_axes().map(|axis| axis.size.div_ceil(axis.tile)).product()
    }

    /// How many products a whole tile takes.
    pub fn products_in_tile(&self) -> u64 {
        self.axes.iter().fold(1, |products, axis| products.saturating_mul(axis.tile))
    }
}
