//! What each play starts with in the browser's storage: nothing, or a saved login.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::{finding::Finding, protocol::chat::items, target::page::unavailable};

/// A storage-state file, as Playwright writes it.
#[derive(Default, Deserialize)]
pub(crate) struct Login {
    cookies: Vec<serde_json::Map<String, Value>>,
    /// Each has an `origin`, and may have `localStorage` and `indexedDB`.
    #[serde(default)]
    pub(super) origins: Vec<Value>,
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

    /// The value of each cookie, stored item and record.
    pub(crate) fn values(&self) -> Vec<String> {
        let mut values = self
            .cookies
            .iter()
            .filter_map(|it| it.get("value"))
            .collect::<Vec<_>>();
        for origin in &self.origins {
            values.extend(
                items(&origin["localStorage"])
                    .iter()
                    .map(|item| &item["value"]),
            );
            let stores = items(&origin["indexedDB"])
                .iter()
                .flat_map(|it| items(&it["stores"]));
            for record in stores.flat_map(|store| items(&store["records"])) {
                values.extend([&record["value"], &record["valueEncoded"]]);
            }
        }
        let text = |value: &Value| {
            value
                .as_str()
                .map_or_else(|| value.to_string(), String::from)
        };
        values.into_iter().map(text).collect()
    }

    /// For `Network.setCookies`, which wants no date on a cookie that lasts for the session.
    pub(super) fn cookies(&self) -> Value {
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
}
