//! The one table of AMD GPU names, and the grammar of a target ID.
//!
//! `cli/tests/it/targets.rs` holds the table against the pinned IREE, and the LLVM in it.

/// Each generic target and the processors that it serves, after LLVM's AMDGPUUsage.
#[rustfmt::skip]
pub const GENERICS: &[(&str, &[&str])] = &[
    ("gfx9-generic", &["gfx900", "gfx902", "gfx904", "gfx906", "gfx909", "gfx90c"]),
    ("gfx9-4-generic", &["gfx942", "gfx950"]),
    ("gfx10-1-generic", &["gfx1010", "gfx1011", "gfx1012", "gfx1013"]),
    ("gfx10-3-generic", &["gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036"]),
    ("gfx11-generic", &["gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151", "gfx1152", "gfx1153", "gfx1154"]),
    ("gfx11-7-generic", &["gfx1170", "gfx1171", "gfx1172"]),
    ("gfx12-generic", &["gfx1200", "gfx1201"]),
    ("gfx12-5-generic", &["gfx1250", "gfx1251"]),
    ("gfx13-generic", &["gfx1310"]),
];

/// Processors that belong to no generic.
#[rustfmt::skip]
pub const UNGROUPED: &[&str] = &[
    "gfx600", "gfx601", "gfx602",
    "gfx700", "gfx701", "gfx702", "gfx703", "gfx704", "gfx705",
    "gfx801", "gfx802", "gfx803", "gfx805", "gfx810",
    "gfx908", "gfx90a", "gfx1250-strict",
];

/// Each processor and the product names that IREE accepts for it.
pub const PRODUCTS: &[(&str, &[&str])] = &[
    ("gfx908", &["mi100"]),
    ("gfx90a", &["mi210", "mi250", "mi250x"]),
    ("gfx942", &["mi300a", "mi300x", "mi308x", "mi325x"]),
    ("gfx950", &["mi350x", "mi355x"]),
    ("gfx1100", &["rx7900xt", "rx7900xtx", "w7800", "w7900"]),
    ("gfx1101", &["rx7700xt", "rx7800xt", "v710", "w7700"]),
    ("gfx1103", &["phoenix"]),
    ("gfx1150", &["strix-point"]),
    ("gfx1151", &["strix-halo"]),
    ("gfx1200", &["rx9060xt"]),
    ("gfx1201", &["r9700", "rx9070", "rx9070xt"]),
    ("gfx1250", &["mi455x"]),
];

/// What HSA puts before a target ID in the name of an ISA.
const TRIPLE: &str = "amdgcn-amd-amdhsa--";

type Groups = &'static [(&'static str, &'static [&'static str])];

fn group_of(groups: Groups, name: &str) -> Option<&'static str> {
    let holds = |members: &[&str]| members.iter().any(|m| m.eq_ignore_ascii_case(name));
    groups.iter().find(|group| holds(group.1)).map(|group| group.0)
}

/// The generic that serves `processor`.
pub fn generic_of(processor: &str) -> Option<&'static str> {
    group_of(GENERICS, processor)
}

/// The processor or generic that `name` (either of those, or a product) stands for.
pub fn builtin(name: &str) -> Option<&'static str> {
    GENERICS
        .iter()
        .flat_map(|(generic, members)| members.iter().chain([generic]))
        .chain(UNGROUPED)
        .copied()
        .find(|known| known.eq_ignore_ascii_case(name))
        .or_else(|| group_of(PRODUCTS, name))
}

/// The name in a target ID, or else the part of it that is no feature.
pub fn processor_of(id: &str) -> Result<&str, &str> {
    let id = id.trim_ascii();
    let mut parts = id.strip_prefix(TRIPLE).unwrap_or(id).split(':');
    let name = parts.next().unwrap_or_default();
    let is_feature = |part: &str| {
        ["sramecc+", "sramecc-", "xnack+", "xnack-"]
            .iter()
            .any(|feature| feature.eq_ignore_ascii_case(part))
    };
    parts.find(|part| !is_feature(part)).map_or(Ok(name), Err)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_match_whole_and_in_any_case() {
        assert_eq!(builtin("GFX90A"), Some("gfx90a"));
        assert_eq!(builtin("MI300X"), Some("gfx942"));
        assert_eq!(builtin("gfx11-generic"), Some("gfx11-generic"));
        for near in ["gfx90", "gfx11", "gfx9420", "mi300", ""] {
            assert_eq!(builtin(near), None, "{near}");
        }
    }

    #[test]
    fn every_product_is_a_known_processor() {
        for (processor, _) in PRODUCTS {
            assert_eq!(builtin(processor), Some(*processor));
        }
    }

    #[test]
    fn features_come_in_any_order() {
        assert_eq!(processor_of("gfx942:xnack-:sramecc+\n"), Ok("gfx942"));
        assert_eq!(processor_of("amdgcn-amd-amdhsa--gfx90a:xnack+"), Ok("gfx90a"));
        assert_eq!(processor_of("gfx942:xnack"), Err("xnack"));
    }
}
