//! The symbols of a catalog's own tuning spec, moved into another spec.

use super::action::leave_mark;
use ukembed_host::join;
use ukembed_iree::spelling::{SPEC_ENTRY, SPEC_ENTRY_KEY, VOCABULARY};
use ukembed_model::ir::{self, Op, STDIN, Text, quote};
use ukembed_model::{Generic, Matcher, Pattern};

pub struct Library {
    symbols: Vec<Symbol>,
}

struct Symbol {
    /// In its file, and in the spec. They differ if the spec had that name already.
    own_name: String,
    name: String,
    parameters: Vec<String>,
    /// For each parameter, the dictionary that says whether it is consumed.
    effects: Vec<String>,
    results: Vec<String>,
    /// Which of its results is its first parameter.
    root_result: Option<usize>,
}

/// An entry of a `foreach_match`, and the sequences that are new in it.
pub(super) struct MarkedPair {
    pub pair: String,
    pub sequences: String,
}

impl Library {
    /// Returns the text of its symbols too. Its entry points are dropped, since a spec has one.
    pub(super) fn read(
        generic: &Generic,
        file: &str,
        is_taken: &dyn Fn(&str) -> bool,
    ) -> Result<(Self, String), String> {
        let top = ir::read(&generic.text, None)?;
        let mut library = Self { symbols: Vec::new() };
        let mut text = String::new();
        for (name, op) in definitions(&top) {
            if library.symbol(&name).is_ok() {
                return Err(format!("its file defines @{name} in more than one module"));
            }
            library.symbols.push(Symbol::read(name, op));
            text += &format!("  {}\n\n", op.source);
        }
        for position in 0..library.symbols.len() {
            let old = library.symbols[position].name.clone();
            if is_taken(&old) {
                let mut new = old.clone();
                while is_taken(&new) || library.names().any(|name| name == new) {
                    new.push('_');
                }
                text = rename(&text, &old, &new);
                library.symbols[position].name = new;
            }
        }
        Ok((library, text.replace(&format!("\"{STDIN}\":"), &format!("{}:", quote(file)))))
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.symbols.iter().map(|symbol| symbol.name.as_str())
    }

    fn symbol(&self, own_name: &str) -> Result<&Symbol, String> {
        let found = self.symbols.iter().find(|symbol| symbol.own_name == own_name);
        found.ok_or_else(|| format!("its file does not define @{own_name}"))
    }

    /// The pattern's matcher, with an action that leaves `mark` and then runs the pattern's own.
    pub(super) fn marked_pair(
        &self,
        pattern: &Pattern,
        id: &str,
        mark: usize,
    ) -> Result<MarkedPair, String> {
        let (Some(matcher), Some(Matcher { action, .. })) = (&pattern.name, pattern.matcher())
        else {
            return Err("it is no matcher of a tuning spec".into());
        };
        let matcher = self.symbol(matcher)?;
        let action = self.symbol(action)?;
        let [root_type] = &matcher.parameters[..] else {
            return Err("its matcher takes more than an op".into());
        };
        let mut parameters = action.declared_parameters();
        let root = matcher.root_result.and_then(|at| Some((at, action.parameters.get(at)?)));
        let (entry, mut sequences, marking) = match root {
            Some((at, kind)) => {
                (quote(&matcher.name), String::new(), leave_mark(mark, &format!("%in{at}"), kind))
            }
            None => {
                let name = format!("ukembed_match_{id}");
                parameters.push(format!("%op: {root_type} {{transform.readonly}}"));
                let wrapper = matcher.yielding_its_op(&name, root_type);
                (name, wrapper, leave_mark(mark, "%op", root_type))
            }
        };
        sequences += &format!(
            "  transform.named_sequence @ukembed_apply_{id}({}) {{\n{marking}\n{}\ntransform.yield\n  }}\n\n",
            join(parameters),
            action.call()
        );
        Ok(MarkedPair { pair: format!("@{entry} -> @ukembed_apply_{id}"), sequences })
    }
}

impl Symbol {
    fn read(name: String, op: &Op<'_>) -> Self {
        let strings = |texts: Vec<Text<'_>>| texts.iter().map(Text::to_string).collect();
        let (parameters, results) = op.get("function_type").unwrap_or_default().function();
        Self {
            own_name: name.clone(),
            name,
            parameters: strings(parameters),
            effects: strings(op.get("arg_attrs").and_then(Text::items).unwrap_or_default()),
            results: strings(results),
            root_result: root_result(op),
        }
    }

    /// Its parameters as `%in0` and so on.
    fn declared_parameters(&self) -> Vec<String> {
        let declare = |(at, kind)| {
            format!("%in{at}: {kind} {}", self.effects.get(at).map_or("", String::as_str))
        };
        self.parameters.iter().enumerate().map(declare).collect()
    }

    /// Runs it on `%in0` and so on. Its results are `%out`.
    fn call(&self) -> String {
        let results = match self.results.len() {
            0 => String::new(),
            count => format!("%out:{count} = "),
        };
        format!(
            "{results}transform.include @{} failures(propagate) ({}) : ({}) -> ({})",
            quote(&self.name),
            join((0..self.parameters.len()).map(|at| format!("%in{at}"))),
            join(&self.parameters),
            join(&self.results)
        )
    }

    /// A matcher that yields what this one does, and then the op that it matched.
    fn yielding_its_op(&self, name: &str, root_type: &str) -> String {
        let types = join(self.results.iter().map(String::as_str).chain([root_type]));
        let values: String = (0..self.results.len()).map(|at| format!("%out#{at}, ")).collect();
        format!(
            "  transform.named_sequence @{name}({}) -> ({types}) {{\n{}\ntransform.yield {values}%in0 : {types}\n  }}\n\n",
            join(self.declared_parameters()),
            self.call()
        )
    }
}

fn root_result(sequence: &Op<'_>) -> Option<usize> {
    let block = sequence.blocks().next()?;
    let (root, _) = block.arguments.first()?;
    block.ops.last()?.operands.iter().position(|value| value == root)
}

/// The symbols in a module and in those within it, less PDL patterns and entry points.
fn definitions<'o, 'a>(module: &'o Op<'a>) -> Vec<(String, &'o Op<'a>)> {
    let mut found = Vec::new();
    for op in module.children() {
        if op.name == "builtin.module" {
            found.extend(definitions(op));
        } else if let Some(name) = op.string("sym_name")
            && name != SPEC_ENTRY
            && op.name != "pdl.pattern"
            && op.get(SPEC_ENTRY_KEY).is_none()
        {
            found.push((name, op));
        }
    }
    found
}

/// Renames a symbol where it is defined, referred to, or named as a lowering strategy.
fn rename(text: &str, old: &str, new: &str) -> String {
    let quoted = quote(old);
    let new = quote(new);
    let mut text = text.replace(&format!("@{quoted}"), &format!("@{new}"));
    for key in ["sym_name", VOCABULARY.config_keys.strategy] {
        text = text.replace(&format!("{key} = {quoted}"), &format!("{key} = {new}"));
    }
    let reference = format!("@{old}");
    let mut parts = text.split(&reference);
    let mut renamed = String::from(parts.next().unwrap_or_default());
    for part in parts {
        if part.starts_with(|c: char| c.is_ascii_alphanumeric() || "_$.-".contains(c)) {
            renamed += &reference;
        } else {
            renamed += &format!("@{new}");
        }
        renamed += part;
    }
    renamed
}

#[test]
fn a_rename_spares_longer_names_and_other_strings() {
    assert_eq!(
        rename(
            r#"sym_name = "f", a = [@f, @f2, @"f"], lowering_strategy = "f", key = "f""#,
            "f",
            "g"
        ),
        r#"sym_name = "g", a = [@"g", @f2, @"g"], lowering_strategy = "g", key = "f""#
    );
}
