//! RUN lines that turn on IREE's built-in files. They test the catalog only if the tools link its table.

use super::script::Line;
use crate::session::Session;
use std::sync::{Arc, OnceLock};
use ukembed_catalog::Selection;
use ukembed_diagnostics::{Diagnostic, Place, Result, Rule, Source};
use ukembed_iree::turns_on_built_ins;

pub(super) struct BuiltIns<'a> {
    session: &'a Session<'a>,
    files: Vec<&'a Arc<Source>>,
    /// The position of a file that the tools do not link.
    not_linked: OnceLock<ukembed_host::Result<Option<usize>>>,
}

impl<'a> BuiltIns<'a> {
    pub(super) fn new(session: &'a Session<'a>, selection: &Selection<'a>) -> Self {
        let files = selection.files().map(|file| &file.source).collect();
        Self { session, files, not_linked: OnceLock::new() }
    }

    /// The position of the first command that would test other files than the catalog's, and a warning.
    pub(super) fn first_misleading(
        &self,
        source: &Arc<Source>,
        commands: &[Line],
    ) -> Result<Option<(usize, Diagnostic)>> {
        let text = source.text();
        let with_switch = |(position, line): (usize, &Line)| {
            Some((position, turns_on_built_ins(&line.text, &text)?))
        };
        let Some((position, switch)) = commands.iter().enumerate().find_map(with_switch) else {
            return Ok(None);
        };
        let Some(why) = self.why_not_linked()? else { return Ok(None) };
        let message = format!(
            "the RUN lines of {} were not run from here on: `{switch}` would test the files that are built into IREE, and not the catalog's",
            source.path
        );
        let warning = Diagnostic::warning(Rule::Unchecked, message)
            .at(Place::new(source, commands[position].number, 0))
            .caused_by("built-ins".into())
            .note(why)
            .help("name tools that link this catalog's table: `tools` in Bazel, `TOOLS` in CMake, or `--tool`");
        Ok(Some((position, warning)))
    }

    fn why_not_linked(&self) -> Result<Option<String>> {
        let Session { tools, cache, .. } = self.session;
        if !tools.is_named() {
            return Ok(Some(format!("this IREE was found through {}", tools.origin())));
        }
        let not_linked = self.not_linked.get_or_init(|| {
            let files = Vec::from_iter(self.files.iter().map(|file| &file.bytes[..]));
            cache.get_or(&cache.key("linked", &files), || tools.first_not_linked(&files))
        });
        let path = not_linked.clone()?.map(|position| &self.files[position].path);
        Ok(path.map(|path| format!("the tools do not hold the text of {path}")))
    }
}
