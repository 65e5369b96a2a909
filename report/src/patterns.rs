//! Fills a report's `patterns`.

use crate::schema::{self, Size};
use crate::wording;
use ukembed_catalog::Selection;
use ukembed_diagnostics::{Result, join};
use ukembed_model::{Contraction, Extent, Family, Part, Pattern, Slot, Test};
use ukembed_verify::linked::PlacedPattern;
use ukembed_verify::stages::verify_and_inspect;
use ukembed_verify::{Options, Runner, Verification};

/// Verifies, and also says which ops each pattern takes.
pub fn verify_with_patterns(
    selection: &Selection<'_>,
    options: &Options,
    runner: &dyn Runner,
) -> Result<(Verification, Vec<schema::Pattern>)> {
    let mut patterns = Vec::new();
    let verification = verify_and_inspect(selection, options, Some(runner), &mut |subjects| {
        for same in subjects.chunk_by(|a, b| a.ids().0 == b.ids().0) {
            let targets = same.iter().flat_map(|it| &it.target).map(ToString::to_string);
            patterns.extend(same[0].pattern.map(|placed| describe(placed, targets.collect())));
        }
    })?;
    Ok((verification, patterns))
}

fn describe(placed: &PlacedPattern<'_>, targets: Vec<String>) -> schema::Pattern {
    let (pattern, space) = placed.with_space();
    let names = size_names(placed);
    let mut sizes = Vec::from_iter(names.iter().cloned().zip(space.extents.clone()));
    let mut conditions = Vec::from_iter(pattern.tests().filter_map(|(_, test)| in_words(test)));
    for (id, test) in pattern.size_tests() {
        let factors: Vec<_> = match space.extents_of(id) {
            // The space holds it.
            Some(_) if test.is_plain() => continue,
            Some(extents) => extents.iter().map(|it| names[*it].clone()).collect(),
            None => test.dims.iter().map(|it| dimension(test.slot, *it)).collect(),
        };
        let name = factors.join(" x ");
        if test.negated {
            conditions.push(format!("{name} to be {}", wording::requirement(test)));
        } else if let Some((_, known)) = sizes.iter_mut().find(|(known, _)| *known == name) {
            *known = known.meet(&Extent::from(test.bounds));
        } else {
            sizes.push((name, Extent::from(test.bounds)));
        }
    }
    conditions.extend(pattern.dag().map(|dag| {
        let inputs = join(dag.inputs.iter().map(|(_, input)| input));
        format!("the ops {} on ({inputs})", join(&dag.op_names))
    }));
    conditions.sort();
    conditions.dedup();
    let item = placed.item();
    schema::Pattern {
        pattern: item.name,
        file: item.file,
        targets,
        benefit: pattern.benefit(),
        sizes: sizes.into_iter().map(|(name, extent)| Size::new(name, &extent)).collect(),
        conditions,
        sets: settings(pattern),
    }
}

fn settings(pattern: &Pattern) -> Vec<String> {
    let mut all = Vec::new();
    for annotation in pattern.final_annotations() {
        if let (Some(text), false) =
            (&annotation.text, matches!(annotation.part, Some(Part::Kernel | Part::File)))
        {
            all.extend(assignments(&format!("{} = {text}", annotation.key)));
        }
    }
    all
}

/// Each value runs up to the next key, however the two are nested.
fn assignments(text: &str) -> Vec<String> {
    let mut parts = text.split(" = ").peekable();
    let mut all = Vec::new();
    let mut key = parts.next().unwrap_or_default();
    while let Some(part) = parts.next() {
        let is_in_key = |c: char| c.is_alphanumeric() || "_.-\"".contains(c);
        let value = if parts.peek().is_some() { part.trim_end_matches(is_in_key) } else { part };
        all.push(format!("{key} = {}", value.trim_end_matches([' ', ',', '<', '>', '{', '}'])));
        key = &part[value.len()..];
    }
    all
}

/// One for each extent of its space.
fn size_names(placed: &PlacedPattern<'_>) -> Vec<String> {
    let (pattern, space) = placed.with_space();
    let matmul = pattern.contraction().map(|it| it.1).filter(|it| it.family == Family::Matmul);
    let loops = matmul.and_then(|matmul| wording::loop_names(&matmul.maps)).unwrap_or_default();
    let by_operand = |extent: usize| {
        space.operands.iter().find_map(|(operand, extents)| {
            let position = extents.iter().position(|other| *other == extent)?;
            Some(dimension(Some(Slot::Operand(*operand)), position as i64))
        })
    };
    let name = |extent: usize| loops.get(extent).cloned().or_else(|| by_operand(extent));
    (0..space.extents.len()).map(|it| name(it).unwrap_or_else(|| format!("loop {it}"))).collect()
}

fn dimension(slot: Option<Slot>, position: i64) -> String {
    format!("dimension {position} of {}", slot.map_or("another value".into(), wording::slot))
}

/// `None` for what the sizes say, and for counts that follow from the kind of op.
fn in_words(test: &Test) -> Option<String> {
    Some(match test {
        Test::Name(name) => format!("the op `{}`", name.name),
        Test::Contraction(contraction) => contraction_in_words(contraction),
        Test::Type(test) => format!("{} to be {}", wording::slot(test.slot), test.wanted),
        Test::Attribute(test) => {
            let presence = if test.present { "the" } else { "no" };
            let op = if test.on_root { "" } else { " on another op" };
            format!("{presence} attribute `{}`{op}", test.key)
        }
        Test::Fill(fill) => format!("an accumulator that is filled with {}", fill.text),
        Test::Impossible(_) => "something that no op has".into(),
        Test::Unmodelled(unmodelled) => format!("{}, which is not modelled", unmodelled.what),
        Test::Size(_) | Test::OperandCount(_) | Test::ResultCount(_) | Test::HasOperand(_) => {
            return None;
        }
    })
}

fn contraction_in_words(Contraction { family, elements, maps }: &Contraction) -> String {
    let mut text = String::from(wording::family(*family));
    if !elements.is_empty() {
        text += &format!(" of ({})", join(elements.iter().map(|(_, element)| element)));
    }
    if !maps.is_empty() {
        let layout = wording::layout(maps).filter(|_| *family == Family::Matmul);
        text += &format!(", as {}", layout.unwrap_or_else(|| join(maps)));
    }
    text
}
