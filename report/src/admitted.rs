//! Which ops a pattern takes, in terms that do not depend on how it is written.

use crate::wording;
use ukembed_diagnostics::{Target, join};
use ukembed_model::{Bounds, Contraction, Extent, Family, Part, Pattern, SizeTest, Slot, Test};
use ukembed_verify::check::Subject;
use ukembed_verify::program::PlacedPattern;

#[derive(Debug)]
pub(crate) struct Admitted {
    /// As rows name it.
    pub pattern: String,
    pub file: String,
    /// As its rows have them.
    pub targets: Vec<Target>,
    pub benefit: Option<i64>,
    /// What it requires of each size that it names, such as M.
    pub sizes: Vec<(String, Extent)>,
    /// All else that it requires, in words. Sorted.
    pub conditions: Vec<String>,
    /// Each `key = value` in what it leaves on the op, apart from its kernel.
    pub sets: Vec<String>,
}

/// One for each pattern of the subjects, of which those of one pattern are together.
pub(crate) fn of_all(subjects: &[&Subject<'_, '_>]) -> Vec<Admitted> {
    let mut all = Vec::new();
    for same in subjects.chunk_by(|a, b| a.ids().0 == b.ids().0) {
        let targets = same.iter().filter_map(|subject| subject.target.clone());
        all.extend(same[0].pattern.map(|placed| Admitted::of(placed, targets.collect())));
    }
    all
}

impl Admitted {
    fn of(placed: &PlacedPattern<'_>, targets: Vec<Target>) -> Self {
        let (pattern, space) = placed.with_space();
        let (item, names) = (placed.item(), size_names(placed));
        let mut admitted = Self {
            pattern: item.name,
            file: item.file,
            targets,
            benefit: pattern.benefit(),
            sizes: names.iter().cloned().zip(space.extents.clone()).collect(),
            conditions: Vec::from_iter(pattern.tests().filter_map(|(_, test)| in_words(test))),
            sets: settings(pattern),
        };
        for (id, test) in pattern.size_tests() {
            match space.extents_of(id) {
                // The space holds it.
                Some(_) if test.is_plain() => {}
                Some(extents) => {
                    admitted.add_size_test(test, extents.iter().map(|it| names[*it].clone()))
                }
                None => admitted
                    .add_size_test(test, test.dims.iter().map(|it| dimension(test.slot, *it))),
            }
        }
        admitted.conditions.extend(pattern.dag().map(|dag| {
            let inputs = join(dag.inputs.iter().map(|(_, input)| input));
            format!("the ops {} on ({inputs})", join(&dag.op_names))
        }));
        admitted.conditions.sort();
        admitted.conditions.dedup();
        admitted
    }

    fn add_size_test(&mut self, test: &SizeTest, names: impl Iterator<Item = String>) {
        let name = Vec::from_iter(names).join(" x ");
        if test.negated {
            return self.conditions.push(format!("{name} to be {}", wording::requirement(test)));
        }
        let extent = Extent::from(test.bounds);
        match self.sizes.iter_mut().find(|(known, _)| *known == name) {
            Some((_, known)) => *known = known.meet(&extent),
            None => self.sizes.push((name, extent)),
        }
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
    let (mut parts, mut all) = (text.split(" = ").peekable(), Vec::new());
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
            let (presence, op) = (
                if test.present { "the" } else { "no" },
                if test.on_root { "" } else { " on another op" },
            );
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

/// Such as "a multiple of 128 (at least 512)".
pub(crate) fn extent_in_words(extent: &Extent) -> String {
    let bounds = match extent.fixed() {
        Some(size) => Bounds::exactly(size),
        None => Bounds {
            multiple: Some(extent.multiple).filter(|multiple| *multiple > 1),
            min: Some(extent.min).filter(|min| *min > extent.multiple),
            max: extent.max,
        },
    };
    wording::bounds(bounds)
}
