//! Bounds and divisors that no size meets together.

use super::*;
use ukembed_iree::ir::Loc;
use ukembed_iree::model::{Extent, SizeRule};

pub(super) const ID: &str = "empty-bounds";

pub(super) fn check(site: &Site<'_>, _: &Program<'_>) -> Vec<Diagnostic> {
    let (pattern, space) = (site.pattern, &site.space);
    let mut extents = space.extents.clone();
    extents.extend(pattern.ranges().iter().flatten().map(Extent::of));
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
            extents
                .push(product(site, rule).map_or(extent.clone(), |factors| extent.meet(&factors)));
        }
    }
    let mut faults: Vec<_> = extents
        .iter()
        .filter(|extent| extent.smallest().is_none())
        .map(|extent| fault(site, extent))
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

fn fault(site: &Site<'_>, extent: &Extent) -> Diagnostic {
    let multiple = if extent.multiple > 1 {
        format!("a multiple of {}, ", extent.multiple)
    } else {
        String::new()
    };
    let message = format!(
        "no size is {multiple}at least {} and at most {}",
        extent.min,
        extent.max.unwrap_or(i64::MAX)
    );
    let (last, others) = extent
        .sources
        .split_last()
        .map_or((Loc::default(), &[][..]), |(last, others)| (*last, others));
    let fault =
        site.error(ID, last, message).help("the lower bound comes first, and `{}` is no bound");
    others
        .iter()
        .fold(fault, |fault, at| fault.related(site.place(*at), "this constrains the same size"))
}
