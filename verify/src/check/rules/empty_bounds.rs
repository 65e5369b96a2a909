//! Bounds and divisors that no size meets together.

use super::*;
use ukembed_iree::ir::Loc;
use ukembed_iree::model::{Extent, Native, SizeRule};

pub(super) const ID: &str = "empty-bounds";

pub(super) fn check(site: &Site<'_>, _: &Program<'_>) -> Vec<Diagnostic> {
    let (pattern, space) = (site.pattern, &site.space);
    let mut extents: Vec<(String, Extent)> = Vec::new();
    for (index, extent) in space.extents.iter().enumerate() {
        // Two types that disagree on several sizes are one fault.
        let is_known = |(_, other): &(_, Extent)| other.sources == extent.sources;
        if extent.smallest().is_none() && !extents.iter().any(is_known) {
            extents.push((extent_name(site, index), extent.clone()));
        }
    }
    for row in pattern.ranges() {
        let named = |(i, rule)| (format!("loop {i}"), Extent::of(rule));
        extents.extend(row.iter().enumerate().map(named));
    }
    // The rules that the space does not hold: on products, and on operands of unknown rank.
    let is_loose = |rule: &&SizeRule| {
        !rule.negated && space.extents_of(pattern, rule).is_none_or(|found| found.len() > 1)
    };
    let loose: Vec<_> = pattern.sizes.iter().filter(is_loose).collect();
    for (i, rule) in loose.iter().enumerate() {
        let is_same = |other: &&&SizeRule| {
            rule.operand.is_some() && (other.operand, &other.dims) == (rule.operand, &rule.dims)
        };
        if !loose[i + 1..].iter().any(|other| is_same(&other)) {
            let extent = loose[..i]
                .iter()
                .filter(is_same)
                .fold(Extent::of(rule), |all, other| all.meet(&Extent::of(other)));
            let extent =
                product(site, rule).map_or(extent.clone(), |factors| extent.meet(&factors));
            extents.push((rule_name(site, rule), extent));
        }
    }
    let mut faults: Vec<_> = extents
        .iter()
        .filter(|(_, extent)| extent.smallest().is_none())
        .map(|(name, extent)| fault(site, name, extent))
        .collect();
    for rule in pattern.sizes.iter().filter(|rule| rule.negated) {
        let Some([index]) =
            space.extents_of(pattern, rule).and_then(|found| <[_; 1]>::try_from(found).ok())
        else {
            continue;
        };
        let (admitted, excluded) = (&space.extents[index], Extent::of(rule));
        let both = admitted.meet(&excluded);
        if admitted.smallest().is_some()
            && (both.multiple, both.smallest(), both.max)
                == (admitted.multiple, admitted.smallest(), admitted.max)
        {
            faults.push(
                site.error(
                    ID,
                    rule.at,
                    "this negated test excludes every size that the others admit",
                )
                .help("drop or widen it"),
            );
        }
    }
    faults
}

/// The bounds that a product's factors put on it.
fn product(site: &Site<'_>, rule: &SizeRule) -> Option<Extent> {
    let factors =
        site.space.extents_of(site.pattern, rule)?.into_iter().map(|i| &site.space.extents[i]);
    factors.into_iter().try_fold(Extent { max: Some(1), ..Extent::default() }, |all, factor| {
        Some(Extent {
            min: all.min.saturating_mul(factor.smallest()?),
            max: all.max.zip(factor.max).map(|(a, b)| a.saturating_mul(b)),
            sources: [all.sources, factor.sources.clone()].concat(),
            ..all
        })
    })
}

/// What a rule tests, in words.
fn rule_name(site: &Site<'_>, rule: &SizeRule) -> String {
    let value = rule.operand.map_or("this value".into(), |operand| site.operand_name(operand));
    match rule.dims[..] {
        [dim] => format!("dimension {dim} of {value}"),
        [a, b] => format!("the product of dimensions {a} and {b} of {value}"),
        _ => "this loop".into(),
    }
}

/// An extent in words: as the last test of it has it, or else by the first operand that has it.
fn extent_name(site: &Site<'_>, index: usize) -> String {
    let (pattern, space) = (site.pattern, &site.space);
    let tests =
        |rule: &&SizeRule| !rule.negated && space.extents_of(pattern, rule) == Some(vec![index]);
    let first = || {
        space.operands.iter().find_map(|(operand, extents)| {
            let dim = extents.iter().position(|extent| *extent == index)?;
            Some(format!("dimension {dim} of {}", site.operand_name(*operand)))
        })
    };
    let tested = pattern.sizes.iter().rfind(tests).map(|rule| rule_name(site, rule));
    tested.or_else(first).unwrap_or(format!("loop {index}"))
}

/// Says that `name` can have no size.
pub(super) fn message(name: &str, extent: &Extent) -> String {
    let multiple = if extent.multiple > 1 {
        format!("a multiple of {}, ", extent.multiple)
    } else {
        String::new()
    };
    let (min, max) = (extent.min, extent.max.unwrap_or(i64::MAX));
    format!("no size of {name} is {multiple}at least {min} and at most {max}")
}

fn fault(site: &Site<'_>, name: &str, extent: &Extent) -> Diagnostic {
    let (last, others) = extent
        .sources
        .split_last()
        .map_or((Loc::default(), &[][..]), |(last, others)| (*last, others));
    let is_bound =
        |native: &Native| native.name.ends_with("IsBound") && extent.sources.contains(&native.at);
    let help = if site.pattern.natives.iter().any(is_bound) {
        "the lower bound comes first, and `{}` is no bound"
    } else {
        "the pattern can never match; widen or drop a condition"
    };
    let fault = site.error(ID, last, message(name, extent)).help(help);
    others
        .iter()
        .fold(fault, |fault, at| fault.related(site.place(*at), "this constrains the same size"))
}
