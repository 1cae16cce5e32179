//! What the user has listed as no secret.

use std::sync::Arc;

use serde::Deserialize;

/// The `[secrets]` table of `auic.toml`. A copy costs nothing.
#[derive(Clone, Default, Deserialize, schemars::JsonSchema)]
#[serde(from = "Table")]
pub(crate) struct Harmless(Arc<Table>);

#[derive(Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Table {
    /// Values that look like secrets and are none.
    harmless_values: Vec<String>,
    /// Names of fields and variables whose values are no secrets.
    harmless_names: Vec<String>,
}

impl From<Table> for Harmless {
    fn from(table: Table) -> Self {
        Self(Arc::new(table))
    }
}

impl Harmless {
    /// A part of a listed value counts too, such as the piece in one delta, or the password of a listed URL.
    pub(crate) fn has_value(&self, value: &str) -> bool {
        self.0.harmless_values.iter().any(|it| it.contains(value))
    }

    pub(crate) fn has_name(&self, name: &str) -> bool {
        let mut names = self.0.harmless_names.iter();
        let last = name.rsplit('.').next().unwrap_or(name);
        names.any(|it| it.eq_ignore_ascii_case(name) || it.eq_ignore_ascii_case(last))
    }
}
