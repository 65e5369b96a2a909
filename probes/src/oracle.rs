//! What the result of a case must equal.

use crate::dispatch::TensorFunction;
use crate::product::Product;
use ukembed_model::Element;

#[derive(Debug)]
pub enum Oracle {
    /// The plain product, exactly.
    Product(Box<ProductOracle>),
    /// What IREE's CPU back end makes of the same function, within a tolerance.
    CpuBackEnd(TensorFunction),
    /// Why the case cannot be run.
    Unknown(String),
}

#[derive(Debug)]
pub struct ProductOracle {
    pub product: Product<Element>,
    /// For each of the product's buffers, its position in the launch.
    pub bindings: Vec<usize>,
    /// Whether the product alone is right too, from a kernel that is known to ignore its
    /// accumulator. Where that is an input, IREE can add it after the kernel.
    pub may_lack_start: bool,
    /// For a product whose sums cannot be exact in its types.
    pub otherwise: Option<TensorFunction>,
}

impl Oracle {
    /// What IREE's CPU back end would be given.
    pub fn function(&self) -> Option<&TensorFunction> {
        match self {
            Self::Product(oracle) => oracle.otherwise.as_ref(),
            Self::CpuBackEnd(function) => Some(function),
            Self::Unknown(_) => None,
        }
    }
}
