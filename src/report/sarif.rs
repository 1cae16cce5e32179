//! SARIF 2.1.0, which code-scanning tools read. Each type is the standard's object of that name.

use std::{collections::BTreeSet, path::Path};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

use super::{repository::Repository, summary};
use crate::{
    diagnostic::{Diagnostic, Excerpt, Page},
    finding::Rule,
    runner::{Run, Skip, Status, Suite},
    text::digest,
};

pub(super) fn suite(suite: &Suite) -> String {
    let log = SarifLog {
        schema: "https://json.schemastore.org/sarif-2.1.0.json",
        version: "2.1.0",
        runs: [SarifRun::of(suite)],
    };
    serde_json::to_string_pretty(&log).unwrap_or_default() + "\n"
}

/// The whole file.
#[derive(Serialize)]
struct SarifLog {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [SarifRun; 1],
}

/// One use of a tool, which for auic is a whole suite.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SarifRun {
    tool: Tool,
    invocations: [Invocation; 1],
    column_kind: &'static str,
    results: Vec<SarifResult>,
}

#[derive(Serialize)]
struct Tool {
    driver: ToolComponent,
}

/// auic itself, with the rules that the results name.
#[derive(Serialize)]
struct ToolComponent {
    name: &'static str,
    version: &'static str,
    rules: Vec<ReportingDescriptor>,
}

/// A rule.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ReportingDescriptor {
    id: &'static str,
    short_description: SarifMessage,
    full_description: SarifMessage,
    help: Help,
    properties: PropertyBag,
}

#[derive(Serialize)]
struct Help {
    text: String,
    markdown: &'static str,
}

#[derive(Serialize)]
struct PropertyBag {
    tags: [&'static str; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Invocation {
    /// Whether the checks could run, whatever they found.
    execution_successful: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tool_execution_notifications: Vec<Notification>,
}

/// A spec or case that was skipped.
#[derive(Serialize)]
struct Notification {
    level: &'static str,
    message: SarifMessage,
    locations: [Location; 1],
}

/// A diagnostic.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SarifResult {
    rule_id: &'static str,
    level: &'static str,
    message: SarifMessage,
    locations: [Location; 1],
    related_locations: Vec<Location>,
    partial_fingerprints: Fingerprints,
}

/// What makes a result the same alert in the next upload. GitHub reads only this key.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Fingerprints {
    primary_location_line_hash: String,
}

#[derive(Serialize)]
struct SarifMessage {
    text: String,
}

/// An excerpt, or a whole file.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Location {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<usize>,
    physical_location: PhysicalLocation,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<SarifMessage>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PhysicalLocation {
    artifact_location: ArtifactLocation,
    region: Region,
}

#[derive(Serialize)]
struct ArtifactLocation {
    uri: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: usize,
    start_column: usize,
    end_line: usize,
    end_column: usize,
}

impl SarifRun {
    fn of(suite: &Suite) -> Self {
        let settings_file = suite.invocation.settings_file.as_deref();
        let mut writer = Writer {
            repository: Repository::find(),
            settings_file: settings_file.unwrap_or("auic.toml"),
            occurrences: foldhash::HashMap::default(),
        };
        let mut results = Vec::new();
        for problem in &suite.problems {
            results.push(writer.result(problem, None));
        }
        // GitHub ignores `suppressions`, so an expected finding would open an alert.
        for run in &suite.runs {
            results.extend(run.unexpected().map(|it| writer.result(it, Some(run))));
        }
        let rules: BTreeSet<_> = suite.unexpected().map(|it| it.rule).collect();
        let skips = suite.runs.iter().flat_map(|run| &run.skips);
        let driver = ToolComponent {
            name: "auic",
            version: env!("CARGO_PKG_VERSION"),
            rules: rules.into_iter().map(ReportingDescriptor::of).collect(),
        };
        Self {
            tool: Tool { driver },
            invocations: [Invocation {
                execution_successful: suite.status() != Status::CouldNotRun,
                tool_execution_notifications: skips.map(|it| writer.notification(it)).collect(),
            }],
            column_kind: "unicodeCodePoints",
            results,
        }
    }
}

impl ReportingDescriptor {
    fn of(rule: Rule) -> Self {
        let page = Page::of(rule.name()).unwrap_or(Page { body: rule.name() });
        let summary = || SarifMessage {
            text: page.summary().into(),
        };
        Self {
            id: rule.name(),
            short_description: summary(),
            full_description: summary(),
            help: Help {
                text: page.text(),
                markdown: page.body,
            },
            properties: PropertyBag {
                tags: [rule.code()],
            },
        }
    }
}

/// Places and fingerprints the results of one log.
struct Writer<'s> {
    repository: Repository,
    settings_file: &'s str,
    /// How many results have had each digest.
    occurrences: foldhash::HashMap<String, usize>,
}

impl Writer<'_> {
    /// GitHub refuses a whole log for one result without a place. So what is in no file, such as a
    /// live answer, stands at its spec, or else at the settings.
    fn result(&mut self, diagnostic: &Diagnostic, run: Option<&Run>) -> SarifResult {
        let is_file = |name: &str| Path::new(name).is_file();
        let excerpts = diagnostic.excerpts.iter().filter(|it| is_file(&it.file));
        let mut locations = excerpts.enumerate().map(|(id, it)| self.of_excerpt(id, it));
        let location = locations.next().unwrap_or_else(|| {
            let file = run.map(Run::path).filter(|it| is_file(it));
            self.location(file.unwrap_or(self.settings_file), (1, 1), (1, 1))
        });
        let related_locations = locations.collect();
        let uri = &location.physical_location.artifact_location.uri;
        SarifResult {
            rule_id: diagnostic.rule.name(),
            level: diagnostic.severity.name(),
            message: SarifMessage {
                text: summary::with_footer(diagnostic),
            },
            partial_fingerprints: self.fingerprints(diagnostic, uri, run),
            locations: [location],
            related_locations,
        }
    }

    /// They hold no line number and none of our words, so an alert outlives an edit above it, and an upgrade.
    fn fingerprints(&mut self, it: &Diagnostic, uri: &str, run: Option<&Run>) -> Fingerprints {
        let marked = it.excerpts.first().map(|it| &it.text[it.marked.clone()]);
        let fixture = run.map(|run| &run.fixture_id);
        let facts = serde_json::json!([it.rule.name(), uri, fixture, it.case, it.event, marked]);
        let digest = digest(&facts.to_string());
        let occurrence = self.occurrences.entry(digest.clone()).or_default();
        *occurrence += 1;
        Fingerprints {
            primary_location_line_hash: format!("{digest}:{occurrence}"),
        }
    }

    fn notification(&self, skip: &Skip) -> Notification {
        let place = (skip.line, skip.column);
        Notification {
            level: "note",
            message: SarifMessage {
                text: format!("skipped: {}", skip.message()),
            },
            locations: [self.location(&skip.file, place, place)],
        }
    }

    fn of_excerpt(&self, id: usize, excerpt: &Excerpt) -> Location {
        let label = Some(excerpt.label.clone()).filter(|text| !text.is_empty());
        Location {
            id: Some(id),
            message: label.map(|text| SarifMessage { text }),
            ..self.location(&excerpt.file, (excerpt.line, excerpt.column), excerpt.end)
        }
    }

    fn location(
        &self,
        file: &str,
        (start_line, start_column): (usize, usize),
        (end_line, end_column): (usize, usize),
    ) -> Location {
        Location {
            id: None,
            physical_location: PhysicalLocation {
                artifact_location: ArtifactLocation {
                    uri: uri(&self.repository.path_of(file)),
                },
                region: Region {
                    start_line,
                    start_column,
                    end_line,
                    end_column,
                },
            },
            message: None,
        }
    }
}

/// A `file:` URL for an absolute path. A relative path stays relative, and is only escaped.
fn uri(path: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'/')
        .remove(b'-')
        .remove(b'.')
        .remove(b'_')
        .remove(b'~');
    if let Ok(url) = url::Url::from_file_path(path) {
        return url.into();
    }
    utf8_percent_encode(path, ESCAPED).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_relative_path_is_escaped() {
        assert_eq!(uri("../specs/a_b-c.aui"), "../specs/a_b-c.aui");
        assert_eq!(uri("a:b #é.json"), "a%3Ab%20%23%C3%A9.json");
    }

    #[test]
    #[cfg(unix)]
    fn an_absolute_path_is_a_file_url() {
        assert_eq!(uri("/specs/a b.aui"), "file:///specs/a%20b.aui");
    }
}
