//! Which load or store first took a wrong element, and which others carried it.
//!
//! An element goes from a load through workgroup memory into a result. Where one that is needed gets only
//! so far, the next step is to blame. Where all arrive and are only mixed up, any step may be, since each is
//! right or wrong only with respect to the others.

use super::ingredients::Ingredients;
use super::mismatch::Mismatch;
use super::names::Names;
use super::passes::Passes;
use super::reads::Read;
use super::traced::Traced;
use super::{Element, Explanation, Omission};
use std::collections::BTreeSet;
use ukembed_emulate::Place;
use ukembed_emulate::trace::{Move, Step};
use ukembed_verify::cases::Mention;

const CHECK_LOAD: &str =
    "check the indices of this load, and the bounds and steps of the loops around it";
const CHECK_PASS: &str = "check the bounds and step of the loop around this load, and that each sum or maximum is joined over all threads";
const CHECK_STAGING: &str = "check that each element has a place of its own in workgroup memory until it is read, and that the read looks there";
const CHECK_ORDER: &str = "each element is loaded, so one of these lines orders them otherwise than the rest: check their indices against each other";
const CHECK_ARITHMETIC: &str = "check the arithmetic, what a sum or a maximum starts from, and which thread stores which result";

pub(super) struct Inquiry<'a> {
    pub result: Element,
    pub reads: &'a [Read],
    pub mismatch: &'a Mismatch,
    pub ingredients: &'a Ingredients,
    pub traced: &'a Traced<'a>,
    pub peers: &'a [Element],
    pub names: &'a Names<'a>,
}

/// One fault's instructions. The first is to blame.
struct Blame {
    instructions: Vec<Mention>,
    help: &'static str,
    omission: Option<Omission>,
}

impl Inquiry<'_> {
    pub(super) fn explanation(&self) -> Option<Explanation> {
        let (words, blame) = match self.mismatch.words(self.names) {
            Some(_) if self.lacks_only_its_start() => {
                ("lacks the value that it started with".into(), self.for_mismatch())
            }
            Some(words) => (words, self.for_mismatch()),
            None => self.for_one_pass().or_else(|| self.for_arithmetic())?,
        };
        let Blame { mut instructions, help, omission } = blame;
        let store = self.store();
        if instructions.iter().all(|it| it.instruction != store.instruction) {
            instructions.push(store);
        }
        let words = format!("{} {words}", self.names.of_one(self.result));
        let suspects_loop = [CHECK_LOAD, CHECK_PASS].contains(&help);
        Some(Explanation { words, help: help.into(), instructions, suspects_loop, omission })
    }

    fn lacks_only_its_start(&self) -> bool {
        let Mismatch { lacking, foreign, repeated, .. } = self.mismatch;
        *lacking == [self.result] && foreign.is_empty() && repeated.is_empty()
    }

    fn store(&self) -> Mention {
        let label = format!("{} is stored here", self.names.of_one(self.result));
        mention(self.traced.stored[&self.result].1, label, Some(self.result.buffer))
    }

    fn for_mismatch(&self) -> Blame {
        let Mismatch { lacking, foreign, repeated, mispaired, .. } = self.mismatch;
        let all = lacking.iter().chain(foreign).chain(repeated.values().flatten());
        let buffers = BTreeSet::from_iter(all.map(|element| element.buffer));
        let dropped =
            buffers.iter().filter_map(|buffer| Some((self.where_dropped(*buffer)?, *buffer)));
        if let Some(((step, element), buffer)) = dropped.min_by_key(|((step, _), _)| *step) {
            return self.for_dropped(buffer, step, element);
        }
        let surplus =
            Vec::from_iter(buffers.iter().filter_map(|it| self.mismatch.surplus(*it).next()));
        let suspects = match mispaired {
            Some([left, right, _]) if buffers.is_empty() => self.odd_one_first([*left, *right]),
            _ => surplus,
        };
        let mut instructions = Vec::from_iter(suspects.iter().flat_map(|it| self.mentions(*it)));
        let is_all_foreign =
            |read: &Read| read.elements().all(|it| lacking.binary_search(&it).is_ok());
        if self.reads.iter().filter(|it| is_all_foreign(it)).count() > 1 {
            // One store explains what would take a fault in the way of each input.
            instructions.insert(0, self.store());
        } else if let Some(read) = suspects.first().and_then(|it| self.mention_of(*it, Step::Read))
            && (buffers.is_empty()
                || !repeated.is_empty() && !self.is_loaded_too_often(suspects[0]))
        {
            instructions.insert(0, read);
        }
        let help = if foreign.is_empty() && lacking.is_empty() && !buffers.is_empty() {
            CHECK_LOAD
        } else {
            CHECK_ORDER
        };
        Blame { instructions, help, omission: None }
    }

    /// Whether it is loaded more often than an element that the result has as often as it should.
    fn is_loaded_too_often(&self, element: Element) -> bool {
        let surplus = BTreeSet::from_iter(self.mismatch.surplus(element.buffer));
        let mut all = self.ingredients.elements.keys();
        let right = all.find(|it| it.buffer == element.buffer && !surplus.contains(it));
        self.traced.times_loaded(element) > right.map_or(1, |it| self.traced.times_loaded(*it))
    }

    /// The earliest step that some element of a buffer does not get past, among the first that the result
    /// lacks and its peers.
    fn where_dropped(&self, buffer: usize) -> Option<(Step, Element)> {
        let lacking = self.mismatch.lacking.iter().find(|it| it.buffer == buffer)?;
        let peers = self.peers.iter().filter(|it| it.buffer == buffer && *it != lacking);
        let elements = Vec::from_iter([lacking].into_iter().chain(peers).copied());
        let ways = self.traced.ways(&elements);
        let is_staged = ways.iter().flatten().any(|(_, by)| by.step == Step::Stage)
            || self.example(buffer).is_some_and(|it| self.mention_of(it, Step::Stage).is_some());
        let dropped_at = |way: &[(_, Move)]| {
            let last = |step| way.iter().map(|(_, by)| by).rfind(|by| by.step == step);
            match (last(Step::Load), last(Step::Stage), last(Step::Read)) {
                (None, ..) => Some(Step::Load),
                (_, None, _) if is_staged => Some(Step::Stage),
                // A read looks there, so something else has taken its place by then.
                (_, Some(stage), None) if self.traced.trace.is_ever_read(stage.offset) => {
                    Some(Step::Stage)
                }
                (_, Some(_), None) => Some(Step::Read),
                _ => None,
            }
        };
        let steps = ways.iter().zip(elements).filter_map(|(way, it)| Some((dropped_at(way)?, it)));
        steps.min_by_key(|(step, _)| *step)
    }

    fn for_dropped(&self, buffer: usize, step: Step, dropped: Element) -> Blame {
        let name = self.names.of_one(dropped);
        let own_way = self.traced.ways(&[dropped]).concat();
        let own = |step| own_way.iter().map(|(_, by)| *by).rfind(|by| by.step == step);
        let surplus = self.mismatch.surplus(buffer).next();
        let example = self.example(buffer);
        let mut instructions = Vec::from_iter(example.into_iter().flat_map(|it| self.mentions(it)));
        let taker = example.and_then(|it| self.mention_of(it, step));
        let culprit = match (step, own(Step::Stage)) {
            (Step::Stage, Some(by)) => Some(mention(
                by.place,
                format!("this stores {name}, which is overwritten before it is read"),
                None,
            )),
            (Step::Stage, None) => {
                taker.map(|it| it.adding(&format!(", and nothing stores {name}")))
            }
            (Step::Read, _) => taker.map(|it| it.adding(&format!(", and nothing reads {name}"))),
            _ => taker.map(|it| it.adding(&format!(", and nothing loads {name}"))).or_else(|| {
                let place = self.traced.trace.loads_of(buffer).next()?;
                Some(mention(
                    place,
                    format!("neither this load nor any other gets {name}"),
                    Some(buffer),
                ))
            }),
        };
        let left = own(Step::Stage).map(|by| {
            mention(by.place, format!("{name} is stored in workgroup memory here"), None)
        });
        instructions.splice(..0, culprit.into_iter().chain(left));
        let is_after_example = example.is_none_or(|it| it < dropped);
        Blame {
            instructions,
            help: if step == Step::Load { CHECK_LOAD } else { CHECK_STAGING },
            omission: (step == Step::Load && surplus.is_none())
                .then_some(Omission { buffer, is_at_the_end: is_after_example }),
        }
    }

    /// An element of a buffer that the result has: one in surplus, or else the nearest to the first that it lacks.
    fn example(&self, buffer: usize) -> Option<Element> {
        self.mismatch.surplus(buffer).next().or_else(|| {
            let lacking = self.mismatch.lacking.iter().find(|it| it.buffer == buffer)?;
            let others = self.ingredients.elements.keys().filter(|it| it.buffer == buffer);
            others.min_by_key(|it| it.position.abs_diff(lacking.position)).copied()
        })
    }

    /// The first result of a tile is right, or this is it. So an input that the two share is less likely to be at fault.
    fn odd_one_first(&self, mut pair: [Element; 2]) -> Vec<Element> {
        let tensor = &self.traced.tensors[self.result.buffer];
        let first = self.traced.stored.keys().filter(|it| it.buffer == self.result.buffer).min();
        let row = |element: &Element| element.position / tensor.sizes.last().unwrap_or(&1);
        if first.is_some_and(|first| *first != self.result && row(first) == row(&self.result)) {
            pair.reverse();
        }
        pair.into()
    }

    fn for_one_pass(&self) -> Option<(String, Blame)> {
        let (words, load) =
            Passes::of(self.result, self.reads, self.ingredients)?.fault(self.names)?;
        Some((words, Blame { instructions: vec![load], help: CHECK_PASS, omission: None }))
    }

    fn for_arithmetic(&self) -> Option<(String, Blame)> {
        let wanted = BTreeSet::from_iter(self.reads.iter().flat_map(Read::elements));
        let has_all = wanted.iter().all(|it| self.ingredients.elements.contains_key(it));
        let words = "is made of the right elements, and computes something else of them";
        // With no buffer it stays at its own line, which in the body of an op is that of the arithmetic.
        let instructions = vec![Mention { buffer: None, ..self.store() }];
        has_all
            .then(|| (words.into(), Blame { instructions, help: CHECK_ARITHMETIC, omission: None }))
    }

    /// One for each step by which an element came into the result.
    fn mentions(&self, element: Element) -> Vec<Mention> {
        [Step::Load, Step::Stage, Step::Read]
            .into_iter()
            .filter_map(|step| self.mention_of(element, step))
            .collect()
    }

    /// The last instruction that took this step with an element, on its way into the result.
    fn mention_of(&self, element: Element, step: Step) -> Option<Mention> {
        let way = self.traced.ways(&[element]).concat();
        let is_used = |(value, by): &&(_, Move)| {
            by.step == step && self.ingredients.values.contains_key(value)
        };
        let (_, by) = way.iter().rfind(is_used)?;
        let name = self.names.of_one(element);
        let is_repeated = self.mismatch.repeated.values().any(|it| it.contains(&element));
        let target = if is_repeated { "more than once ".into() } else { String::new() };
        let result = self.names.of_one(self.result);
        Some(match step {
            Step::Load => mention(
                by.place,
                format!("this loads {name}, which goes {target}into {result}"),
                Some(element.buffer),
            ),
            Step::Stage => {
                mention(by.place, format!("this stores {name} in workgroup memory"), None)
            }
            Step::Read | Step::Store => mention(
                by.place,
                format!("this reads {name}, which goes {target}into {result}"),
                None,
            ),
        })
    }
}

fn mention(place: Place, label: String, buffer: Option<usize>) -> Mention {
    Mention { instruction: place.0, label, buffer }
}
