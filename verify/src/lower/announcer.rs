//! Passing on findings while parallel work goes on, in an order that is the same in each run.

use crate::options::Options;
use std::sync::{Mutex, PoisonError};
use ukembed_catalog::Policy;
use ukembed_diagnostics::Diagnostic;

/// Items of work are numbered from 0. One's findings wait until all before it have ended.
pub(super) struct Announcer<'a> {
    options: &'a Options,
    policy: &'a Policy,
    items: Mutex<Vec<Item>>,
}

#[derive(Clone, Default)]
struct Item {
    waiting: Vec<Diagnostic>,
    has_ended: bool,
}

impl<'a> Announcer<'a> {
    pub(super) fn new(options: &'a Options, policy: &'a Policy, items: usize) -> Self {
        Self { options, policy, items: Mutex::new(vec![Item::default(); items]) }
    }

    pub(super) fn add(&self, item: usize, findings: &[Diagnostic]) {
        self.change(item, &|item| item.waiting.extend_from_slice(findings));
    }

    pub(super) fn end(&self, item: usize) {
        self.change(item, &|item| item.has_ended = true);
    }

    fn change(&self, item: usize, change: &dyn Fn(&mut Item)) {
        let mut items = self.items.lock().unwrap_or_else(PoisonError::into_inner);
        change(&mut items[item]);
        for item in items.iter_mut() {
            if !item.waiting.is_empty() {
                self.options.announce(&std::mem::take(&mut item.waiting), self.policy);
            }
            if !item.has_ended {
                break;
            }
        }
    }
}
