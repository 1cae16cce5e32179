//! The unit of work: one conversation, and the spec to check it against.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::files::{self, name_of};
use crate::{
    finding::Finding,
    protocol::Decoded,
    spec::{Check, Compiled, PACKAGE_PREFIX, Plan, Scenario},
    text::{Source, Span},
    transport::live::Chat,
};

/// A spec file, compiled. All the jobs that it names share it.
pub(crate) struct Spec {
    pub path: PathBuf,
    pub compiled: Compiled,
}

/// One conversation to check, with or without a spec.
#[derive(Clone)]
pub(crate) struct Job {
    pub spec: Option<Arc<Spec>>,
    /// The files that hold the conversation, in order.
    pub parts: Vec<FixtureFile>,
    pub content: Content,
    /// Its file is not the first of a `fixture each` that is run.
    pub follows_another: bool,
}

/// Where the conversation of a job comes from.
#[derive(Clone)]
pub(crate) enum Content {
    Files,
    /// The text of the only part, which is not on disk.
    Text(String),
    /// The package of the target, which has yet to be asked. With the place where a spec names the fixture.
    InPackage(Option<Span>),
    /// A live endpoint, after which the only part is named.
    Live(Box<Chat>),
    /// A scenario of the spec, after which the only part is named.
    Scenario(Arc<Scenario>),
}

/// A file that holds a conversation, or a part of one.
#[derive(Clone)]
pub(crate) struct FixtureFile {
    pub path: PathBuf,
    /// What follows the `#` in `session.har#2`: which of its conversations is meant.
    conversation: Option<String>,
    /// Which of a package's fixtures with this id it is, if it is not the first.
    pub number: Option<usize>,
    /// The place in the spec that names it.
    named_at: Option<Span>,
}

impl Job {
    /// One conversation in these files, with no spec.
    pub(crate) fn bare(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        let parts = paths.into_iter().map(|path| FixtureFile::new(path, None));
        Self {
            spec: None,
            parts: parts.collect(),
            content: Content::Files,
            follows_another: false,
        }
    }

    /// As [`Self::bare`], but `package:ID` is a fixture of the target's package, unless a file has that name.
    pub(crate) fn named_by(paths: &[PathBuf]) -> Self {
        if let [path] = paths
            && let Some(id) = name_of(path).strip_prefix(PACKAGE_PREFIX)
            && !path.exists()
        {
            return Self {
                parts: vec![FixtureFile::in_package(id)],
                content: Content::InPackage(None),
                ..Self::bare([])
            };
        }
        Self::bare(paths.iter().cloned())
    }

    /// One for each fixture that the target's package exports.
    pub(crate) fn all_of_package(fixtures: &[serde_json::Value]) -> Vec<Self> {
        let mut counts = foldhash::HashMap::<_, usize>::default();
        let mut jobs = Vec::new();
        for fixture in fixtures {
            let id = fixture["id"].as_str().unwrap_or("fixture");
            let count = counts.entry(id).or_default();
            *count += 1;
            let part = FixtureFile {
                number: (*count > 1).then_some(*count),
                ..FixtureFile::in_package(id)
            };
            jobs.push(Self {
                parts: vec![part],
                content: Content::Text(format!("{fixture:#}")),
                ..Self::bare([])
            });
        }
        jobs
    }

    pub(crate) fn is_of_package(&self) -> bool {
        matches!(self.content, Content::Text(_) | Content::InPackage(_))
            && name_of(&self.parts[0].path).starts_with(PACKAGE_PREFIX)
    }

    /// Whether it is one of the package's fixtures, with no spec.
    pub(crate) fn is_bare_package_fixture(&self) -> bool {
        self.is_of_package() && self.spec.is_none()
    }

    pub(crate) fn of_chat(chat: &Chat) -> Self {
        Self {
            content: Content::Live(Box::new(chat.clone())),
            ..Self::bare([chat.endpoint.name().into()])
        }
    }

    /// The spec, or else the fixture.
    pub(crate) fn path(&self) -> &Path {
        match &self.spec {
            Some(spec) => &spec.path,
            None => &self.parts[0].path,
        }
    }

    pub(crate) fn fixture_paths(&self) -> impl Iterator<Item = &Path> {
        self.parts.iter().map(|part| part.path.as_path())
    }

    /// Whether each part is a file on disk, which can be read again, unlike stdin or a pipe.
    pub(crate) fn is_in_plain_files(&self) -> bool {
        self.fixture_paths().all(|it| it != "-" && it.is_file())
    }

    /// Which conversation of its files the job is about, if not all of them.
    pub(crate) fn conversation(&self) -> Option<&str> {
        let mut parts = self.parts.iter();
        parts.find_map(|part| part.conversation.as_deref())
    }

    pub(crate) fn checks(&self) -> &[Arc<Check>] {
        self.plan().map_or(&[], |plan| &plan.checks)
    }

    pub(crate) fn plan(&self) -> Option<&Plan> {
        match self.scenario() {
            Some(scenario) => Some(&scenario.plan),
            None => self.spec.as_ref().map(|spec| &spec.compiled.plan),
        }
    }

    pub(crate) fn scenario(&self) -> Option<&Scenario> {
        match &self.content {
            Content::Scenario(scenario) => Some(scenario),
            _ => None,
        }
    }

    /// The text of the spec and of the files that it uses.
    pub(crate) fn spec_sources(&self) -> &[Arc<Source>] {
        self.spec
            .as_ref()
            .map_or(&[], |spec| &spec.compiled.sources)
    }

    pub(crate) fn spec_name(&self) -> Option<String> {
        self.spec.as_ref().map(|spec| name_of(&spec.path))
    }

    /// The text of each part. The error is the first that cannot be read.
    pub(crate) fn read(&self) -> Result<Vec<Decoded>, Box<Finding>> {
        let text = match &self.content {
            Content::Text(text) => text.clone(),
            Content::Scenario(scenario) => {
                let events: Vec<_> = scenario.events.iter().map(|it| it.json.as_str()).collect();
                format!("[\n  {}\n]\n", events.join(",\n  "))
            }
            _ => return self.parts.iter().map(FixtureFile::read).collect(),
        };
        let source = Source::new(name_of(&self.parts[0].path), text);
        Ok(vec![Decoded::new(source, None)])
    }
}

impl FixtureFile {
    /// A `#` names a conversation only if there is no file with the whole name.
    pub(crate) fn new(path: PathBuf, named_at: Option<Span>) -> Self {
        let name = path.to_str().unwrap_or_default();
        let mut splits = name
            .rmatch_indices('#')
            .map(|(at, _)| (&name[..at], &name[at + 1..]));
        let (path, conversation) = match splits.find(|(file, _)| Path::new(file).is_file()) {
            Some((file, conversation)) if !path.exists() => {
                (file.into(), Some(conversation.into()))
            }
            _ => (path, None),
        };
        Self {
            path,
            conversation,
            number: None,
            named_at,
        }
    }

    /// Stands for the fixture with this id in the target's package.
    pub(super) fn in_package(id: &str) -> Self {
        Self {
            path: format!("{PACKAGE_PREFIX}{id}").into(),
            conversation: None,
            number: None,
            named_at: None,
        }
    }

    fn read(&self) -> Result<Decoded, Box<Finding>> {
        files::read_input(&self.path).map_err(|finding| match self.named_at {
            Some(span) => Box::new(finding.at(span, "named here")),
            None => finding,
        })
    }
}
