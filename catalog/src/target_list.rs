//! Target lists as people and tools write them.

use crate::{SortedSet, Targets};
use ukembed_diagnostics::{Error, Result, Target};

/// TheRock's families: each processor's series, and its kind of device.
#[rustfmt::skip]
const FAMILIES: &[(&str, &str, &[&str])] = &[
    ("gfx900", "dgpu", &["gfx900"]),
    ("gfx906", "dgpu", &["gfx906"]),
    ("gfx908", "dcgpu", &["gfx908"]),
    ("gfx90a", "dcgpu", &["gfx90a"]),
    ("gfx90c", "igpu", &["gfx90c"]),
    ("gfx94X", "dcgpu", &["gfx942"]),
    ("gfx950", "dcgpu", &["gfx950"]),
    ("gfx101X", "dgpu", &["gfx1010", "gfx1011", "gfx1012"]),
    ("gfx103X", "dgpu", &["gfx1030", "gfx1031", "gfx1032", "gfx1034"]),
    ("gfx103X", "igpu", &["gfx1033", "gfx1035", "gfx1036"]),
    ("gfx110X", "dgpu", &["gfx1100", "gfx1101", "gfx1102"]),
    ("gfx110X", "igpu", &["gfx1103"]),
    ("gfx115X", "igpu", &["gfx1150", "gfx1151", "gfx1152", "gfx1153"]),
    ("gfx120X", "dgpu", &["gfx1200", "gfx1201"]),
    ("gfx125X", "dcgpu", &["gfx1250"]),
];

/// What older versions of `rocm_agent_enumerator` print for the CPU.
const CPU: &str = "gfx000";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TargetList {
    All,
    Only(SortedSet<Target>),
    /// It names no target. The text says where it came from.
    Empty(String),
    /// Nobody chose, though the variable that the text names is set. It selects as `All` does.
    Blank(String),
}

impl TargetList {
    /// `detect` gives this machine's GPUs as another list. It is called for `native` alone.
    pub fn parse(
        text: &str,
        known: &Targets,
        origin: &str,
        detect: &dyn Fn() -> Result<String>,
    ) -> Result<Self> {
        let mut targets = SortedSet::default();
        let mut all = false;
        let mut cpu = false;
        for item in Self::items(text) {
            match item.to_ascii_lowercase().as_str() {
                "all" => all = true,
                CPU => cpu = true,
                "native" => {
                    let found = detect()?;
                    for id in Self::gpus(&found) {
                        targets.insert(known.parse(id, &[])?);
                    }
                }
                _ => targets.extend(expand(item, known)?),
            }
        }
        if cpu && !all && targets.is_empty() {
            return Err(Error::Setup(format!(
                "the target list names no GPU: `{CPU}` is the CPU\nTo build for no GPU, give an empty list."
            )));
        }
        Ok(match (all, targets.is_empty()) {
            (true, _) => Self::All,
            (false, true) => Self::Empty(origin.into()),
            (false, false) => Self::Only(targets),
        })
    }

    pub fn is_all(&self) -> bool {
        matches!(self, Self::All | Self::Blank(_))
    }

    /// The name of every family, some more than once.
    pub fn families() -> Vec<String> {
        let mut names = Vec::new();
        for (series, kind, _) in FAMILIES {
            names.extend(names_of_family(series, kind));
        }
        names
    }

    /// The GPUs in an enumerator's output.
    pub fn gpus(output: &str) -> impl Iterator<Item = &str> {
        Self::items(output).filter(|item| item.starts_with("gfx") && *item != CPU)
    }

    /// Quotes and backslashes are what is left of a list that passed through CMake or a shell.
    fn items(text: &str) -> impl Iterator<Item = &str> {
        text.split(|c: char| c.is_whitespace() || ";,\"'\\\u{feff}".contains(c))
            .filter(|item| !item.is_empty())
    }
}

fn names_of_family(series: &str, kind: &str) -> [String; 3] {
    [format!("{series}-{kind}"), format!("{series}-all"), format!("{kind}-all")]
}

fn expand(item: &str, known: &Targets) -> Result<Vec<Target>> {
    let mut members = Vec::new();
    for (series, kind, processors) in FAMILIES {
        if names_of_family(series, kind).iter().any(|name| name.eq_ignore_ascii_case(item)) {
            members.extend(processors.iter().filter_map(|name| known.find(name)));
        }
    }
    if !members.is_empty() && known.find(item).is_none() {
        return Ok(members);
    }
    let mut others = TargetList::families();
    others.extend(["all".into(), "native".into()]);
    Ok(vec![known.parse(item, &others)?])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> String {
        let detect = || Ok("gfx000\ngfx1100\ngfx1100\n".into());
        match TargetList::parse(text, &Targets::default(), "here", &detect) {
            Ok(TargetList::All | TargetList::Blank(_)) => "ALL".into(),
            Ok(TargetList::Only(targets)) => ukembed_diagnostics::join(targets),
            Ok(TargetList::Empty(origin)) => format!("EMPTY from {origin}"),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn lists_as_people_write_them() {
        for (text, expected) in [
            ("gfx942;;GFX90A, gfx942\r\n", "gfx90a, gfx942"),
            ("\"gfx942\\;gfx950\"", "gfx942, gfx950"),
            ("gfx90a:xnack+;gfx90a:xnack-:sramecc+", "gfx90a"),
            ("MI300X rx9070xt", "gfx1201, gfx942"),
            ("gfx94X-dcgpu,gfx120x-all", "gfx1200, gfx1201, gfx942"),
            ("gfx110X-all", "gfx1100, gfx1101, gfx1102, gfx1103"),
            ("gfx110X-dgpu", "gfx1100, gfx1101, gfx1102"),
            ("dcgpu-all", "gfx1250, gfx908, gfx90a, gfx942, gfx950"),
            ("gfx9-4-generic;gfx11-generic", "gfx11-generic, gfx9-4-generic"),
            ("gfx000\ngfx942\n", "gfx942"),
            ("Native;gfx942", "gfx1100, gfx942"),
            ("gfx942;All", "ALL"),
            (" ; ", "EMPTY from here"),
        ] {
            assert_eq!(parse(text), expected, "{text:?}");
        }
    }

    #[test]
    fn a_wrong_name_is_never_dropped() {
        for (text, expected) in [
            ("gfx924", "nearest known one is `gfx942`"),
            ("all;gfx11-generc", "nearest known one is `gfx11-generic`"),
            ("gfx94", "unknown target `gfx94`"),
            ("gfx94X-dcpu", "`gfx94X-dcgpu`"),
            ("gfx942:gfx950", "`gfx950` in `gfx942:gfx950` is not a target feature"),
            ("gfx000", "names no GPU"),
        ] {
            assert!(parse(text).contains(expected), "{text}: {}", parse(text));
        }
    }

    #[test]
    fn families_hold_known_processors() {
        for name in FAMILIES.iter().flat_map(|family| family.2) {
            assert!(Target::builtin(name).is_some(), "{name}");
        }
    }
}
