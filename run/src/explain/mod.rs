//! Saying where a wrong result comes from. Numbers have shown that it is wrong, so this decides no verdict.
//!
//! Its workgroup is run on symbols with a trace. `reads` says which elements the op takes for that result, and
//! `ingredients` which the kernel took. `mismatch` holds the two against each other, as `passes` does for an op that
//! reads a line several times. `blame` picks the load or store that went astray, and `names` puts elements in the op's terms.

mod blame;
mod ingredients;
mod mismatch;
mod names;
mod passes;
mod reads;
mod traced;

use crate::emulation::Emulation;
use crate::reference::formula::Formulas;
use ingredients::Ingredients;
use mismatch::Mismatch;
use names::Names;
use nanoserde::{DeBin, SerBin};
use traced::Traced;
use ukembed_verify::cases::{Mention, WrongElement};

pub(crate) use names::parameter_of;

/// One of a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Element {
    buffer: usize,
    position: u64,
}

#[derive(SerBin, DeBin)]
pub struct Explanation {
    /// Such as "C[4, 17] has A[4, 0..16] twice, and lacks A[4, 16..32]".
    pub words: String,
    pub help: String,
    /// The first is the one to blame.
    pub instructions: Vec<Mention>,
    /// Whether the loop around that one may be at fault.
    pub suspects_loop: bool,
    pub omission: Option<Omission>,
}

/// Elements that no load took, with none in their place.
#[derive(SerBin, DeBin)]
pub struct Omission {
    pub buffer: usize,
    /// Whether the op takes them after all that were loaded.
    pub is_at_the_end: bool,
}

/// `None` where the op has no formula, or the run on symbols cannot follow the code.
pub(crate) fn explain(emulation: &Emulation<'_>, wrong: WrongElement) -> Option<Explanation> {
    let formulas = Formulas::of(emulation.oracle)?;
    if emulation.tensors.iter().any(|tensor| tensor.format.bits() < 8) {
        return None;
    }
    let result = Element { buffer: wrong.buffer, position: wrong.position };
    let formula = formulas.without_start().unwrap_or(formulas.whole());
    let reads = reads::of(formula, result)?;
    let wanted = Vec::from_iter(reads.iter().flat_map(reads::Read::elements));

    // Only a first run shows what else the result is made of, and what else its workgroup stores.
    let mut traced = Traced::run(emulation, wrong.workgroup, &wanted, &[])?;
    let mut ingredients = Ingredients::of(&traced, result)?;
    let mut mismatch = Mismatch::of(&reads, &ingredients, &traced);
    let peers = mismatch.peers(formula, &traced.results_in_line_with(result));
    if !ingredients.unknown.is_empty() || !peers.is_empty() {
        let followed = [wanted, peers.clone()].concat();
        traced = Traced::run(emulation, wrong.workgroup, &followed, &ingredients.unknown)?;
        ingredients = Ingredients::of(&traced, result)?;
        mismatch = Mismatch::of(&reads, &ingredients, &traced);
    }
    if formulas.without_start().is_some() {
        mismatch.foreign.retain(|element| *element != result);
    }
    let names = Names::of(emulation);
    blame::Inquiry {
        result,
        reads: &reads,
        mismatch: &mismatch,
        ingredients: &ingredients,
        traced: &traced,
        peers: &peers,
        names: &names,
    }
    .explanation()
}
