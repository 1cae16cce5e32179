//! The JSON Schema of a fixture file, from the declarations by which the file is read.

use serde_json::{Map, Value, json};

use super::EVENT_SCHEMA;
use crate::{
    contract::{Shape, Type, state},
    fixture::Expected,
};

/// For editors. It is stricter than `auic check`, which lets an event have fields of its runtime's own.
pub(crate) fn fixture_schema() -> Value {
    let mut shapes = Map::new();
    let events =
        json!({"type": "array", "items": of_type(Type::Record(&state::EVENT), &mut shapes)});
    let read_model = of_type(Type::Record(&state::READ_MODEL), &mut shapes);
    let event = &mut shapes[&key_of(&state::EVENT)];
    event["additionalProperties"] = false.into();
    event["properties"]["schemaVersion"] = json!({"const": EVENT_SCHEMA});
    event["properties"]["sequence"] = json!({"type": "integer", "minimum": 0});
    let fixture = json!({
        "type": "object",
        "required": ["id", "events"],
        "properties": {
            "id": {"type": "string", "minLength": 1},
            "schemaVersion": {"type": "string"},
            "title": {"type": "string"},
            "events": events,
            "expected": Expected::schema(),
            "initialReadModel": read_model,
            "finalReadModel": read_model,
        },
    });
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "An auic fixture",
        "anyOf": [fixture, events],
        "definitions": shapes,
    })
}

/// Adds each shape that the type holds to `shapes`.
fn of_type(ty: Type, shapes: &mut Map<String, Value>) -> Value {
    match ty {
        Type::Any => json!({}),
        Type::Bool | Type::Number | Type::String => json!({"type": ty.to_string()}),
        Type::Word(usual) => json!({"type": "string", "examples": usual}),
        Type::OneOf(words) => json!({"enum": words}),
        Type::List(item) => json!({"type": "array", "items": of_type(*item, shapes)}),
        Type::Map(item) => {
            json!({"type": "object", "additionalProperties": of_type(*item, shapes)})
        }
        Type::Record(shape) => {
            let key = key_of(shape);
            if !shapes.contains_key(&key) {
                // A shape may hold itself.
                shapes.insert(key.clone(), Value::Null);
                shapes[&key] = of_shape(shape, shapes);
            }
            json!({"$ref": format!("#/definitions/{key}")})
        }
    }
}

fn of_shape(shape: &Shape, shapes: &mut Map<String, Value>) -> Value {
    let mut properties = Map::new();
    let mut required = Vec::new();
    for field in shape.fields.iter().filter(|field| !field.is_extension) {
        let mut property = of_type(field.ty, shapes);
        if !field.doc.is_empty() {
            property["description"] = field.doc.trim().into();
        }
        properties.insert(field.name.into(), property);
        required.extend(field.is_required.then_some(field.name));
    }
    json!({"type": "object", "required": required, "properties": properties})
}

fn key_of(shape: &Shape) -> String {
    shape.name.replace(' ', "-")
}
