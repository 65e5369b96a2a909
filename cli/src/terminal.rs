//! Standard output, standard error, and the progress bar between them.

use indicatif::{ProgressBar, ProgressStyle};
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use ukembed_diagnostics::{Diagnostic, Error, Result};
use ukembed_host::{env, output, printable, trace};
use ukembed_report::formats::{ShownFindings, figures_table, summary, without_workflow_commands};
use ukembed_verify::{Progress, Verification};

#[derive(Debug, Default)]
pub struct Terminal {
    color: bool,
    /// Whether GitHub Actions reads standard error for commands.
    is_read_by_github: AtomicBool,
    hides_findings: AtomicBool,
    shown: Mutex<ShownFindings>,
    bar: Mutex<Option<ProgressBar>>,
}

impl Terminal {
    pub fn new() -> Arc<Self> {
        let color =
            io::stderr().is_terminal() && env::var("NO_COLOR").is_none_or(|value| value.is_empty());
        Arc::new(Self { color, ..Self::default() })
    }

    /// Writes a result to standard output.
    pub fn print(&self, text: &str) -> Result<()> {
        Ok(output::print(text.as_bytes())?)
    }

    pub fn say_no_workflow_commands(&self) {
        self.is_read_by_github.store(true, Ordering::Relaxed);
    }

    pub fn show_tools(self: &Arc<Self>) {
        let terminal = self.clone();
        trace::listen(Box::new(move |line| terminal.say_above_the_bar(&printable(line))));
    }

    /// For a form of the report that shows them itself.
    pub fn hide_findings(&self) {
        self.hides_findings.store(true, Ordering::Relaxed);
    }

    /// Ends the progress bar, and writes to standard error.
    pub fn say(&self, text: &str) {
        self.update("", 0, 0);
        self.say_above_the_bar(text);
    }

    fn say_above_the_bar(&self, text: &str) {
        let is_read_by_github = self.is_read_by_github.load(Ordering::Relaxed);
        let text = if is_read_by_github { &without_workflow_commands(text) } else { text };
        let write = || drop(writeln!(io::stderr(), "{text}"));
        match &*self.bar.lock().unwrap_or_else(PoisonError::into_inner) {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }

    pub fn error(&self, error: &Error) {
        self.say(&error.render(self.color));
    }

    /// Shows all of these that were not shown when they were found.
    pub fn diagnostics(&self, diagnostics: &[Diagnostic]) {
        self.update("", 0, 0);
        self.show(|shown| shown.the_rest(diagnostics));
    }

    fn show(&self, messages: impl FnOnce(&mut ShownFindings) -> Vec<Diagnostic>) {
        if !self.hides_findings.load(Ordering::Relaxed) {
            let mut shown = self.shown.lock().unwrap_or_else(PoisonError::into_inner);
            for message in messages(&mut shown) {
                self.say_above_the_bar(&(message.render(self.color) + "\n"));
            }
        }
    }

    /// Shows a report, and returns whether it passed.
    pub fn report(&self, report: Verification) -> bool {
        self.diagnostics(&report.diagnostics);
        self.say(&(figures_table(&report.figures) + &summary(&report)));
        report.passed()
    }
}

impl Progress for Terminal {
    fn found(&self, findings: &[Diagnostic]) {
        self.show(|shown| shown.new_causes(findings));
    }

    /// The bar draws on a terminal only.
    fn update(&self, stage: &str, done: usize, total: usize) {
        let mut bar = self.bar.lock().unwrap_or_else(PoisonError::into_inner);
        if done == 0 || done == total {
            bar.take().inspect(|bar| bar.finish_and_clear());
        }
        if done == 0 && total > 0 && io::stderr().is_terminal() {
            let style = ProgressStyle::with_template("{msg} [{bar:30}] {pos}/{len} {elapsed}");
            let style = style.unwrap_or(ProgressStyle::default_bar()).progress_chars("=> ");
            let fresh =
                ProgressBar::new(total as u64).with_style(style).with_message(stage.to_owned());
            bar.insert(fresh).enable_steady_tick(Duration::from_millis(200));
        }
        bar.as_ref().inspect(|bar| bar.set_position(done as u64));
    }
}
