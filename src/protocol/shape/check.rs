//! Holds a record, and the objects inside it, to a table.

use foldhash::HashSet;

use super::{Presence, WireField, WireShape, WireType, WireUnion, fields};
use crate::{
    finding::{Finding, Flaw, Rule},
    json::{Members, RawJson, Value, path_step},
    protocol::translator::Translator,
    text::{clip, code_list, fold_spelling},
};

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
    pub(crate) fn refuse(&mut self, message: String, part: RawJson, out: &mut Translator) {
        self.stop_at(Finding::error(self.rule, message), part, out);
    }

    fn stop_at(&mut self, finding: Finding, part: RawJson, out: &mut Translator) {
        let span = out.record().span_of(part);
        self.once(finding.at(span, "the client stops reading here"), out);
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
        value: RawJson,
        holder: Holder,
        out: &mut Translator,
    ) -> bool {
        let WireField { name, ty, presence } = *field;
        // Every field of a delta is a string, and most records are deltas.
        if matches!(ty, WireType::String) && value.is_string() {
            return true;
        }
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
        if value.is_null() && presence == Presence::OptionalOrNull {
            return true;
        }
        let is_refused_null = value.is_null()
            && presence == Presence::Optional
            && matches!(self.strictness, Strictness::Strict(_));
        if ty.fits(value) && !is_refused_null {
            return self.check_inside(name, ty, value, holder, out);
        }
        let subject = format!("`{name}` of {}", holder.name(out));
        self.refuse_type(&subject, ty, value, out);
        false
    }

    fn refuse_type(&mut self, subject: &str, ty: WireType, value: RawJson, out: &mut Translator) {
        let found = match ty {
            WireType::OneOf(_) if value.is_string() => Value::from(value).preview(),
            // The number itself would make a new message of each event.
            WireType::Integer | WireType::Count => match value.as_number() {
                Some(number) if number.fract() != 0.0 => "a fraction".into(),
                Some(_) => "one out of that range".into(),
                None => value.kind().into(),
            },
            _ => value.kind().into(),
        };
        let message = format!("{subject} must be {}, found {found}", ty.wanted());
        self.refuse(message, value, out);
    }

    /// The value of the field `name` is of the right kind. Gives whether all that it holds fits too.
    fn check_inside(
        &mut self,
        name: &str,
        ty: WireType,
        value: RawJson,
        holder: Holder,
        out: &mut Translator,
    ) -> bool {
        match ty {
            WireType::Part(part, shape) => {
                self.check(&Members::of(value), shape, Holder::Part(part), out)
            }
            WireType::Tagged(union) => self.check_tagged(union, &Members::of(value), out),
            WireType::ListOf(item_type) | WireType::Content(item_type) => {
                for item in value.items() {
                    if !item_type.fits(item) {
                        let subject = format!("each item in `{name}` of {}", holder.name(out));
                        self.refuse_type(&subject, *item_type, item, out);
                        return false;
                    }
                    if !self.check_inside(name, *item_type, item, holder, out) {
                        return false;
                    }
                }
                true
            }
            _ => true,
        }
    }

    fn check_tagged(&mut self, union: &WireUnion, members: &Members, out: &mut Translator) -> bool {
        let holder = Holder::Part(union.name);
        let Some(tag) = members.member(union.tag) else {
            self.missing(union.tag, members, holder, out);
            return false;
        };
        let Some(sort) = tag.as_str() else {
            let subject = format!("`{}` of {}", union.tag, holder.name(out));
            self.refuse_type(&subject, WireType::String, tag, out);
            return false;
        };
        let Some(shape) = union.shape_of(&sort) else {
            self.unknown_sort(union, tag, union.name, out);
            return true;
        };
        // Without a part that it needs, the whole object is dropped, whatever else is in it.
        for field in fields(shape).filter(|field| field.presence == Presence::Required) {
            if let WireType::Tagged(inner) = field.ty
                && let Some(tag) = members.get(field.name).and_then(|it| it.member(inner.tag))
                && tag.as_str().is_some_and(|it| inner.shape_of(&it).is_none())
            {
                self.unknown_sort(inner, tag, union.name, out);
                return true;
            }
        }
        self.check(members, shape, holder, out)
    }

    fn unknown_sort(
        &mut self,
        union: &WireUnion,
        tag: RawJson,
        dropped: &str,
        out: &mut Translator,
    ) {
        let Strictness::Strict(rule) = self.strictness else {
            return;
        };
        let message = format!(
            "{} has the unknown `{}` {}, so the client drops the {dropped}",
            Holder::Part(union.name).name(out),
            union.tag,
            Value::from(tag).preview()
        );
        let known: Vec<_> = union.sorts.iter().map(|(name, _)| *name).collect();
        let finding = Finding::warning(rule, message)
            .at(out.record().span_of(tag), "not in the protocol")
            .help(format!("Use {}.", code_list(&known, "or")));
        self.once(finding, out);
    }

    fn missing(&mut self, name: &str, members: &Members, holder: Holder, out: &mut Translator) {
        let holder = holder.name(out);
        let is_meant = |(key, _): &(&str, RawJson)| fold_spelling(key) == fold_spelling(name);
        let Some((key, _)) = members.iter().find(is_meant) else {
            let finding = Finding::error(self.rule, format!("{holder} has no `{name}`"))
                .with_flaws([Flaw::at(path_step(name))]);
            self.stop_at(finding, members.object(), out);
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
                    format!(
                        "{holder} has no field `{}`, so the client drops it",
                        clip(key, 80)
                    ),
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
