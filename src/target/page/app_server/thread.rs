//! A thread, as a client that has taken all the notifications so far would read it.

use serde_json::{Value, json};

use crate::protocol::chat::items;

pub(super) struct Thread {
    /// With its turns, and their items.
    json: Value,
}

impl Thread {
    /// `params` are those of `thread/start`.
    pub(super) fn new(number: usize, params: &Value, seconds: u64) -> Self {
        let json = json!({
            "id": format!("thread-{number}"),
            "sessionId": format!("session-{number}"),
            "preview": "",
            "ephemeral": params["ephemeral"] == true,
            "modelProvider": params["modelProvider"],
            "cwd": params["cwd"].as_str().unwrap_or("/auic"),
            "cliVersion": env!("CARGO_PKG_VERSION"),
            "source": "appServer",
            "createdAt": seconds,
            "updatedAt": seconds,
            "status": {"type": "idle"},
            "turns": [],
        });
        Self { json }
    }

    pub(super) fn id(&self) -> &Value {
        &self.json["id"]
    }

    pub(super) fn with_turns(&self) -> Value {
        self.json.clone()
    }

    pub(super) fn without_turns(&self) -> Value {
        let mut json = self.json.clone();
        json["turns"] = json!([]);
        json
    }

    pub(super) fn turns(&self) -> &[Value] {
        items(&self.json["turns"])
    }

    /// Each with the id of its turn.
    pub(super) fn items(&self) -> Vec<Value> {
        let mut all = Vec::new();
        for turn in self.turns() {
            let entry = |item| json!({"turnId": turn["id"], "item": item});
            all.extend(items(&turn["items"]).iter().map(entry));
        }
        all
    }

    /// `params` are those of the turn's first notification, which brings its prompt.
    fn start_turn(&mut self, params: &Value) {
        if self.turns().is_empty() {
            self.json["preview"] = params["item"]["content"][0]["text"]
                .as_str()
                .unwrap_or_default()
                .into();
        }
        let seconds = params["startedAtMs"].as_u64().unwrap_or_default() / 1000;
        self.json["updatedAt"] = seconds.into();
        self.json["status"] = json!({"type": "active", "activeFlags": []});
        put(
            &mut self.json["turns"],
            turn_under_way(&params["turnId"], seconds),
        );
    }

    /// Takes in a notification, and gives the end of a turn all its items. One about another thread changes nothing.
    pub(super) fn apply(&mut self, notification: &mut Value) {
        let params = &notification["params"];
        let id = params.get("turnId").unwrap_or(&params["turn"]["id"]);
        if params["threadId"] == *self.id()
            && !id.is_null()
            && find(&mut self.json["turns"], id).is_none()
        {
            self.start_turn(params);
        }
        let Some(turn) = find(&mut self.json["turns"], id) else {
            return;
        };
        match notification["method"].as_str().unwrap_or_default() {
            "item/started" | "item/completed" => put(&mut turn["items"], params["item"].clone()),
            "item/agentMessage/delta" => {
                if let Some(item) = find(&mut turn["items"], &params["itemId"]) {
                    item["text"] = joined(&item["text"], &params["delta"]);
                }
            }
            "item/reasoning/summaryTextDelta" => {
                if let Some(item) = find(&mut turn["items"], &params["itemId"]) {
                    item["summary"] = json!([joined(&item["summary"][0], &params["delta"])]);
                }
            }
            "turn/completed" => {
                for field in ["status", "error", "completedAt"] {
                    turn[field] = params["turn"][field].clone();
                }
                let items = turn["items"].as_array_mut().into_iter().flatten();
                for item in items.filter(|it| it["status"] == "inProgress") {
                    item["status"] = "failed".into();
                }
                notification["params"]["turn"] = turn.clone();
                if self.turns().iter().all(|it| it["status"] != "inProgress") {
                    self.json["status"] = json!({"type": "idle"});
                }
            }
            _ => {}
        }
    }
}

pub(super) fn turn_under_way(id: &Value, started_at: u64) -> Value {
    json!({"id": id, "status": "inProgress", "items": [], "itemsView": "full", "startedAt": started_at})
}

fn find<'l>(list: &'l mut Value, id: &Value) -> Option<&'l mut Value> {
    list.as_array_mut()?.iter_mut().rfind(|it| it["id"] == *id)
}

/// Adds an entry to a list, or replaces the one with its id.
fn put(list: &mut Value, entry: Value) {
    if let Some(old) = find(list, &entry["id"]) {
        *old = entry;
    } else if let Some(list) = list.as_array_mut() {
        list.push(entry);
    }
}

fn joined(text: &Value, delta: &Value) -> Value {
    [text, delta]
        .map(|it| it.as_str().unwrap_or_default())
        .concat()
        .into()
}
