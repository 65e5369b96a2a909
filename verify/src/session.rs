//! The toolchain and cache of one verification.

use crate::cache::Cache;
use crate::options::Options;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use ukembed_catalog::{Level, lock, named_files};
use ukembed_diagnostics::{Error, Result, Source, Target};
use ukembed_host::{env, jobs};
use ukembed_iree::spelling::RUNNER;
use ukembed_iree::{
    Facts, HOW_TO_GET_IREE, IREE_DIR, PINNED_RELEASE, Parsed, Question, Reply, Toolchain,
};
use ukembed_model::{Generic, Intrinsic};

pub struct Session<'a> {
    pub options: &'a Options,
    pub level: Level,
    pub tools: Toolchain,
    pub cache: Cache,
    health: OnceLock<ukembed_host::Result<()>>,
}

impl<'a> Session<'a> {
    /// `None` when there is no IREE to be found.
    pub fn try_open(options: &'a Options, level: Level) -> Result<Option<Self>> {
        let Some(tools) = find_tools(options, level)? else { return Ok(None) };
        let cache = match &options.prepared {
            Some(files) => Cache::prepared(files)?,
            None => Cache::new(options.cache_dir(), &tools.identity()),
        };
        Ok(Some(Self { options, level, tools, cache, health: OnceLock::new() }))
    }

    pub fn open(options: &'a Options, level: Level) -> Result<Self> {
        Self::try_open(options, level)?
            .ok_or_else(|| Error::Setup(format!("iree-opt was not found\n{HOW_TO_GET_IREE}")))
    }

    pub fn release(&self) -> Result<String> {
        Ok(self.cache.get_or(&self.cache.key("release", &[]), || self.tools.release())?)
    }

    /// `None` for a processor that IREE does not know.
    pub fn facts(&self, processor: &Target) -> Result<Option<Facts>> {
        let key = self.cache.key("target", &[processor.as_str().as_bytes()]);
        let target: String = self.cache.get_or(&key, || self.tools.describe(processor.as_str()))?;
        Ok(Facts::read(&target))
    }

    /// Whether an intrinsic compiles for a processor. One that gets no answer is tried again next time.
    pub fn compiles(&self, processor: &Target, intrinsic: &Intrinsic) -> Result<Option<bool>> {
        let processor = processor.as_str();
        let key = self.cache.key("intrinsic", &[processor.as_bytes(), intrinsic.name.as_bytes()]);
        if let Some(answer) = self.cache.get(&key) {
            return Ok(Some(answer));
        }
        let answer =
            self.tools.compiles(processor, &ukembed_probes::intrinsic_trials(intrinsic))?;
        Ok(answer.inspect(|answer| self.cache.put(&key, answer)))
    }

    /// A reply to each question. Those that the cache lacks are asked in one process, each once.
    pub fn replies(&self, questions: &[Question]) -> Result<Vec<Reply>> {
        let key = |question: &Question| self.cache.key("question", &[question.as_bytes()]);
        let mut replies = HashMap::new();
        let mut open = Vec::new();
        for question in questions {
            if !replies.contains_key(question.as_bytes()) {
                let cached: Option<Reply> = self.cache.get(&key(question));
                if cached.is_none() {
                    open.push(question);
                }
                replies.insert(question.as_bytes(), cached);
            }
        }
        for (question, reply) in open.iter().zip(self.tools.ask(&open)?) {
            self.cache.put(&key(question), &reply);
            replies.insert(question.as_bytes(), Some(reply));
        }
        Ok(questions.iter().filter_map(|question| replies[question.as_bytes()].clone()).collect())
    }

    /// A function of a valid file, as text whose locations are in `file`.
    pub fn function_text(&self, source: &Source, name: &str, file: &str) -> Result<String> {
        let text = ukembed_model::function_text(&self.generic(source)?, name, file);
        text.ok_or_else(|| printed_differently(source))
    }

    /// A valid file in generic form.
    pub fn generic(&self, source: &Source) -> Result<Generic> {
        let key = self.cache.key("generic", &[&source.bytes]);
        self.cache.get_or(&key, || match self.tools.parse(&source.bytes)? {
            Parsed::Valid(generic) => Ok(generic),
            Parsed::Invalid(_) => Err(printed_differently(source)),
        })
    }

    /// Text that changes with each object file that compiling these texts would read.
    pub fn objects_in(&self, texts: &[&str]) -> Result<String> {
        let paths = texts.iter().flat_map(|text| named_files::objects(text));
        paths.map(|path| lock::object_digest(&path)).collect()
    }

    /// Call this before blaming a file for what may be a broken tool.
    pub fn check_health(&self) -> Result<()> {
        Ok(self.health.get_or_init(|| self.tools.check_health()).clone()?)
    }

    /// Works through `items` in parallel, showing progress.
    pub fn map<T: Sync, R: Send + Sync>(
        &self,
        stage: &str,
        items: &[T],
        work: impl Fn(&T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let done = AtomicUsize::new(0);
        self.options.update(stage, 0, items.len());
        jobs::map(items, |item| {
            let result = work(item);
            self.options.update(stage, done.fetch_add(1, Ordering::Relaxed) + 1, items.len());
            result
        })
    }
}

fn find_tools(options: &Options, level: Level) -> Result<Option<Toolchain>> {
    if !options.tools.is_empty() {
        return Ok(Some(Toolchain::of_programs(&options.tools, options.timeout)?));
    }
    if !options.install_iree || env::path(IREE_DIR).is_some() {
        return Ok(Toolchain::find(options.timeout)?);
    }
    let dir = install(None, options)?;
    if level == Level::Run {
        // Few catalogs need it, and each probe that does says so if it is missing.
        let _ = install_runner(PINNED_RELEASE, options);
    }
    Ok(Some(Toolchain::installed_in(dir, options.timeout)))
}

fn printed_differently(source: &Source) -> Error {
    Error::Setup(format!("iree-opt did not print {} again as it had before", source.path))
}

/// Installs a release, by default the pinned one, and returns its folder.
pub fn install(release: Option<&str>, options: &Options) -> Result<PathBuf> {
    let release = release.unwrap_or(PINNED_RELEASE);
    let stage = format!("Installing IREE {release}");
    let dir = ukembed_iree::install(release, &|| options.update(&stage, 0, 1));
    options.update(&stage, 1, 1);
    Ok(dir?)
}

/// Adds the tool that runs IREE's CPU back end to a release that is installed.
pub fn install_runner(release: &str, options: &Options) -> Result<()> {
    let stage = format!("Installing {RUNNER} {release}");
    let installed = ukembed_iree::install_runner(release, &|| options.update(&stage, 0, 1));
    options.update(&stage, 1, 1);
    Ok(installed?)
}

/// The tools that verification would use, as `key: value` lines.
pub fn describe_toolchain(options: &Options) -> Result<String> {
    let session = Session::open(options, Level::Lit)?;
    session.check_health()?;
    let tools = &session.tools;
    let filecheck = ukembed_iree::filecheck::find(Some(tools));
    Ok(format!(
        "release: {}\nfolder: {}\nfound through: {}\nFileCheck: {}\n{RUNNER}: {}\n",
        session.release()?,
        tools.dir().display(),
        tools.origin(),
        filecheck.map_or("not found".into(), |path| path.display().to_string()),
        tools.runner().map_or("not found".into(), |path| path.display().to_string()),
    ))
}
