//! An instruction's words. Decoding takes them out one by one, and any that is left is reported,
//! so that no modifier is ever ignored.

use std::collections::VecDeque;

use super::{first_word, integer};
use crate::Unmodelled;

pub(crate) struct Statement<'a> {
    pub mnemonic: &'a str,
    operands: VecDeque<&'a str>,
    /// Such as `offen` and `offset:16`.
    modifiers: Vec<&'a str>,
}

impl<'a> Statement<'a> {
    pub(crate) fn read(text: &'a str) -> Self {
        let (mnemonic, rest) = first_word(text.trim());
        let mut statement = Self { mnemonic, operands: VecDeque::new(), modifiers: Vec::new() };
        for item in split_outside_brackets(rest, |letter| letter == ',') {
            for (index, word) in split_outside_brackets(item, char::is_whitespace).enumerate() {
                let has_value = word.split(['[', '(']).next().is_some_and(|it| it.contains(':'));
                if index == 0 && !has_value {
                    statement.operands.push_back(word);
                } else {
                    statement.modifiers.push(word);
                }
            }
        }
        statement
    }

    pub(crate) fn next_operand(&self) -> Option<&'a str> {
        self.operands.front().copied()
    }

    pub(crate) fn operand(&mut self) -> Result<&'a str, Unmodelled> {
        self.operands.pop_front().ok_or_else(|| self.unknown_form())
    }

    /// Takes the next operand if it is `word`.
    pub(crate) fn skip_operand(&mut self, word: &str) -> bool {
        let is_next = self.next_operand() == Some(word);
        if is_next {
            self.operands.pop_front();
        }
        is_next
    }

    pub(crate) fn integer_operand(&mut self) -> Result<i64, Unmodelled> {
        let text = self.operand()?;
        integer(text).ok_or_else(|| self.unknown_operand(text))
    }

    /// Takes all that is left.
    pub(crate) fn words(&mut self) -> Vec<&'a str> {
        self.operands.drain(..).chain(self.modifiers.drain(..)).collect()
    }

    /// Takes a modifier that has no value.
    pub(crate) fn flag(&mut self, name: &str) -> bool {
        let index = self.modifiers.iter().position(|modifier| *modifier == name);
        index.map(|index| self.modifiers.remove(index)).is_some()
    }

    /// Takes `name:value` if `read` makes sense of the value. If not, it stays to be reported.
    pub(crate) fn modifier<T>(
        &mut self,
        name: &str,
        read: impl Fn(&'a str) -> Option<T>,
    ) -> Option<T> {
        let (index, value) = self.modifiers.iter().enumerate().find_map(|(index, modifier)| {
            Some((index, read(modifier.strip_prefix(name)?.strip_prefix(':')?)?))
        })?;
        self.modifiers.remove(index);
        Some(value)
    }

    /// Takes `name:N`, with N from 0 to `largest`.
    pub(crate) fn number(&mut self, name: &str, largest: u32) -> Option<u32> {
        self.modifier(name, |text| integer(text)?.try_into().ok().filter(|it| *it <= largest))
    }

    /// Takes `name:[0,1,..]` as bits, the first lowest, if it sets none outside `allowed`.
    pub(crate) fn bits(&mut self, name: &str, allowed: u32) -> Option<u32> {
        self.modifier(name, |text| {
            let items = list(text).filter(|it| it.len() <= 4 && it.iter().all(|bit| *bit < 2))?;
            let bits = items.iter().rev().fold(0, |bits, bit| bits << 1 | *bit as u32);
            (bits & !allowed == 0).then_some(bits)
        })
    }

    /// Takes `name:[..]` with this many lanes in it, each of them less than that count.
    pub(crate) fn lanes(&mut self, name: &str, count: usize) -> Option<Vec<usize>> {
        self.modifier(name, |text| {
            list(text).filter(|it| it.len() == count && it.iter().all(|lane| *lane < count))
        })
    }

    pub(crate) fn finish(&self) -> Result<(), Unmodelled> {
        match (self.operands.front(), self.modifiers.first()) {
            (Some(operand), _) => Err(self.unknown_operand(operand)),
            (_, Some(it)) => Err(Unmodelled(format!("the modifier `{it}` of `{}`", self.mnemonic))),
            (None, None) => Ok(()),
        }
    }

    pub(crate) fn unknown(&self) -> Unmodelled {
        Unmodelled(format!("the instruction `{}`", self.mnemonic))
    }

    pub(crate) fn unknown_form(&self) -> Unmodelled {
        Unmodelled(format!("this form of the instruction `{}`", self.mnemonic))
    }

    pub(crate) fn unknown_operand(&self, operand: &str) -> Unmodelled {
        Unmodelled(format!("the operand `{operand}` of `{}`", self.mnemonic))
    }
}

fn list(text: &str) -> Option<Vec<usize>> {
    let items = text.strip_prefix('[')?.strip_suffix(']')?;
    items.split(',').map(|item| item.trim().parse().ok()).collect()
}

fn split_outside_brackets(text: &str, is_gap: fn(char) -> bool) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let parts = text.split(move |letter| {
        match letter {
            '(' | '[' => depth += 1,
            ')' | ']' => depth -= 1,
            _ => {}
        }
        depth == 0 && is_gap(letter)
    });
    parts.filter(|part| !part.is_empty())
}
