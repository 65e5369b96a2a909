//! Putting values into a template.

/// The first line of each file.
pub(crate) const RUN_LINE: &str = "// RUN: iree-opt %s\n";

/// What each `$name` stands for. It is written `${name}` where a letter follows.
pub(crate) type Values = Vec<(&'static str, String)>;

/// A value may itself name others.
///
/// # Panics
///
/// If a name has no value. The templates are this crate's own, and tests fill in each.
pub(crate) fn fill(template: &str, values: &Values) -> String {
    let mut parts = template.split('$');
    let mut text = String::from(parts.next().unwrap_or_default());
    for part in parts {
        let ends_name = |c: char| !c.is_ascii_lowercase() && c != '_';
        let (name, rest) = match part.strip_prefix('{').and_then(|it| it.split_once('}')) {
            Some(in_braces) => in_braces,
            None => part.split_at(part.find(ends_name).unwrap_or(part.len())),
        };
        let Some((_, value)) = values.iter().find(|(known, _)| *known == name) else {
            panic!("a template names `${name}`, which has no value");
        };
        text += &fill(value, values);
        text += rest;
    }
    text
}

pub(crate) fn texts<const N: usize>(values: [(&'static str, &str); N]) -> Values {
    values.map(|(name, text)| (name, text.into())).into()
}

pub(crate) fn numbers<const N: usize>(values: [(&'static str, u32); N]) -> Values {
    values.map(|(name, number)| (name, number.to_string())).into()
}
