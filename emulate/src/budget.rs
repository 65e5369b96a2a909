//! Counts the work of a run, and says when it must stop.

use std::time::{Duration, Instant};

use crate::{Counts, Invocation, Stop};

/// Few, as one load can have to fill 64 pages.
const STEPS_BETWEEN_LOOKS_AT_THE_CLOCK: u64 = 32;
const TIME_BETWEEN_QUESTIONS: Duration = Duration::from_millis(2);

pub(crate) struct Budget<'a> {
    pub counts: Counts,
    invocation: &'a Invocation<'a>,
    steps_left: u64,
    last_question: Option<Instant>,
}

impl<'a> Budget<'a> {
    pub(crate) fn new(invocation: &'a Invocation<'a>) -> Self {
        Self { counts: Counts::default(), invocation, steps_left: 0, last_question: None }
    }

    pub(crate) fn step_limit(&self) -> u64 {
        self.invocation.step_limit
    }

    pub(crate) fn start_workgroup(&mut self) {
        self.steps_left = self.step_limit();
    }

    /// Whether the workgroup may execute one more instruction.
    #[inline]
    pub(crate) fn take_step(&mut self) -> Result<bool, Stop> {
        if self.counts.instructions.is_multiple_of(STEPS_BETWEEN_LOOKS_AT_THE_CLOCK)
            && self.is_asked_to_stop()
        {
            return Err(Stop::Asked);
        }
        if self.steps_left == 0 {
            return Ok(false);
        }
        self.steps_left -= 1;
        self.counts.instructions += 1;
        Ok(true)
    }

    fn is_asked_to_stop(&mut self) -> bool {
        if self.last_question.is_some_and(|last| last.elapsed() < TIME_BETWEEN_QUESTIONS) {
            return false;
        }
        self.last_question = Some(Instant::now());
        (self.invocation.should_stop)()
    }
}
