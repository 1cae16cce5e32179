//! The field tables of AG-UI and the AI SDK, and the check of a record against one.

use foldhash::HashSet;

use super::translate::Translator;
use crate::{
    finding::{Finding, Rule},
    json::{Json, Value},
    text::{code_list, fold_spelling},
};

/// A field is written `name`, `name?` if it is optional, or `name~` if it may also be `null`.
/// It is a string unless `:type` follows: a type of JSON, `integer`, `any`, `content`, or `a|b` for a choice.
pub(super) struct Fields(Vec<Field>);

struct Field {
    name: &'static str,
    ty: &'static str,
    is_required: bool,
    forgives_null: bool,
}

impl Fields {
    pub(super) fn of(lists: &[&'static str]) -> Self {
        let field = |word: &'static str| {
            let (marked, ty) = word.split_once(':').unwrap_or((word, "string"));
            let name = marked.trim_end_matches(['?', '~']);
            Field {
                name,
                ty,
                is_required: name == marked,
                forgives_null: marked.ends_with('~'),
            }
        };
        Self(
            lists
                .iter()
                .flat_map(|list| list.split_whitespace())
                .map(field)
                .collect(),
        )
    }
}

impl Field {
    fn fits(&self, value: Json) -> bool {
        match self.ty {
            "any" => true,
            "string" => value.is_string(),
            "object" => value.is_object(),
            "list" => value.is_list(),
            "boolean" => value.as_bool().is_some(),
            "integer" => value.as_integer().is_some(),
            "content" => value.is_string() || value.is_list(),
            choices => value
                .as_str()
                .is_some_and(|text| choices.split('|').any(|choice| choice == text)),
        }
    }

    fn wanted(&self) -> String {
        match self.ty {
            "string" | "list" | "boolean" => format!("a {}", self.ty),
            "object" | "integer" => format!("an {}", self.ty),
            "content" => "a string or a list of parts".into(),
            choices => code_list(choices.split('|'), "or"),
        }
    }
}

/// A server makes the same slip in every event of a kind. That is one fault, and is reported once.
pub(super) struct ShapeChecker {
    rule: Rule,
    /// The rule for a field that the protocol does not have, if its client drops such with a warning.
    unknown_field: Option<Rule>,
    reported: HashSet<String>,
}

impl ShapeChecker {
    pub(super) fn new(rule: Rule, unknown_field: Option<Rule>) -> Self {
        Self {
            rule,
            unknown_field,
            reported: HashSet::default(),
        }
    }

    /// Whether the object fits. `owner` names it in messages.
    pub(super) fn check(
        &mut self,
        object: Json,
        fields: &Fields,
        owner: &str,
        out: &mut Translator,
    ) -> bool {
        if !object.is_object() {
            return self.refuse(
                format!("{owner} must be an object, found {}", object.kind()),
                object,
                out,
            );
        }
        let (mut fits, mut required) = (true, 0);
        for (key, value) in object.members() {
            let Some(field) = fields.0.iter().find(|field| field.name == key) else {
                self.unknown(&key, object, value, fields, owner, out);
                continue;
            };
            required += usize::from(field.is_required);
            if value.is_null() && field.forgives_null {
                let finding = Finding::warning(
                    Rule::NullField,
                    format!("`{key}` of {owner} is `null`, which only this field is forgiven"),
                );
                self.once(finding.at(out.span_of(value), "read as absent"), out);
            } else if !field.fits(value)
                || (value.is_null() && !field.is_required && self.unknown_field.is_some())
            {
                let (wanted, found) = (
                    if field.ty == "any" {
                        "left out".into()
                    } else {
                        field.wanted()
                    },
                    Value::from(value),
                );
                let found = if value.is_string() && !field.ty.starts_with(['l', 'o', 'i', 'b']) {
                    found.preview()
                } else {
                    found.kind().into()
                };
                fits &= self.refuse(
                    format!("`{key}` of {owner} must be {wanted}, found {found}"),
                    value,
                    out,
                );
            }
        }
        if required < fields.0.iter().filter(|field| field.is_required).count() {
            fields
                .0
                .iter()
                .filter(|field| field.is_required && object.member(field.name).is_none())
                .for_each(|field| self.missing(field, object, owner, out));
            fits = false;
        }
        fits
    }

    /// Always `false`, for "does not fit".
    pub(super) fn refuse(&mut self, message: String, part: Json, out: &mut Translator) -> bool {
        self.once(
            Finding::error(self.rule, message)
                .at(out.span_of(part), "the client stops reading here"),
            out,
        );
        out.fixture.is_broken = true;
        false
    }

    pub(super) fn once(&mut self, finding: Finding, out: &mut Translator) {
        if self.reported.insert(finding.message.clone()) {
            out.report(finding);
        }
    }

    fn missing(&mut self, field: &Field, object: Json, owner: &str, out: &mut Translator) {
        let name = field.name;
        let Some((key, value)) = object
            .members()
            .find(|(key, _)| fold_spelling(key) == fold_spelling(name))
        else {
            self.refuse(format!("{owner} has no `{name}`"), object, out);
            return;
        };
        out.fixture.is_broken = true;
        // Keys in the wrong case are one setting of a serialiser, however many there are.
        if self.reported.insert("spelling".into()) {
            let finding = Finding::error(
                self.rule,
                format!("{owner} has `{key}`, but the protocol spells it `{name}`"),
            );
            let help = format!(
                "Write `{name}`. Every key on the wire is camelCase; in Pydantic, dump with `by_alias=True`."
            );
            out.report(
                finding
                    .at(
                        out.span_of(object.key_of(value)),
                        format!("meant as `{name}`"),
                    )
                    .help(help),
            );
        }
    }

    fn unknown(
        &mut self,
        key: &str,
        object: Json,
        value: Json,
        fields: &Fields,
        owner: &str,
        out: &mut Translator,
    ) {
        let folded = fold_spelling(key);
        let finding = match (
            fields
                .0
                .iter()
                .find(|field| fold_spelling(field.name) == folded),
            self.unknown_field,
        ) {
            (Some(meant), _) if meant.is_required || self.reported.contains("spelling") => return,
            (Some(meant), _) => Finding::warning(
                Rule::MisspelledField,
                format!("`{key}` of {owner} is ignored"),
            )
            .suggest(Some(meant.name)),
            (None, Some(rule)) => Finding::warning(
                rule,
                format!("{owner} has no field `{key}`, so the client drops it"),
            ),
            (None, None) => return,
        };
        if !self.reported.contains(&finding.message) {
            self.once(
                finding.at(out.span_of(object.key_of(value)), "not in the protocol"),
                out,
            );
        }
    }
}
