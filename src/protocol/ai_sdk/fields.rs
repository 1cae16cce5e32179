//! What the table of chunks cannot say: what is nested in a field, and which majors check it.

use super::{
    major::{Major, Majors},
    readers::Refusal,
    wire::ChunkType,
};
use crate::{
    finding::Rule,
    json::{Members, RawJson, Value},
    protocol::translator::Translator,
    text::{clip, code_list},
};

/// What a value must be.
#[derive(Clone, Copy)]
enum Form {
    String,
    Boolean,
    /// A place in a text.
    Index,
    OneOf(&'static [&'static str]),
    /// Any value that holds no number too large for JavaScript.
    Finite,
    /// An object with any keys.
    Map(&'static Form),
    List(&'static Form),
    Object(&'static [Field]),
    /// An object whose fields depend on the word in this one.
    Tagged(&'static str, &'static [(&'static str, &'static [Field])]),
}

/// A member of a nested object.
enum Field {
    Required(&'static str, Form),
    Optional(&'static str, Form),
}

const TOOL_METADATA: Form = Form::Map(&Form::Finite);
const PROVIDER_METADATA: Form = Form::Map(&TOOL_METADATA);
const PROVIDER: Field = Field::Optional("providerMetadata", PROVIDER_METADATA);
const SOURCE_TYPE: Field = Field::Required("type", Form::OneOf(&["source"]));
const URL_SOURCE: &[Field] = &[
    SOURCE_TYPE,
    Field::Required("id", Form::String),
    Field::Required("url", Form::String),
    Field::Optional("title", Form::String),
    PROVIDER,
];
const DOCUMENT_SOURCE: &[Field] = &[
    SOURCE_TYPE,
    Field::Required("id", Form::String),
    Field::Required("mediaType", Form::String),
    Field::Required("title", Form::String),
    Field::Optional("filename", Form::String),
    PROVIDER,
];
const SOURCE: Form = Form::Tagged(
    "sourceType",
    &[("url", URL_SOURCE), ("document", DOCUMENT_SOURCE)],
);
const CITATION: Form = Form::Object(&[
    Field::Required("source", SOURCE),
    Field::Optional("startIndex", Form::Index),
    Field::Optional("endIndex", Form::Index),
    Field::Optional("citedText", Form::String),
]);
const TEXT_PART: &[Field] = &[Field::Required("text", Form::String), PROVIDER];
const FILE_PART: &[Field] = &[
    Field::Required("mediaType", Form::String),
    Field::Required("url", Form::String),
    Field::Optional("filename", Form::String),
    Field::Optional("providerReference", Form::Map(&Form::String)),
    PROVIDER,
];
const STEERING_PART: Form = Form::Tagged("type", &[("text", TEXT_PART), ("file", FILE_PART)]);
const FINISH_REASONS: &[&str] = &[
    "stop",
    "length",
    "content-filter",
    "tool-calls",
    "error",
    "other",
];

/// A value that does not have its form.
struct TypeError<'j> {
    /// The way to it, innermost first.
    path: Vec<String>,
    value: RawJson<'j>,
    /// Such as "must be a string, found null".
    problem: String,
}

/// All that some major refuses in the fields of a chunk that fits its table.
pub(super) fn refusals(ty: ChunkType, chunk: &Members, out: &Translator) -> Vec<Refusal> {
    let mut refusals = Vec::new();
    let mut refuse = |by: Majors, message: String, value: RawJson| {
        refusals.push(Refusal {
            by,
            rule: Rule::AisdkInvalidChunk,
            message,
            span: out.record().span_of(value),
        });
    };
    if let Some(key) = forbidden_key(chunk.object()) {
        let name = key.as_str().unwrap_or_default();
        let message = format!(
            "{} holds the key `{name}`, which the client refuses as an attack on prototypes",
            out.word()
        );
        refuse(Majors::ALL, message, key);
    }
    for (key, value) in chunk.iter() {
        if let Some((name, owner)) = finish_reason_of_one_major(ty, key, value) {
            let owner = Majors::only(owner);
            let message = format!("the finish reason `{name}` is in {owner} alone");
            refuse(Majors::ALL.without(owner), message, value);
        } else if let Some((form, since)) = form_of(ty, key)
            && let Err(type_error) = form.check(value)
        {
            let inner: String = type_error.path.into_iter().rev().collect();
            let message = format!("`{key}{inner}` of {} {}", out.word(), type_error.problem);
            let unaware = Majors::since(ty.since()).without(Majors::since(since));
            refuse(Majors::ALL.without(unaware), message, type_error.value);
        }
    }
    refusals
}

/// The form of a field, and the oldest major that checks it. To those before, it is unknown.
fn form_of(ty: ChunkType, key: &str) -> Option<(Form, Major)> {
    use ChunkType::{
        Abort, ApprovalRequest, Finish, InputAvailable, InputError, InputStart, OutputAvailable,
        OutputError, SteeringMessage, TextEnd,
    };
    Some(match (key, ty) {
        ("providerMetadata", InputStart | OutputAvailable | OutputError) => {
            (PROVIDER_METADATA, Major::Six)
        }
        ("providerMetadata", _) if ty.has_provider_metadata() => (PROVIDER_METADATA, Major::Five),
        (
            "toolMetadata",
            InputStart | InputAvailable | InputError | OutputAvailable | OutputError,
        ) => (TOOL_METADATA, Major::Six),
        ("title", InputStart | InputAvailable | InputError) => (Form::String, Major::Six),
        ("inputEncoding", InputStart) => (Form::OneOf(&["json", "text"]), Major::Six),
        ("finishReason", Finish) => (Form::OneOf(FINISH_REASONS), Major::Five),
        ("reason", Abort) => (Form::String, Major::Six),
        ("reason", ApprovalRequest) => (Form::String, Major::Seven),
        ("isAutomatic", ApprovalRequest) => (Form::Boolean, Major::Seven),
        ("citations", TextEnd) => (Form::List(&CITATION), Major::Seven),
        ("parts", SteeringMessage) => (Form::List(&STEERING_PART), Major::Five),
        _ => return None,
    })
}

fn finish_reason_of_one_major(
    ty: ChunkType,
    key: &str,
    value: RawJson,
) -> Option<(&'static str, Major)> {
    if ty != ChunkType::Finish || key != "finishReason" {
        return None;
    }
    let reason = value.as_str()?;
    [("unknown", Major::Five), ("interrupted", Major::Seven)]
        .into_iter()
        .find(|(name, _)| *name == reason)
}

impl Form {
    fn check(self, value: RawJson) -> Result<(), TypeError> {
        match self {
            Self::String if value.is_string() => Ok(()),
            Self::String => Err(TypeError::new(value, "a string")),
            Self::Boolean if value.as_bool().is_some() => Ok(()),
            Self::Boolean => Err(TypeError::new(value, "a boolean")),
            Self::Index => match value.as_integer() {
                Some(0..=crate::protocol::shape::MAX_SAFE_INTEGER) => Ok(()),
                _ => Err(TypeError::showing(value, "an integer from 0 to 2^53 - 1")),
            },
            Self::OneOf(words) => match value.as_str() {
                Some(word) if words.contains(&&*word) => Ok(()),
                _ => Err(TypeError::showing(value, &code_list(words, "or"))),
            },
            Self::Finite if value.is_list() => Self::List(&Self::Finite).check(value),
            Self::Finite if value.is_object() => Self::Map(&Self::Finite).check(value),
            Self::Finite if value.as_number().is_some_and(f64::is_infinite) => {
                Err(TypeError::new(value, "within JavaScript's range"))
            }
            Self::Finite => Ok(()),
            Self::List(_) if !value.is_list() => Err(TypeError::new(value, "a list")),
            Self::List(form) => value.items().enumerate().try_for_each(|(index, item)| {
                form.check(item)
                    .map_err(|it| it.under(format!("[{index}]")))
            }),
            _ if !value.is_object() => Err(TypeError::new(value, "an object")),
            Self::Map(form) => value
                .members()
                .try_for_each(|(key, member)| form.check_member(&key, member)),
            Self::Object(fields) => fields.iter().try_for_each(|field| field.check(value)),
            Self::Tagged(tag, variants) => {
                let word = value
                    .member(tag)
                    .ok_or_else(|| TypeError::lack(value, tag))?;
                let is_named = |name: &str| word.as_str().is_some_and(|word| word == name);
                let Some((_, fields)) = variants.iter().find(|(name, _)| is_named(name)) else {
                    let names = code_list(variants.iter().map(|(name, _)| name), "or");
                    return Err(TypeError::showing(word, &names).under(format!(".{tag}")));
                };
                Self::Object(fields).check(value)
            }
        }
    }

    fn check_member<'j>(self, key: &str, value: RawJson<'j>) -> Result<(), TypeError<'j>> {
        self.check(value)
            .map_err(|type_error| type_error.under(format!(".{}", clip(key, 60))))
    }
}

impl Field {
    fn check<'j>(&self, object: RawJson<'j>) -> Result<(), TypeError<'j>> {
        let (Self::Required(name, form) | Self::Optional(name, form)) = self;
        match (object.member(name), self) {
            (Some(value), _) => form.check_member(name, value),
            (None, Self::Required(..)) => Err(TypeError::lack(object, name)),
            (None, Self::Optional(..)) => Ok(()),
        }
    }
}

impl<'j> TypeError<'j> {
    fn new(value: RawJson<'j>, wanted: &str) -> Self {
        Self::at(value, format!("must be {wanted}, found {}", value.kind()))
    }

    /// For a value whose type may well be right.
    fn showing(value: RawJson<'j>, wanted: &str) -> Self {
        let found = Value::from(value).preview();
        Self::at(value, format!("must be {wanted}, found {found}"))
    }

    fn lack(object: RawJson<'j>, name: &str) -> Self {
        Self::at(object, format!("has no `{name}`"))
    }

    fn at(value: RawJson<'j>, problem: String) -> Self {
        Self {
            path: Vec::new(),
            value,
            problem,
        }
    }

    fn under(mut self, step: String) -> Self {
        self.path.push(step);
        self
    }
}

/// A `__proto__` at any depth, or a `constructor` that has a `prototype`.
fn forbidden_key(value: RawJson) -> Option<RawJson> {
    // A key may also be written in escapes.
    if !value.text().contains("proto") && !value.text().contains("\\u00") {
        return None;
    }
    for (key, member) in value.keyed_members() {
        let is_forbidden = match key.as_str().as_deref() {
            Some("__proto__") => true,
            Some("constructor") => member.member("prototype").is_some(),
            _ => false,
        };
        if let Some(key) = is_forbidden
            .then_some(key)
            .or_else(|| forbidden_key(member))
        {
            return Some(key);
        }
    }
    value.items().find_map(forbidden_key)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check_key(json: &str, expected: Option<&str>) {
        let key = forbidden_key(RawJson::parse(json).unwrap());
        assert_eq!(key.and_then(RawJson::as_str).as_deref(), expected);
    }

    #[test]
    fn only_a_key_can_attack_a_prototype() {
        check_key(r#"{"a": [{"__proto__": 1}]}"#, Some("__proto__"));
        check_key(r#"{"__pr\u006fto__": null}"#, Some("__proto__"));
        check_key(r#"{"constructor": {"prototype": 1}}"#, Some("constructor"));
        check_key(r#"{"constructor": "prototype", "a": "__proto__"}"#, None);
    }
}
