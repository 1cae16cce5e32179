//! The unit of work: one conversation, and the spec to check it against.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::files::{self, name_of};
use crate::{
    finding::Finding,
    protocol::Decoded,
    spec::{Check, Compiled, Plan},
    text::{Source, Span},
    transport::live::Chat,
};

/// A spec file, compiled. All the jobs that it names share it.
pub(crate) struct Spec {
    pub path: PathBuf,
    pub compiled: Compiled,
}

/// One conversation to check, with or without a spec.
pub(crate) struct Job {
    pub spec: Option<Arc<Spec>>,
    /// The files that hold the conversation, in order.
    pub parts: Vec<FixtureFile>,
    pub content: Content,
}

/// Where the conversation of a job comes from.
pub(crate) enum Content {
    Files,
    /// The text of the only part, which is not on disk.
    Text(String),
    /// A live endpoint, after which the only part is named.
    Live(Box<Chat>),
}

/// A file that holds a conversation, or a part of one.
pub(crate) struct FixtureFile {
    pub path: PathBuf,
    /// What follows the `#` in `session.har#2`: which of its conversations is meant.
    conversation: Option<String>,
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
        }
    }

    /// A fixture that the target's package exports.
    pub(crate) fn of_package(fixture: &serde_json::Value) -> Self {
        let name = format!("package:{}", fixture["id"].as_str().unwrap_or("fixture"));
        Self {
            content: Content::Text(format!("{fixture:#}")),
            ..Self::bare([name.into()])
        }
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

    /// Which conversation of its files the job is about, if not all of them.
    pub(crate) fn conversation(&self) -> Option<&str> {
        let mut parts = self.parts.iter();
        parts.find_map(|part| part.conversation.as_deref())
    }

    pub(crate) fn checks(&self) -> &[Check] {
        self.plan().map_or(&[], |plan| &plan.checks)
    }

    pub(crate) fn plan(&self) -> Option<&Plan> {
        self.spec.as_ref().map(|spec| &spec.compiled.plan)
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
        if let Content::Text(text) = &self.content {
            return Ok(vec![Decoded {
                source: Source::new(name_of(self.path()), text.clone()),
                problem: None,
            }]);
        }
        self.parts.iter().map(FixtureFile::read).collect()
    }
}

impl FixtureFile {
    /// A `#` names a conversation only if there is no file with the whole name.
    pub(crate) fn new(path: PathBuf, named_at: Option<Span>) -> Self {
        let split = path.to_str().and_then(|path| path.rsplit_once('#'));
        let (path, conversation) = match split {
            Some((file, conversation)) if !path.exists() && Path::new(file).is_file() => {
                (file.into(), Some(conversation.into()))
            }
            _ => (path, None),
        };
        Self {
            path,
            conversation,
            named_at,
        }
    }

    fn read(&self) -> Result<Decoded, Box<Finding>> {
        files::read_input(&self.path).map_err(|finding| match self.named_at {
            Some(span) => Box::new(finding.at(span, "named here")),
            None => finding,
        })
    }
}
