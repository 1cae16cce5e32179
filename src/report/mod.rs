//! A finished suite, in each output format.

mod causes;
mod github;
mod html;
mod json;
mod junit;
mod plain;
pub(crate) mod pretty;
mod repository;
mod sarif;
pub(crate) mod summary;

pub(crate) use html::trace;
#[cfg(test)]
pub(crate) use html::unpack;

use crate::{diagnostic::without_commands, runner::Suite};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Format {
    /// Excerpts and advice, for a person
    Pretty,
    /// One line for each finding, for an editor
    Short,
    /// One report for each fixture, for a program
    Json,
    /// JUnit XML, with a test for each case
    Junit,
    /// SARIF 2.1.0
    Sarif,
    /// GitHub Actions annotations
    Github,
    /// One page that steps through each fixture
    Html,
}

/// Whether text for a terminal is colored.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Colors {
    On,
    Off,
}

impl Format {
    pub(crate) fn render(self, suite: &Suite, colors: Colors) -> String {
        match self {
            Self::Pretty => without_commands(&pretty::suite(suite, colors)),
            Self::Short => without_commands(&plain::suite(suite)),
            Self::Json => json::suite(suite),
            Self::Junit => junit::suite(suite),
            Self::Sarif => sarif::suite(suite),
            Self::Github => github::suite(suite),
            Self::Html => html::suite(suite),
        }
    }

    /// The JSON report has a place only for conformance results.
    pub(crate) fn shows_problems(self) -> bool {
        self != Self::Json
    }
}
