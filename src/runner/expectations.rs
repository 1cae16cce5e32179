//! What the fixture itself says about the end of the stream: `expected` and `finalReadModel`.

use std::collections::BTreeSet;

use super::{Stream, waivers::waivable};
use crate::{
    contract::{Bound, Expected},
    finding::{Code, Finding, Rule},
    json::{Json, Value},
    projection::origin,
    text::{did_you_mean, quote},
};

/// The findings name their event, but do not point at it.
pub(crate) fn check(stream: &Stream, state: &Value) -> Vec<Finding> {
    let mut findings = super::recording::check_claims(stream, state);
    if let Some(expected) = &stream.fixture.expected {
        findings.extend(values(expected, state));
        findings.extend(diagnostic_classes(expected, stream, state));
    }
    if let Some(last) = &stream.fixture.last {
        let lists = [
            ("pendingActions", Some("source.id")),
            ("artifactRefs", None),
            ("evidenceRefs", None),
        ];
        findings.extend(
            lists
                .into_iter()
                .filter_map(|(list, id)| read_model_list(last.json, state, list, id)),
        );
    }
    findings
}

fn values(expected: &Expected, state: &Value) -> impl Iterator<Item = Finding> {
    expected.values.iter().filter_map(|expectation| {
        let (measure, wanted) = (expectation.measure, Value::from(expectation.value));
        let found = measure.take(state).unwrap_or(Value::Null);
        let (holds, bound) = match (measure.bound, &wanted, &found) {
            (Bound::AtLeast, Value::Number(least), Value::Number(count)) => {
                (count >= least, "at least ")
            }
            _ => (wanted.equals(&found), ""),
        };
        let found = if let Value::Null = found {
            format!("no `{}` in the state", measure.path)
        } else {
            found.preview()
        };
        let message = format!(
            "`expected.{}` is {bound}{}, found {found}",
            measure.key,
            wanted.preview()
        );
        let event = state
            .get("runtime")
            .filter(|_| measure.key == "status")
            .and_then(|runtime| origin(&runtime, Some("status")));
        let finding = Finding {
            event: event.map(String::from),
            ..Finding::error(Rule::ExpectedNotMet, message)
        };
        (!holds).then(|| {
            finding
                .at(expectation.value.span(), format!("found {found}"))
                .about(measure.key, found)
        })
    })
}

/// An entry that names no finding names the class of an event that must have given a state diagnostic.
fn diagnostic_classes(expected: &Expected, stream: &Stream, state: &Value) -> Vec<Finding> {
    let entries: Vec<_> = expected
        .diagnostics
        .iter()
        .filter(|(name, _)| waivable(name).is_none())
        .collect();
    let diagnostics = state
        .items("diagnostics")
        .take_while(|_| !entries.is_empty());
    let classes: BTreeSet<_> = diagnostics
        .filter_map(|item| Some(stream.event(&item.string("sourceEventId")?)?.class))
        .collect();
    let unmet = entries
        .into_iter()
        .filter(|(name, _)| !classes.contains(&**name))
        .map(|(name, json)| {
            let known = classes
                .iter()
                .copied()
                .chain(Code::all().map(|code| -> &str { code.name() }));
            Finding::error(
                Rule::ExpectedNotMet,
                format!(
                    "`expected.diagnostics` lists {}, which does not occur",
                    quote(name)
                ),
            )
            .at(json.span(), "no finding or state diagnostic matches")
            .help(did_you_mean(name, known))
            .about(format!("diagnostics {name}"), "")
        });
    unmet.collect()
}

fn read_model_list(
    model: Json,
    state: &Value,
    list: &str,
    id_path: Option<&str>,
) -> Option<Finding> {
    let ids = |model: Value| -> BTreeSet<String> {
        let id = |item: Value| {
            Some(
                id_path
                    .map_or(item.clone().into_string(), |path| item.string(path))?
                    .into_owned(),
            )
        };
        model.items(list).filter_map(id).collect()
    };
    let place = model.get(list).filter(|json| json.is_list())?;
    let (wanted, found) = (ids(model.into()), ids(state.get("readModel")?));
    let (id, how) = match (
        wanted.difference(&found).next(),
        found.difference(&wanted).next(),
    ) {
        (Some(id), _) => (id, "has"),
        (None, id) => (id?, "lacks"),
    };
    let message = format!(
        "`finalReadModel.{list}` {how} {}, unlike the projected read model",
        quote(id)
    );
    let projected: Value = found.iter().map(String::as_str).collect();
    let finding = Finding::error(Rule::FinalReadModelDiffers, message).at(
        place.span(),
        format!("the events give {}", projected.preview()),
    );
    Some(finding.about(list, projected.canonical()))
}
