//! SDK versions, and conditions on them.

use crate::toml::Item;
use semver::{Version, VersionReq};
use ukembed_diagnostics::{Diagnostic, Error, Result};

/// The SDK versions that a build is for.
#[derive(Clone, Debug, Default)]
pub struct Sdks(Vec<(String, Version)>);

impl Sdks {
    /// Reads items such as `rocm=6.3.2`. A later one for the same SDK wins.
    pub fn parse(items: &[String]) -> Result<Self> {
        let parse = |item: &String| {
            let (name, text) = item.split_once('=').filter(|(name, _)| !name.trim().is_empty())?;
            Some((name.trim().to_ascii_lowercase(), version(text)?))
        };
        let invalid = |item| {
            Error::Setup(format!("`{item}` is not an SDK and its version, such as rocm=6.3.2"))
        };
        let mut sdks = Vec::new();
        for item in items {
            sdks.push(parse(item).ok_or_else(|| invalid(item))?);
        }
        Ok(Self(sdks))
    }

    fn version_of(&self, sdk: &str) -> Option<&Version> {
        self.0.iter().rfind(|(name, _)| name == sdk).map(|(_, version)| version)
    }
}

/// The first three numbers. ROCm writes `6.3.2-66` and `7.0.0rc1`, and neither suffix makes it
/// an earlier SDK, as a semver pre-release would.
fn version(text: &str) -> Option<Version> {
    let text = text.trim();
    let numbers = text.strip_prefix('v').unwrap_or(text);
    let numbers = numbers.split(|c: char| !c.is_ascii_digit() && c != '.').next()?;
    let mut parts = [0; 3];
    for (part, number) in parts.iter_mut().zip(numbers.split('.')) {
        *part = number.parse().ok()?;
    }
    (!text.contains([',', '=', ' '])).then(|| Version::new(parts[0], parts[1], parts[2]))
}

/// A `default-when` table: every SDK in it must meet its requirement.
#[derive(Debug)]
pub(crate) struct Condition(Vec<(String, VersionReq)>);

impl Condition {
    pub(crate) fn read(table: Item<'_>) -> std::result::Result<Self, Box<Diagnostic>> {
        let requirement = |entry: Item<'_>| {
            let text = entry.string()?.trim();
            // A bare version would be Cargo's caret requirement, which few would mean here.
            let parsed =
                text.parse().ok().filter(|_| !text.starts_with(|c: char| c.is_ascii_digit()));
            let parsed = parsed.ok_or_else(|| {
                entry.expected("a comparison, such as \">=6.3.2\" or \">=6.3, <7\"")
            })?;
            Ok((entry.key.to_ascii_lowercase(), parsed))
        };
        table
            .entries()?
            .into_iter()
            .map(requirement)
            .collect::<std::result::Result<_, _>>()
            .map(Self)
    }

    /// Whether it holds, or else the SDK whose version would tell.
    pub(crate) fn holds(&self, sdks: &Sdks) -> std::result::Result<bool, &str> {
        if self
            .0
            .iter()
            .any(|(sdk, wanted)| sdks.version_of(sdk).is_some_and(|v| !wanted.matches(v)))
        {
            return Ok(false);
        }
        self.0
            .iter()
            .find(|(sdk, _)| sdks.version_of(sdk).is_none())
            .map_or(Ok(true), |(sdk, _)| Err(sdk))
    }
}

#[test]
fn versions_compare_as_numbers() {
    let condition = Condition(vec![("rocm".into(), ">=6.3.2".parse().unwrap())]);
    let holds = |item: &str| condition.holds(&Sdks::parse(&[item.into()]).unwrap());
    for newer in ["rocm=6.10", "ROCm = 6.3.2-66\n", "rocm=7.0.0rc1", "rocm=10", "rocm=6.3.2.1"] {
        assert_eq!(holds(newer), Ok(true), "{newer}");
    }
    assert_eq!(holds("rocm=6.3"), Ok(false));
    assert_eq!(holds("cuda=12"), Err("rocm"));
    for bad in ["6.3", "rocm=", "rocm=six", "=6", "rocm=6..3", "rocm=6,3"] {
        assert!(Sdks::parse(&[bad.into()]).is_err(), "{bad}");
    }
}
