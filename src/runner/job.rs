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
};

pub(crate) struct Spec {
    pub path: PathBuf,
    pub compiled: Compiled,
}

/// One conversation to check, with or without a spec.
pub(crate) struct Job {
    pub spec: Option<Arc<Spec>>,
    /// Each file, with the place in the spec that names it.
    pub parts: Vec<(PathBuf, Option<Span>)>,
    /// The content of the only part, if it is not on disk.
    pub text: Option<String>,
}

impl Job {
    pub(crate) fn bare(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        Self {
            spec: None,
            parts: paths.into_iter().map(|path| (path, None)).collect(),
            text: None,
        }
    }

    pub(crate) fn of_package(fixture: &serde_json::Value) -> Self {
        let name = format!("package:{}", fixture["id"].as_str().unwrap_or("fixture"));
        Self {
            text: Some(format!("{fixture:#}")),
            ..Self::bare([name.into()])
        }
    }

    /// The spec, or else the fixture.
    pub(crate) fn path(&self) -> &Path {
        self.spec
            .as_ref()
            .map_or(&self.parts[0].0, |spec| &spec.path)
    }

    pub(crate) fn checks(&self) -> &[Check] {
        self.plan().map_or(&[], |plan| &plan.checks)
    }

    pub(crate) fn plan(&self) -> Option<&Plan> {
        self.spec.as_ref().map(|spec| &spec.compiled.plan)
    }

    pub(crate) fn spec_sources(&self) -> &[Arc<Source>] {
        self.spec
            .as_ref()
            .map_or(&[], |spec| &spec.compiled.sources)
    }

    pub(crate) fn spec_name(&self) -> Option<String> {
        self.spec.as_ref().map(|spec| name_of(&spec.path))
    }

    pub(crate) fn read(&self) -> Result<Vec<Decoded>, Box<Finding>> {
        if let Some(text) = &self.text {
            return Ok(vec![Decoded {
                source: Source::new(name_of(self.path()), text.clone()),
                problem: None,
            }]);
        }
        let read = |(path, span): &(PathBuf, Option<Span>)| {
            files::read_input(path).map_err(|finding| {
                Box::new(
                    span.iter()
                        .fold(*finding, |finding, span| finding.at(*span, "named here")),
                )
            })
        };
        self.parts.iter().map(read).collect()
    }
}
