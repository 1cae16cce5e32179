//! What each play starts with in the browser's storage: nothing, or a saved login.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::{finding::Finding, target::page::unavailable};

/// A storage-state file, as Playwright writes it.
#[derive(Default, Deserialize)]
pub(crate) struct Login {
    cookies: Vec<serde_json::Map<String, Json>>,
    #[serde(default)]
    origins: Vec<StoredOrigin>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StoredOrigin {
    origin: String,
    #[serde(default)]
    local_storage: Vec<StoredItem>,
}

#[derive(Deserialize)]
struct StoredItem {
    name: String,
    value: String,
}

impl Login {
    pub(crate) fn read(path: &Path) -> Result<Self, Box<Finding>> {
        let refuse = |problem: String| {
            let help = "`npx playwright open --save-storage=FILE URL` saves one when you close its window.";
            unavailable(format!("the login `{}` {problem}", path.display()), help)
        };
        let text = std::fs::read_to_string(path)
            .map_err(|error| refuse(format!("cannot be read: {error}")))?;
        // The error's own words could quote a token.
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
            let (line, column) = (error.line(), error.column());
            refuse(format!(
                "is no storage state, from line {line}, column {column}"
            ))
        })
    }

    /// The value of each cookie and stored item.
    pub(crate) fn values(&self) -> impl Iterator<Item = String> {
        let cookies = self
            .cookies
            .iter()
            .filter_map(|it| it.get("value")?.as_str());
        let items = self.origins.iter().flat_map(|it| &it.local_storage);
        cookies.chain(items.map(|it| &*it.value)).map(String::from)
    }

    /// For `Network.setCookies`, which wants no date on a cookie that lasts for the session.
    pub(super) fn cookies(&self) -> Json {
        let mut cookies = self.cookies.clone();
        for cookie in &mut cookies {
            cookie.retain(|name, value| match name.as_str() {
                "expires" => value.as_f64().is_some_and(|time| time > 0.0),
                name => [
                    "name", "value", "url", "domain", "path", "secure", "httpOnly", "sameSite",
                ]
                .contains(&name),
            });
        }
        json!(cookies)
    }

    /// Runs before the page's own scripts. A tab keeps its session storage, whatever else is cleared.
    pub(super) fn script(&self) -> String {
        let mut script = "if (window === top) { sessionStorage.clear();\n".to_owned();
        for stored in &self.origins {
            for StoredItem { name, value } in &stored.local_storage {
                let (origin, name, value) = (json!(stored.origin), json!(name), json!(value));
                script +=
                    &format!("if (origin === {origin}) localStorage.setItem({name}, {value});\n");
            }
        }
        script + "}"
    }
}
