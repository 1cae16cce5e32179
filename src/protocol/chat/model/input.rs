//! An input that a tool accepts, made from the JSON Schema with which a request offers it.

use serde_json::{Value, json};

use crate::protocol::chat::{items, referred};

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
    let first_of = |key| items(&schema[key]).first();
    if depth > MAX_DEPTH {
        return Value::Null;
    }
    if let Some(other) = referred(schema, root)
        .or_else(|| ["anyOf", "oneOf", "allOf"].into_iter().find_map(first_of))
    {
        return inner(other);
    }
    if let Some(given) = schema.get("const").or(first_of("enum")) {
        return given.clone();
    }
    match first_of("type").unwrap_or(&schema["type"]).as_str() {
        Some("string") => match schema["format"].as_str() {
            Some("date") => "2030-01-01".into(),
            Some("date-time") => "2030-01-01T00:00:00Z".into(),
            Some("email") => "zinput@example.com".into(),
            Some("uri") => "https://example.com/".into(),
            _ => "Zinput".into(),
        },
        Some("number" | "integer") => number_for(schema),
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

/// 1, or the bound that is nearest to it.
fn number_for(schema: &Value) -> Value {
    let bound = |key: &str, is_nearer: fn(f64) -> bool| {
        Some(&schema[key]).filter(|it| it.as_f64().is_some_and(is_nearer))
    };
    if let Some(below) = bound("exclusiveMinimum", |it| it >= 1.0).and_then(Value::as_i64) {
        return below.saturating_add(1).into();
    }
    let nearest = bound("minimum", |it| it > 1.0).or(bound("maximum", |it| it < 1.0));
    nearest.cloned().unwrap_or(1.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_input_keeps_to_bounds_and_formats() {
        for (schema, expected) in [
            (json!({"type": "integer", "minimum": -9}), json!(1)),
            (json!({"type": "integer", "exclusiveMinimum": 1}), json!(2)),
            (json!({"type": "number", "maximum": 0.5}), json!(0.5)),
            (
                json!({"allOf": [{"type": "string", "format": "date"}]}),
                json!("2030-01-01"),
            ),
        ] {
            assert_eq!(example(&schema, &schema, 0), expected);
        }
    }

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
