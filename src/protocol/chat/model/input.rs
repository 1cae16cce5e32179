//! An input that a tool accepts, made from the JSON Schema with which a request offers it.

use serde_json::{Value, json};

use crate::protocol::chat::items;

/// A schema may refer to itself.
const MAX_DEPTH: usize = 8;

/// `None` if the request offers no tool with this name.
pub(crate) fn example_of(tool: &str, request: &Value) -> Option<Value> {
    let offers = items(&request["tools"]).iter();
    let mut offers = offers.map(|it| it.get("function").unwrap_or(it));
    let offer = offers.find(|it| it["name"] == tool)?;
    let schema = offer.get("parameters").unwrap_or(&offer["input_schema"]);
    Some(example(schema, schema, 0))
}

/// It has only the members that are required.
fn example(schema: &Value, root: &Value, depth: usize) -> Value {
    let inner = |schema| example(schema, root, depth + 1);
    let named = schema["$ref"]
        .as_str()
        .and_then(|it| root.pointer(it.strip_prefix('#')?));
    let first_of = |key| items(&schema[key]).first();
    if depth > MAX_DEPTH {
        return Value::Null;
    }
    if let Some(other) = named.or(first_of("anyOf")).or(first_of("oneOf")) {
        return inner(other);
    }
    if let Some(given) = schema.get("const").or(first_of("enum")) {
        return given.clone();
    }
    match first_of("type").unwrap_or(&schema["type"]).as_str() {
        Some("string") => "Zinput".into(),
        Some("number" | "integer") => schema.get("minimum").cloned().unwrap_or(1.into()),
        Some("boolean") => true.into(),
        Some("array") => json!([inner(&schema["items"])]),
        Some("null") => Value::Null,
        _ => {
            let names = items(&schema["required"]).iter().filter_map(Value::as_str);
            let members = names.map(|name| (name.into(), inner(&schema["properties"][name])));
            Value::Object(members.collect())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_input_has_each_required_member_and_ends_in_a_schema_that_refers_to_itself() {
        let schema = json!({
            "required": ["city", "unit", "days"],
            "properties": {
                "city": {"type": ["string", "null"]},
                "unit": {"$ref": "#/$defs/unit"},
                "days": {"type": "array", "items": {"type": "integer", "minimum": 3}},
                "note": {"type": "string"},
            },
            "$defs": {"unit": {"anyOf": [{"enum": ["C", "F"]}]}},
        });
        let endless = json!({"name": "tree", "input_schema": {"$ref": "#"}});
        let request =
            json!({"tools": [{"function": {"name": "weather", "parameters": schema}}, endless]});
        assert_eq!(
            example_of("weather", &request),
            Some(json!({"city": "Zinput", "unit": "C", "days": [3]}))
        );
        assert_eq!(example_of("tree", &request), Some(Value::Null));
        assert_eq!(example_of("other", &request), None);
    }
}
