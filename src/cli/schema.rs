//! `auic schema`.

use schemars::generate::SchemaSettings;
use serde_json::Value;

use super::{Outcome, output, settings::Settings};
use crate::{protocol::lime, runner::Status};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Which file the schema describes
    #[arg(value_enum)]
    file: File,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum File {
    /// A fixture with Lime's events
    Fixture,
    /// auic.toml
    Config,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let schema = match arguments.file {
        File::Fixture => lime::fixture_schema(),
        File::Config => config_schema(),
    };
    output::print(&format!("{schema:#}\n"))?;
    Ok(Status::Passed)
}

/// Draft 7 is the newest that the usual TOML editors read.
fn config_schema() -> Value {
    let generator = SchemaSettings::draft07().into_generator();
    generator.into_root_schema_for::<Settings>().to_value()
}
