//! The values that a dispatch's scalar arguments are given.

use super::domain::Domain;
use super::motifs::Motif;
use crate::formats::{bits_of, format_of, held, scalar_format_of, shown};
use ukembed_catalog::InputRange;
use ukembed_emulate::Format;
use ukembed_probes::launch::{Launch, Scalar};

/// Each differs from the first value in size, and one in sign. An integer gets its whole part.
const OTHER_ORDINARY: [f64; 2] = [3.0, -1.25];
/// IREE may compute an index in 32 bits.
const INDICES: InputRange = InputRange { min: 0.0, max: i32::MAX as f64 };

/// A launch in which one scalar has another value.
pub(crate) struct Variant {
    pub launch: Launch,
    /// What a finding says of it.
    pub note: String,
}

/// Each scalar in turn has some other ordinary values.
pub(crate) fn ordinary(launch: &Launch, range: Option<InputRange>) -> Vec<Variant> {
    variants(launch, range, |domain| {
        let numbers = OTHER_ORDINARY.iter().filter_map(|it| held(domain.format, *it));
        numbers.map(|it| domain.fitted(it)).collect()
    })
}

/// Each scalar in turn goes over its type's range. `constants` are those of the op and the kernel.
pub(crate) fn extreme(
    launch: &Launch,
    range: Option<InputRange>,
    constants: &[f64],
) -> Vec<Variant> {
    variants(launch, range, |domain| {
        let motifs = Motif::all(domain, 1, constants).into_iter().zip(0..);
        motifs.filter_map(|(motif, seed)| motif.number(domain, 1, 0, seed)).collect()
    })
}

/// The launch, with each scalar moved into the range that its kernel takes.
pub(crate) fn within(launch: &Launch, range: InputRange) -> Launch {
    let mut moved = launch.clone();
    for scalar in &launch.scalars {
        let Some(domain) = domain(scalar, Some(range)) else { continue };
        let words = launch.constants[scalar.word..].iter().take(words_of(scalar)).rev();
        let bits = words.fold(0, |bits, word| bits << 32 | u64::from(*word));
        let number = domain.format.decode(bits & mask(domain.format));
        moved = with(&moved, scalar, domain.format, domain.clamped(number)).unwrap_or(moved);
    }
    moved
}

fn variants(
    launch: &Launch,
    range: Option<InputRange>,
    numbers_of: impl Fn(Domain) -> Vec<f64>,
) -> Vec<Variant> {
    let mut all = Vec::new();
    for (position, scalar) in launch.scalars.iter().enumerate() {
        let Some(domain) = domain(scalar, range) else { continue };
        for number in numbers_of(domain) {
            let shown = shown(domain.format, number);
            let note = format!("its scalar argument {position}, an {}, is {shown}", scalar.element);
            all.extend(
                with(launch, scalar, domain.format, number).map(|launch| Variant { launch, note }),
            );
        }
    }
    all
}

fn domain(scalar: &Scalar, range: Option<InputRange>) -> Option<Domain> {
    let format = scalar_format_of(&scalar.element)?;
    match (scalar.element.name(), range) {
        ("index", _) => Domain::within(format, INDICES),
        ("i1", _) | (_, None) => Some(Domain::whole(format)),
        (_, Some(range)) => Domain::within(format, range),
    }
}

/// `None` if the program assumes that the scalar is never this number.
fn with(launch: &Launch, scalar: &Scalar, format: Format, number: f64) -> Option<Launch> {
    let bits = bits_of(format, number) & mask(format);
    let mut launch = launch.clone();
    let words = launch.constants[scalar.word..].iter_mut().take(words_of(scalar));
    words.zip([bits as u32, (bits >> 32) as u32]).for_each(|(word, half)| *word = half);
    scalar.bounds.admits(bits.cast_signed()).then_some(launch)
}

/// The high word of an index stays as it is, if it has one.
fn words_of(scalar: &Scalar) -> usize {
    format_of(&scalar.element).map_or(1, |format| format.bits().div_ceil(32) as usize)
}

fn mask(format: Format) -> u64 {
    u64::MAX >> (64 - format.bits())
}
