//! Moves whose register is chosen at run time. RDNA has instructions for that, and CDNA a mode.

use super::{Decoded, Decoder};
use crate::instruction::{Indexing, M0, Op, Register, Span};

const SOURCE: Indexing = Indexing { source: true, destination: false };
const DESTINATION: Indexing = Indexing { source: false, destination: true };
const BOTH: Indexing = Indexing { source: true, destination: true };

impl Decoder<'_> {
    pub(super) fn indexed(&mut self, name: &str) -> Decoded<Option<Op>> {
        let (plain, indexing) = match name {
            "v_movrels_b32" => ("v_mov_b32", SOURCE),
            "v_movreld_b32" => ("v_mov_b32", DESTINATION),
            "v_movrelsd_b32" => ("v_mov_b32", BOTH),
            "s_movrels_b32" => ("s_mov_b32", SOURCE),
            "s_movrels_b64" => ("s_mov_b64", SOURCE),
            "s_movreld_b32" => ("s_mov_b32", DESTINATION),
            "s_movreld_b64" => ("s_mov_b64", DESTINATION),
            "s_set_gpr_idx_on" => return self.start_indexing().map(Some),
            "s_set_gpr_idx_off" => return Ok(Some(Op::SetIndexing(None))),
            _ => return Ok(None),
        };
        let calculation = match self.arithmetic(plain)? {
            Op::Scalar(calculation) => calculation,
            Op::Vector(mut calculations) => calculations.remove(0),
            _ => return Err(self.statement.unknown_form()),
        };
        self.reads.push(Span::whole(Register::Scalar(M0), 1));
        Ok(Some(Op::IndexedMove(calculation, indexing)))
    }

    fn start_indexing(&mut self) -> Decoded<Op> {
        let index = self.read_uniform()?;
        let indexing = match self.statement.operand()? {
            "gpr_idx(SRC0)" => SOURCE,
            "gpr_idx(DST)" => DESTINATION,
            "gpr_idx(SRC0,DST)" => BOTH,
            other => return Err(self.statement.unknown_operand(other)),
        };
        Ok(Op::SetIndexing(Some((index, indexing))))
    }
}
