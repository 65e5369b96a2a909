//! Whether a wave uses what a loop of exchanges has left in its registers. That depends on which threads came first.

use std::ops::Range;

use crate::Place;
use crate::instruction::{Instruction, Retry, Span};

#[derive(Default)]
pub(crate) struct OldValues {
    /// That of the last such loop.
    body: Range<usize>,
    /// Each register, and the lanes in which nothing has overwritten it since.
    left: Vec<(usize, u64)>,
}

impl OldValues {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.left.is_empty()
    }

    pub(crate) fn add(&mut self, retry: &Retry, lanes: u64) {
        self.body = retry.body.clone();
        for register in &retry.registers {
            match self.left.iter_mut().find(|(known, _)| known == register) {
                Some((_, known)) => *known |= lanes,
                None => self.left.push((*register, lanes)),
            }
        }
    }

    /// Takes in an instruction that is about to run, and says whether it uses any.
    pub(crate) fn pass(&mut self, instruction: &Instruction, at: Place, exec: u64) -> bool {
        if self.body.contains(&at.0) {
            return false;
        }
        let active = if instruction.ignores_exec { u64::MAX } else { exec };
        let has = |spans: &[Span], register: &usize| {
            spans.iter().any(|it| it.vectors().contains(register))
        };
        let is_used = self
            .left
            .iter()
            .any(|(register, lanes)| lanes & active != 0 && has(&instruction.reads, register));
        self.left.retain_mut(|(register, lanes)| {
            if has(&instruction.writes, register) {
                *lanes &= !exec;
            }
            *lanes != 0
        });
        is_used
    }
}
