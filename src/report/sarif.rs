//! SARIF 2.1.0, which code-scanning tools read. Each type is the standard's object of that name.

use std::collections::BTreeSet;

use serde::Serialize;

use super::summary;
use crate::{
    diagnostic::{Diagnostic, Excerpt, Page},
    finding::{Rule, Severity},
    runner::{Skip, Status, Suite},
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
    properties: PropertyBag,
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
    locations: Vec<Location>,
    related_locations: Vec<Location>,
    suppressions: Vec<Suppression>,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    region: Option<Region>,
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
}

/// Marks a finding that was expected, so that viewers do not show it as open.
#[derive(Serialize)]
struct Suppression {
    kind: &'static str,
}

impl SarifRun {
    fn of(suite: &Suite) -> Self {
        let mut rules = BTreeSet::new();
        let mut results = Vec::new();
        for problem in &suite.problems {
            rules.insert(problem.rule);
            results.push(SarifResult::of(problem, None));
        }
        for run in &suite.runs {
            for diagnostic in &run.diagnostics {
                rules.insert(diagnostic.rule);
                results.push(SarifResult::of(diagnostic, Some(run.path())));
            }
        }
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
                tool_execution_notifications: skips.map(Notification::of).collect(),
            }],
            column_kind: "unicodeCodePoints",
            results,
        }
    }
}

impl Notification {
    fn of(skip: &Skip) -> Self {
        let mut location = Location::of_file(&skip.file);
        location.physical_location.region = Some(Region {
            start_line: skip.line,
            start_column: skip.column,
        });
        Self {
            level: "note",
            message: SarifMessage {
                text: format!("skipped: {}", skip.message()),
            },
            locations: [location],
        }
    }
}

impl ReportingDescriptor {
    fn of(rule: Rule) -> Self {
        let summary = Page::of(rule.name()).map_or(rule.name(), |page| page.summary());
        Self {
            id: rule.name(),
            short_description: SarifMessage {
                text: summary.into(),
            },
            properties: PropertyBag {
                tags: [rule.code()],
            },
        }
    }
}

impl SarifResult {
    /// A diagnostic that has no excerpt is placed in `file`.
    fn of(diagnostic: &Diagnostic, file: Option<&str>) -> Self {
        let mut excerpts = diagnostic
            .excerpts
            .iter()
            .enumerate()
            .map(|(id, excerpt)| Location::of_excerpt(id, excerpt));
        let location = excerpts.next().or_else(|| file.map(Location::of_file));
        let (level, suppressions) = match diagnostic.severity {
            Severity::Expected => ("note", vec![Suppression { kind: "external" }]),
            severity => (severity.name(), Vec::new()),
        };
        Self {
            rule_id: diagnostic.rule.name(),
            level,
            message: SarifMessage {
                text: summary::with_footer(diagnostic),
            },
            locations: Vec::from_iter(location),
            related_locations: excerpts.collect(),
            suppressions,
        }
    }
}

impl Location {
    fn of_file(path: &str) -> Self {
        Self {
            id: None,
            physical_location: PhysicalLocation {
                artifact_location: ArtifactLocation { uri: uri(path) },
                region: None,
            },
            message: None,
        }
    }

    fn of_excerpt(id: usize, excerpt: &Excerpt) -> Self {
        Self {
            id: Some(id),
            physical_location: PhysicalLocation {
                artifact_location: ArtifactLocation {
                    uri: uri(&excerpt.file),
                },
                region: Some(Region {
                    start_line: excerpt.line,
                    start_column: excerpt.column,
                }),
            },
            message: Some(SarifMessage {
                text: excerpt.label.clone(),
            }),
        }
    }
}

/// A `file:` URL for an absolute path. A relative path stays relative, and is only escaped.
fn uri(path: &str) -> String {
    if let Ok(url) = url::Url::from_file_path(path) {
        return url.into();
    }
    let mut uri = String::new();
    for byte in path.bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            uri.push(char::from(byte));
        } else {
            uri += &format!("%{byte:02X}");
        }
    }
    uri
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
