//! Branches, waits, barriers, and what only tunes the speed.

use super::{Decoded, Decoder};
use crate::assembly::{call_of, integer};
use crate::bits::low_bits;
use crate::instruction::{Calculation, Condition, EXEC, Op, Origin, Register, Source, Span, VCC};
use crate::target::Family;
use crate::wave::Queue;

const NO_EFFECT: &[&str] = &[
    // Hints, and delays for hazards within the arithmetic units. Those hazards are not modelled.
    "s_nop",
    "v_nop",
    "s_sleep",
    "s_setprio",
    "s_clause",
    "s_delay_alu",
    "s_wait_alu",
    "s_waitcnt_depctr",
    "s_inst_prefetch",
    "s_set_inst_prefetch_distance",
    "s_prefetch_inst",
    "s_prefetch_inst_pc_rel",
    "s_prefetch_data",
    "global_prefetch_b8",
    "flat_prefetch_b8",
    // It keeps an access's registers until its address is translated, in case it has to be replayed.
    "s_wait_xcnt",
    // The listing has put what it sets into the numbers of the registers.
    "s_set_vgpr_msb",
    // They count images and exports, of which none is modelled.
    "s_waitcnt_expcnt",
    "s_wait_expcnt",
    "s_wait_samplecnt",
    "s_wait_bvhcnt",
    // Caches are not modelled.
    "buffer_gl0_inv",
    "buffer_gl1_inv",
    "s_dcache_inv",
];

impl Decoder<'_> {
    pub(super) fn control(&mut self, name: &str) -> Decoded<Option<Op>> {
        use Queue::{Load, Scalar, Store, Workgroup};
        Ok(Some(match name {
            "s_endpgm" => Op::End,
            "s_branch" => self.branch(Condition::Always)?,
            "s_cbranch_scc0" => self.branch(Condition::Scc(false))?,
            "s_cbranch_scc1" => self.branch(Condition::Scc(true))?,
            "s_cbranch_vccz" => self.branch(Condition::AnyLane(VCC, false))?,
            "s_cbranch_vccnz" => self.branch(Condition::AnyLane(VCC, true))?,
            "s_cbranch_execz" => self.branch(Condition::AnyLane(EXEC, false))?,
            "s_cbranch_execnz" => self.branch(Condition::AnyLane(EXEC, true))?,
            "s_barrier" => Op::Barrier { signals: true, waits: true },
            "s_barrier_signal" => self.half_of_barrier(true)?,
            "s_barrier_wait" => self.half_of_barrier(false)?,
            "s_waitcnt" => self.wait_for_counters()?,
            "s_wait_loadcnt" | "s_waitcnt_vmcnt" => self.wait_for(&[Load])?,
            "s_wait_storecnt" | "s_waitcnt_vscnt" => self.wait_for(&[Store])?,
            "s_wait_dscnt" => self.wait_for(&[Workgroup])?,
            "s_wait_kmcnt" => self.wait_for(&[Scalar])?,
            "s_waitcnt_lgkmcnt" => self.wait_for(&[Workgroup, Scalar])?,
            "s_wait_loadcnt_dscnt" => self.wait_with_dscnt(Load)?,
            "s_wait_storecnt_dscnt" => self.wait_with_dscnt(Store)?,
            "s_wait_idle" => Op::Wait(vec![(Load, 0), (Store, 0), (Workgroup, 0), (Scalar, 0)]),
            "global_inv" | "buffer_inv" | "buffer_invl2" | "buffer_wbl2" | "buffer_wbinvl1"
            | "buffer_wbinvl1_vol" => self.cache_operation(Load),
            "global_wb" | "global_wbinv" => self.cache_operation(Store),
            "s_denorm_mode" => self.denormal_mode(4)?,
            "s_setreg_imm32_b32" => self.set_hardware_register()?,
            "s_getreg_b32" => self.get_hardware_register()?,
            "s_sendmsg" if self.statement.skip_operand("sendmsg(MSG_DEALLOC_VGPRS)") => Op::Nothing,
            _ if NO_EFFECT.contains(&name) => {
                self.statement.words();
                Op::Nothing
            }
            _ => return Ok(None),
        }))
    }

    fn branch(&mut self, condition: Condition) -> Decoded<Op> {
        if let Condition::AnyLane(mask, _) = condition {
            self.reads.push(Span::whole(Register::Scalar(mask), self.mask_registers()));
        }
        let label = self.statement.operand()?;
        let target =
            *self.labels.get(label).ok_or_else(|| self.statement.unknown_operand(label))?;
        Ok(Op::Branch { condition, target })
    }

    fn half_of_barrier(&mut self, signals: bool) -> Decoded<Op> {
        match self.statement.operand()? {
            // The workgroup's own barrier.
            "-1" | "0xffff" => Ok(Op::Barrier { signals, waits: !signals }),
            other => Err(self.statement.unknown_operand(other)),
        }
    }

    fn cache_operation(&mut self, queue: Queue) -> Op {
        self.skip_cache_policy();
        Op::Occupy(queue)
    }

    fn set_hardware_register(&mut self) -> Decoded<Op> {
        match self.statement.operand()? {
            "hwreg(HW_REG_MODE, 4, 2)" | "hwreg(HW_REG_WAVE_MODE, 4, 2)" => self.denormal_mode(2),
            // How accesses are replayed after a page fault.
            "hwreg(HW_REG_WAVE_MODE, 25, 1)" if self.target.family == Family::Cdna5 => {
                self.statement.integer_operand().map(|_| Op::Nothing)
            }
            other => Err(self.statement.unknown_operand(other)),
        }
    }

    /// Only the id of the wave's cluster is modelled. It is 0, which says that the launch has no clusters.
    fn get_hardware_register(&mut self) -> Decoded<Op> {
        let destination = self.destination(32)?;
        let field = self.statement.operand()?;
        let is_modelled = field == "hwreg(HW_REG_IB_STS2, 6, 4)"
            && self.target.family == Family::Cdna5
            && matches!(destination.register, Register::Scalar(_));
        if !is_modelled {
            return Err(self.statement.unknown_operand(field));
        }
        let zero = Source::plain(Origin::Constant(0), 32);
        let calculation =
            Calculation::new(self.opcode("s_mov_b32")?, vec![zero], Some(destination));
        self.note(&calculation);
        Ok(Op::Scalar(calculation))
    }

    /// The low two bits are for f32. The two above them, for f16 and f64, must keep denormals.
    fn denormal_mode(&mut self, bits: u32) -> Decoded<Op> {
        let mode = self.statement.integer_operand()? as u32;
        if bits == 4 && mode >> 2 != 3 {
            return Err(self.statement.unknown_form());
        }
        Ok(Op::SetDenormalMode(mode & 3))
    }

    fn wait_for(&mut self, queues: &[Queue]) -> Decoded<Op> {
        self.statement.skip_operand("null");
        let count = usize::from(self.statement.integer_operand()? as u16);
        Ok(Op::Wait(queues.iter().map(|queue| (*queue, count)).collect()))
    }

    fn wait_with_dscnt(&mut self, queue: Queue) -> Decoded<Op> {
        let counts = self.statement.integer_operand()? as usize;
        Ok(Op::Wait(vec![(queue, counts >> 8 & 0x3f), (Queue::Workgroup, counts & 0x3f)]))
    }

    /// `s_waitcnt vmcnt(1) lgkmcnt(0)`, or a number with those counts as its fields.
    fn wait_for_counters(&mut self) -> Decoded<Op> {
        let (mut vm, mut lgkm) = (None, None);
        for word in self.statement.words() {
            let count = |counter| call_of(counter, word)?.parse::<usize>().ok();
            if let Some(fields) = integer(word) {
                let field = |shift: u32, bits| (fields >> shift) as usize & low_bits(bits) as usize;
                (vm, lgkm) = if self.target.family.is_gfx9() {
                    (Some(field(0, 4) | field(14, 2) << 4), Some(field(8, 4)))
                } else {
                    (Some(field(10, 6)), Some(field(4, 6)))
                };
            } else if count("vmcnt").or(count("lgkmcnt")).or(count("expcnt")).is_some() {
                (vm, lgkm) = (count("vmcnt").or(vm), count("lgkmcnt").or(lgkm));
            } else {
                return Err(self.statement.unknown_operand(word));
            }
        }
        let counts = [(Queue::Load, vm), (Queue::Workgroup, lgkm), (Queue::Scalar, lgkm)];
        Ok(Op::Wait(counts.iter().filter_map(|(queue, count)| Some((*queue, (*count)?))).collect()))
    }
}
