//! Instructions that are one row of the opcode table, with their modifiers.

use super::{Decoded, Decoder};
use crate::instruction::{
    Adjustment, Calculation, Destination, EXEC, Field, Op, Origin, Register, Rest, Source, VCC,
};
use crate::opcodes::{self, Form, Opcode, Type};
use crate::target::Family;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Unit {
    Scalar,
    Vector,
}

impl Decoder<'_> {
    pub(super) fn arithmetic(&mut self, name: &str) -> Decoded<Op> {
        if name.starts_with("s_") || name.starts_with("v_s_") {
            self.scalar(name)
        } else {
            Ok(Op::Vector(vec![self.vector(name)?]))
        }
    }

    pub(super) fn half_of_dual(&mut self) -> Decoded<Calculation> {
        let name = self.statement.mnemonic.strip_prefix("v_dual_");
        self.vector(&format!("v_{}", name.ok_or_else(|| self.statement.unknown())?))
    }

    /// The row for a name on this processor, with `clamp` if that has a row of its own.
    pub(super) fn opcode(&mut self, name: &str) -> Decoded<&'static Opcode> {
        let variant = |suffix| opcodes::find(&format!("{name}.{suffix}"));
        if let Some(opcode) = variant("clamp")
            && self.statement.flag("clamp")
        {
            return Ok(opcode);
        }
        let own = if self.target.family == Family::Cdna3 { variant("fnuz") } else { None };
        own.or(opcodes::find(name)).ok_or_else(|| self.statement.unknown())
    }

    fn scalar(&mut self, name: &str) -> Decoded<Op> {
        let opcode = self.opcode(name)?;
        let destination = opcode.result.map(|kind| self.destination(kind.bits())).transpose()?;
        let sources = self.sources(opcode, destination, Unit::Scalar)?;
        let mut calculation = Calculation::new(opcode, sources, destination);
        calculation.adjustment = self.adjustment(opcode);
        self.note(&calculation);
        if self.reads.iter().chain(&self.writes).any(|span| !span.vectors().is_empty()) {
            return Err(self.statement.unknown_form());
        }
        Ok(match destination {
            Some(saved) if opcode.form == Form::SavesExec => {
                calculation.destination =
                    Some(Destination { register: Register::Scalar(EXEC), ..saved });
                Op::SaveExec { calculation, saved }
            }
            _ => Op::Scalar(calculation),
        })
    }

    fn vector(&mut self, name: &str) -> Decoded<Calculation> {
        let compared = name.strip_prefix("v_cmpx_").map(|rest| format!("v_cmp_{rest}"));
        let opcode = self.opcode(compared.as_deref().unwrap_or(name))?;
        let mut destination =
            opcode.result.map(|it| self.vector_destination(it.bits())).transpose()?;
        if let Some(destination) = &mut destination
            && self.keeps_rest(name, opcode)
        {
            destination.rest = Rest::Kept;
        }
        let mut masks = Vec::from_iter(compared.is_some().then_some(EXEC));
        // RDNA's `v_cmpx` writes only EXEC.
        if opcode.sets_flag && (compared.is_none() || self.target.family.is_gfx9()) {
            masks.push(self.written_scalars(self.mask_registers())?);
        }
        let sources = self.sources(opcode, destination, Unit::Vector)?;
        let mut calculation =
            Calculation { masks, ..Calculation::new(opcode, sources, destination) };
        self.select_halves(&mut calculation)?;
        self.select_fields(&mut calculation);
        if let (Form::Accumulates, Some(destination)) = (opcode.form, calculation.destination) {
            calculation.sources[2].field = destination.field;
        }
        calculation.adjustment = self.adjustment(opcode);
        calculation.shuffle = self.shuffle();
        self.note(&calculation);
        Ok(calculation)
    }

    pub(super) fn vector_destination(&mut self, bits: u32) -> Decoded<Destination> {
        let destination = self.destination(bits)?;
        match destination.register {
            Register::Vector(_) => Ok(destination),
            Register::Scalar(_) => Err(self.statement.unknown_form()),
        }
    }

    /// Whether a 16-bit result leaves the other half of its register alone. On CDNA, only the
    /// instructions that can choose their half do.
    fn keeps_rest(&self, name: &str, opcode: &Opcode) -> bool {
        let can_choose = opcode.sources.len() > 2 && !name.contains("legacy")
            || ["v_add_i16", "v_sub_i16"].contains(&name);
        !self.target.family.is_gfx9() || opcode.form == Form::KeepsRest || can_choose
    }

    fn sources(
        &mut self,
        opcode: &Opcode,
        destination: Option<Destination>,
        unit: Unit,
    ) -> Decoded<Vec<Source>> {
        let mut sources = Vec::new();
        for (index, kind) in opcode.sources.iter().enumerate() {
            let implied = |origin| Source::plain(origin, kind.bits());
            let form = if index + 1 == count_values(opcode) { opcode.form } else { Form::Plain };
            sources.push(match (form, destination) {
                _ if *kind == Type::Flag => implied(self.flag_source(unit)?),
                (Form::Accumulates, Some(destination)) => {
                    implied(Origin::Register(destination.register))
                }
                (Form::WithLaneId, _) => implied(Origin::LaneId),
                (Form::SavesExec, _) => implied(Origin::Register(Register::Scalar(EXEC))),
                (Form::WithModifier(name), _) => {
                    let value =
                        self.statement.number(name, 0xff).or(self.statement.bits(name, 0b11));
                    implied(Origin::Constant(value.unwrap_or(0).into()))
                }
                _ => self.source(*kind)?,
            });
        }
        Ok(sources)
    }

    fn flag_source(&mut self, unit: Unit) -> Decoded<Origin> {
        Ok(match unit {
            Unit::Scalar => Origin::Scc,
            Unit::Vector if self.statement.next_operand().is_none() => Origin::Mask(VCC),
            Unit::Vector if self.statement.skip_operand("null") => Origin::Constant(0),
            Unit::Vector => Origin::Mask(self.scalars(self.mask_registers())?),
        })
    }

    /// `op_sel` has a bit for each source and then one for the destination. A byte takes two.
    fn select_halves(&mut self, calculation: &mut Calculation) -> Decoded<()> {
        let Calculation { opcode, sources, destination, .. } = calculation;
        let count =
            count_values(opcode) - usize::from(matches!(opcode.form, Form::WithModifier(_)));
        let mut bits = self.statement.bits("op_sel", 0b1111).unwrap_or(0);
        let mut take = |position: usize, count: u32| {
            let taken = bits >> position & ((1 << count) - 1);
            bits ^= taken << position;
            taken
        };
        for (index, source) in sources.iter_mut().enumerate().take(count) {
            source.field.shift |= match source.field.bits {
                8 => 8 * self.statement.number("byte_sel", 3).unwrap_or_else(|| take(index, 2)),
                16 => 16 * take(index, 1),
                _ => 0,
            };
        }
        if let Some(Destination { field, rest, .. }) = destination {
            field.shift |= match field.bits {
                8 => 8 * take(2, 2),
                16 => 16 * take(count, 1),
                _ => 0,
            };
            if field.shift != 0 {
                *rest = Rest::Kept;
            }
        }
        if bits == 0 { Ok(()) } else { Err(self.statement.unknown_form()) }
    }

    /// SDWA.
    fn select_fields(&mut self, calculation: &mut Calculation) {
        for (source, name) in calculation.sources.iter_mut().zip(["src0_sel", "src1_sel"]) {
            if source.field.bits <= 32 {
                source.field = self.statement.modifier(name, field).unwrap_or(source.field);
            }
        }
        if let Some(destination) = &mut calculation.destination
            && destination.field.bits <= 32
            && let Some(field) = self.statement.modifier("dst_sel", field)
        {
            destination.field = field;
            destination.rest = self.statement.modifier("dst_unused", rest).unwrap_or(Rest::Kept);
        }
    }

    pub(super) fn adjustment(&mut self, opcode: &Opcode) -> Option<Adjustment> {
        let Some(Type::Float(_)) = opcode.result else { return None };
        let factors = [("mul:2", 2.0), ("mul:4", 4.0), ("div:2", 0.5)];
        let factor = factors.iter().find(|(name, _)| self.statement.flag(name)).map(|it| it.1);
        let clamps = self.statement.flag("clamp");
        (clamps || factor.is_some()).then(|| Adjustment { factor: factor.unwrap_or(1.0), clamps })
    }

    pub(super) fn note(&mut self, calculation: &Calculation) {
        for source in &calculation.sources {
            self.note_source(*source);
        }
        if let Some(destination) = calculation.destination {
            self.note_destination(destination);
        }
    }
}

/// The sources that are not flags.
fn count_values(opcode: &Opcode) -> usize {
    opcode.sources.iter().filter(|kind| **kind != Type::Flag).count()
}

fn field(name: &str) -> Option<Field> {
    Some(match name {
        "BYTE_0" => Field::nth(0, 8),
        "BYTE_1" => Field::nth(1, 8),
        "BYTE_2" => Field::nth(2, 8),
        "BYTE_3" => Field::nth(3, 8),
        "WORD_0" => Field::nth(0, 16),
        "WORD_1" => Field::nth(1, 16),
        "DWORD" => Field::low(32),
        _ => return None,
    })
}

fn rest(name: &str) -> Option<Rest> {
    match name {
        "UNUSED_PAD" => Some(Rest::Zeroed),
        "UNUSED_SEXT" => Some(Rest::SignExtended),
        "UNUSED_PRESERVE" => Some(Rest::Kept),
        _ => None,
    }
}
