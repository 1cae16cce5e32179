//! The field tables of AG-UI and the AI SDK, and the check of a record against one.

use foldhash::HashSet;

use super::translator::Translator;
use crate::{
    finding::{Finding, Rule},
    json::{Json, Members, Value},
    text::{code_list, fold_spelling},
};

/// The fields of one sort of object, in groups so that tables can share some.
pub(crate) type WireShape = &'static [&'static [WireField]];

/// One field of an object on the wire.
pub(crate) struct WireField {
    name: &'static str,
    ty: WireType,
    presence: Presence,
}

/// What a field may hold.
#[derive(Clone, Copy)]
pub(crate) enum WireType {
    Any,
    String,
    Boolean,
    Integer,
    Object,
    List,
    /// A string, or a list of parts.
    Content,
    OneOf(&'static [&'static str]),
}

#[derive(Clone, Copy, PartialEq)]
enum Presence {
    Required,
    Optional,
    Nullable,
}

pub(crate) const fn required(name: &'static str, ty: WireType) -> WireField {
    WireField {
        name,
        ty,
        presence: Presence::Required,
    }
}

pub(crate) const fn optional(name: &'static str, ty: WireType) -> WireField {
    WireField {
        name,
        ty,
        presence: Presence::Optional,
    }
}

/// An optional field in which the client forgives `null`.
pub(crate) const fn nullable(name: &'static str, ty: WireType) -> WireField {
    WireField {
        name,
        ty,
        presence: Presence::Nullable,
    }
}

impl WireType {
    fn fits(self, value: Json) -> bool {
        match self {
            Self::Any => true,
            Self::String => value.is_string(),
            Self::Boolean => value.as_bool().is_some(),
            Self::Integer => value.as_integer().is_some(),
            Self::Object => value.is_object(),
            Self::List => value.is_list(),
            Self::Content => value.is_string() || value.is_list(),
            Self::OneOf(words) => value.as_str().is_some_and(|word| words.contains(&&*word)),
        }
    }

    /// What a value that does not fit should have been.
    fn wanted(self) -> String {
        match self {
            // Only `null` can be wrong here.
            Self::Any => "left out".into(),
            Self::String => "a string".into(),
            Self::Boolean => "a boolean".into(),
            Self::Integer => "an integer".into(),
            Self::Object => "an object".into(),
            Self::List => "a list".into(),
            Self::Content => "a string or a list of parts".into(),
            Self::OneOf(words) => code_list(words, "or"),
        }
    }
}

/// The object that is checked, for messages.
#[derive(Clone, Copy)]
pub(crate) enum Holder<'h> {
    Record,
    /// Something inside the record, such as "outcome".
    Part(&'h str),
}

impl Holder<'_> {
    fn name(self, out: &Translator) -> String {
        match self {
            Self::Record => out.word(),
            Self::Part(part) => format!("the {part} in {}", out.word()),
        }
    }
}

/// How a protocol's client treats what its table does not foresee.
#[derive(Clone, Copy)]
pub(crate) enum Strictness {
    /// Unknown fields pass.
    Lenient,
    /// Unknown fields are dropped, which this rule warns of. No optional field may be `null`.
    Strict(Rule),
}

/// A server makes the same slip in every event of a kind. That is one fault, and is reported once.
pub(crate) struct ShapeChecker {
    rule: Rule,
    strictness: Strictness,
    reported: HashSet<String>,
    /// Keys in the wrong case are one setting of a serialiser, however many there are.
    has_reported_spelling: bool,
}

impl ShapeChecker {
    pub(crate) fn new(rule: Rule, strictness: Strictness) -> Self {
        Self {
            rule,
            strictness,
            reported: HashSet::default(),
            has_reported_spelling: false,
        }
    }

    /// Whether the object fits.
    pub(crate) fn check(
        &mut self,
        members: &Members,
        shape: WireShape,
        holder: Holder,
        out: &mut Translator,
    ) -> bool {
        let object = members.object();
        if !object.is_object() {
            let message = format!(
                "{} must be an object, found {}",
                holder.name(out),
                object.kind()
            );
            self.refuse(message, object, out);
            return false;
        }
        let mut fits = true;
        for (key, value) in members.iter() {
            match fields(shape).find(|field| field.name == key) {
                Some(field) => fits &= self.check_value(field, value, holder, out),
                None => self.unknown(key, members, shape, holder, out),
            }
        }
        for field in fields(shape) {
            if field.presence == Presence::Required && members.member(field.name).is_none() {
                self.missing(field.name, members, holder, out);
                fits = false;
            }
        }
        fits
    }

    /// Reports something that the client stops at.
    pub(crate) fn refuse(&mut self, message: String, part: Json, out: &mut Translator) {
        let span = out.record().span_of(part);
        self.once(
            Finding::error(self.rule, message).at(span, "the client stops reading here"),
            out,
        );
        out.fixture.is_broken = true;
    }

    /// Reports a finding, unless one with its message has been reported.
    pub(crate) fn once(&mut self, finding: Finding, out: &mut Translator) {
        if self.reported.insert(finding.message.clone()) {
            out.report(finding);
        }
    }

    fn check_value(
        &mut self,
        field: &WireField,
        value: Json,
        holder: Holder,
        out: &mut Translator,
    ) -> bool {
        let WireField { name, ty, presence } = *field;
        if value.is_null() && presence == Presence::Nullable {
            let holder = holder.name(out);
            let message =
                format!("`{name}` of {holder} is `null`, which only this field is forgiven");
            let finding = Finding::warning(Rule::NullField, message);
            self.once(
                finding.at(out.record().span_of(value), "read as absent"),
                out,
            );
            return true;
        }
        let is_refused_null = value.is_null()
            && presence == Presence::Optional
            && matches!(self.strictness, Strictness::Strict(_));
        if ty.fits(value) && !is_refused_null {
            return true;
        }
        let found = match ty {
            WireType::OneOf(_) if value.is_string() => Value::from(value).preview(),
            _ => value.kind().into(),
        };
        let message = format!(
            "`{name}` of {} must be {}, found {found}",
            holder.name(out),
            ty.wanted()
        );
        self.refuse(message, value, out);
        false
    }

    fn missing(&mut self, name: &str, members: &Members, holder: Holder, out: &mut Translator) {
        let holder = holder.name(out);
        let is_meant = |(key, _): &(&str, Json)| fold_spelling(key) == fold_spelling(name);
        let Some((key, _)) = members.iter().find(is_meant) else {
            self.refuse(format!("{holder} has no `{name}`"), members.object(), out);
            return;
        };
        out.fixture.is_broken = true;
        if self.has_reported_spelling {
            return;
        }
        self.has_reported_spelling = true;
        let message = format!("{holder} has `{key}`, but the protocol spells it `{name}`");
        let help = format!(
            "Write `{name}`. Every key on the wire is camelCase; in Pydantic, dump with `by_alias=True`."
        );
        let span = out.record().span_of(members.written_key(key));
        out.report(
            Finding::error(self.rule, message)
                .at(span, format!("meant as `{name}`"))
                .help(help),
        );
    }

    fn unknown(
        &mut self,
        key: &str,
        members: &Members,
        shape: WireShape,
        holder: Holder,
        out: &mut Translator,
    ) {
        let folded = fold_spelling(key);
        let meant = fields(shape).find(|field| fold_spelling(field.name) == folded);
        let finding = match (meant, self.strictness) {
            // A required field is reported as missing.
            (Some(meant), _) if meant.presence == Presence::Required => return,
            (Some(_), _) if self.has_reported_spelling => return,
            (Some(meant), _) => {
                let message = format!("`{key}` of {} is ignored", holder.name(out));
                Finding::warning(Rule::MisspelledField, message).suggest(Some(meant.name))
            }
            (None, Strictness::Strict(rule)) => {
                let holder = holder.name(out);
                Finding::warning(
                    rule,
                    format!("{holder} has no field `{key}`, so the client drops it"),
                )
            }
            (None, Strictness::Lenient) => return,
        };
        if !self.reported.contains(&finding.message) {
            let span = out.record().span_of(members.written_key(key));
            self.once(finding.at(span, "not in the protocol"), out);
        }
    }
}

fn fields(shape: WireShape) -> impl Iterator<Item = &'static WireField> {
    shape.iter().copied().flatten()
}
