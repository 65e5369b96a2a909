//! SDK versions, and conditions on them.

use crate::toml::{self, Item};
use semver::{Version, VersionReq};
use ukembed_diagnostics::{Error, Result};

/// The SDK versions that a build is for.
#[derive(Clone, Debug, Default)]
pub struct Sdks(Vec<(String, Version)>);

impl Sdks {
    /// Reads items such as `rocm=6.3.2`. A later one for the same SDK wins.
    pub fn parse(items: &[String]) -> Result<Self> {
        let mut sdks = Vec::new();
        for item in items {
            let (name, text) = item.split_once('=').unwrap_or_default();
            let Some(version) = version(text).filter(|_| !name.trim().is_empty()) else {
                let why = format!("`{item}` is not an SDK and its version, such as rocm=6.3.2");
                return Err(Error::Setup(why));
            };
            sdks.push((name.trim().to_ascii_lowercase(), version));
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
    pub(crate) fn read(table: Item<'_>) -> toml::Result<Self> {
        let mut requirements = Vec::new();
        for entry in table.entries()? {
            let text = entry.string()?.trim();
            // A bare version would be Cargo's caret requirement, which few would mean here.
            let parsed =
                text.parse().ok().filter(|_| !text.starts_with(|c: char| c.is_ascii_digit()));
            let parsed = parsed.ok_or_else(|| {
                entry.expected("a comparison, such as \">=6.3.2\" or \">=6.3, <7\"")
            })?;
            requirements.push((entry.key.to_ascii_lowercase(), parsed));
        }
        Ok(Self(requirements))
    }

    /// Whether it holds, or else the SDK whose version would tell.
    pub(crate) fn holds(&self, sdks: &Sdks) -> std::result::Result<bool, &str> {
        let mut unknown = None;
        for (sdk, wanted) in &self.0 {
            match sdks.version_of(sdk) {
                Some(version) if !wanted.matches(version) => return Ok(false),
                Some(_) => {}
                None => unknown = unknown.or(Some(sdk.as_str())),
            }
        }
        unknown.map_or(Ok(true), Err)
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
