//! lit's `%` substitutions.

use super::condition;

/// Stands for `%%` while the rest is substituted. No shell command can hold it.
const PERCENT: &str = "\0";

/// What DEFINE and REDEFINE have set, the latest first, which is the order in which they expand.
#[derive(Debug, Default)]
pub(super) struct Definitions(Vec<(String, String)>);

impl Definitions {
    pub(super) fn define(&mut self, body: &str, is_new: bool) -> Result<(), String> {
        let is_name = |name: &str| name.len() > 3 && name.starts_with("%{") && name.ends_with('}');
        let parts =
            body.split_once('=').map(|(name, value)| (name.trim(), value.trim().to_owned()));
        let (name, value) = parts
            .filter(|(name, _)| is_name(name))
            .ok_or("a definition reads `%{name} = value`")?;
        match (self.0.iter_mut().find(|(known, _)| known == name), is_new) {
            (None, true) => self.0.insert(0, (name.into(), value)),
            (Some(known), false) => known.1 = value,
            (Some(_), true) => return Err(format!("`{name}` is already defined")),
            (None, false) => return Err(format!("`{name}` is not defined yet")),
        }
        Ok(())
    }

    pub(super) fn expand(&self, command: &str, features: &[String]) -> Result<String, String> {
        let mut command = branches(&command.replace("%%", PERCENT), features)?;
        for (name, value) in &self.0 {
            command = command.replace(name, &value.replace("%%", PERCENT));
            if command.len() > 1 << 20 {
                return Err("its definitions expand to more than 1 MiB".into());
            }
        }
        Ok(command.trim().replace(PERCENT, "%%"))
    }
}

/// Resolves each `%if C %{A%} %else %{B%}`, the last first, so that a branch holds no other.
fn branches(command: &str, features: &[String]) -> Result<String, String> {
    let mut command = command.to_owned();
    while let Some((before, rest)) = command.rsplit_once("%if ") {
        let (condition, rest) = rest.split_once("%{").ok_or("`%if` lacks its `%{`")?;
        let (then, rest) = rest.split_once("%}").ok_or("`%if` lacks its `%}`")?;
        let (otherwise, rest) = match rest.trim_start().strip_prefix("%else") {
            Some(rest) => {
                let branch =
                    rest.trim_start().strip_prefix("%{").and_then(|rest| rest.split_once("%}"));
                branch.ok_or("`%else` lacks its `%{` or `%}`")?
            }
            None => ("", rest),
        };
        let branch = if condition::holds(condition, features)? { then } else { otherwise };
        command = [before, branch, rest].concat();
    }
    Ok(command)
}

/// The paths of one run, none of which holds a character that a shell would interpret.
pub(super) struct Paths {
    pub file: String,
    pub folder: String,
    /// `%t` is this and `.tmp`.
    pub temporary: String,
}

impl Paths {
    pub(super) fn substitute(&self, command: &str) -> String {
        let name = self.file.rsplit('/').next().unwrap_or_default();
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let temporary = format!("{}.tmp", self.temporary);
        let fixed = [
            ("%", "%"),
            ("{pathsep}", ":"),
            ("{fs-sep}", "/"),
            ("{fs-src-root}", "/"),
            ("{fs-tmp-root}", "/"),
        ];
        let names =
            [("basename_t", name), ("{s:basename}", name), ("{s:stem}", stem), ("{t:stem}", name)];
        let mut table: Vec<_> =
            fixed.iter().chain(&names).map(|(key, value)| (key.to_string(), *value)).collect();
        for (letter, path) in
            [("s", &self.file), ("S", &self.folder), ("p", &self.folder), ("t", &temporary)]
        {
            let forms = ["_", "/_", "{_:real}", "{/_:real}", "{/_:regex_replacement}"];
            table.extend(forms.map(|form| (form.replacen('_', letter, 1), path.as_str())));
            table.push((format!(":{letter}"), path.trim_start_matches('/')));
        }

        let (mut done, mut rest) = (String::new(), command);
        while let Some((before, after)) = rest.split_once('%') {
            let found = table
                .iter()
                .find_map(|(key, value)| Some((*value, after.strip_prefix(key.as_str())?)));
            let (value, after) = found.unwrap_or(("%", after));
            done.extend([before, value]);
            rest = after;
        }
        done + rest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_substituted_once() {
        let paths =
            Paths { file: "/d/a.mlir".into(), folder: "/d".into(), temporary: "/o/a.mlir".into() };
        assert_eq!(
            paths.substitute("%s %S/x %p %t.b %%s %%%s %{s:stem} %/s 5%"),
            "/d/a.mlir /d/x /d /o/a.mlir.tmp.b %s %/d/a.mlir a /d/a.mlir 5%"
        );
    }

    #[test]
    fn definitions_and_branches_nest() {
        let mut definitions = Definitions::default();
        definitions.define(" %{flag} = -a", true).unwrap();
        definitions.define(" %{run} = opt %{flag} %s", true).unwrap();
        definitions.define(" %{flag} = -b", false).unwrap();
        let command = "%{run} %if x %{1%} %else %{%if true %{2%}%} %%{run}";
        assert_eq!(definitions.expand(command, &[]).unwrap(), "opt -b %s 2 %%{run}");
    }
}
