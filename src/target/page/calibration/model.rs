//! What is learned of an app that asks a model.

use super::{Calibration, Played};
use crate::{
    target::page::{
        log::{Entry, Moment, snapshots},
        pool::Pool,
        rules, unavailable,
    },
    text::{code_list, did_you_mean},
    view::Fault,
};

impl Calibration {
    /// A model does not choose what a tool gives, so no sample of a tool is played.
    pub(super) fn learn_from_model(&mut self, text: &Played, pool: &Pool) -> Result<(), Fault> {
        let (log, settings) = (&text.log, &pool.settings);
        let answers = log
            .transcript
            .turns
            .iter()
            .flat_map(|it| it.speech.values());
        let is_shown = |answer: &String| {
            snapshots(log.entries(), Moment::Ended).any(|it| it.copies_of(answer) > 0)
        };
        if !self.profile.is_played_behind_the_app() && !answers.clone().any(is_shown) {
            let message = format!(
                "the page at {} seems to ask a model itself, but shows none of the answers",
                settings.url
            );
            return Err(unavailable(message, &try_as_the_model(pool)));
        }
        let offered = &log.transcript.page_tools;
        if let Some(tool) = settings
            .tool
            .name
            .as_ref()
            .filter(|it| !offered.contains(it))
        {
            let help =
                did_you_mean(tool, offered.iter().map(String::as_str)).unwrap_or_else(|| {
                    match offered[..] {
                        [] => "It offers none. Take `tool` out of auic.toml.".into(),
                        _ => format!("It offers {}.", code_list(offered.iter().take(20), "and")),
                    }
                });
            return Err(unavailable(
                format!("the app offers its model no tool `{tool}`"),
                &help,
            ));
        }

        let no_history = rules::no_history(log);
        self.profile.forgets = no_history.is_some();
        let leak = log.entries().iter().find_map(|entry| match entry {
            Entry::KeyFound(place) => Some(rules::leaked(place)),
            _ => None,
        });
        self.profile.leaks_key = leak.is_some();
        self.findings.extend(no_history.into_iter().chain(leak));

        if let Ok(mut tab) = pool.open(&self.profile) {
            if let Ok(page) = tab.snapshot() {
                self.profile.learn_from_loads(log.at_start(), &page);
            }
            pool.put_back(tab);
        }
        if let (Some(model), true) = (&pool.app.model, text.has_seen_the_tag) {
            model.run_plays_side_by_side();
        }
        Ok(())
    }
}

/// The advice for a page that speaks nothing that auic knows.
pub(super) fn try_as_the_model(pool: &Pool) -> String {
    let start = pool.settings.start.as_deref().unwrap_or("COMMAND");
    format!(
        "If the app has a protocol of its own, auic can answer as its model:\nauic check --target page:{} --mock model --start {}",
        pool.settings.url,
        shlex::try_quote(start).unwrap_or_default()
    )
}

/// Nothing more is typed, since the prompt may have gone to a real model.
pub(super) fn not_reached(pool: &Pool) -> Option<Fault> {
    let model = pool.app.model.as_ref()?;
    let message = format!(
        "the first prompt at {} has not reached auic, and may have gone to a real model",
        pool.settings.url
    );
    let help = "Let the app take its model's address from `OPENAI_BASE_URL` or `ANTHROPIC_BASE_URL`, or name its own variable under `[targets.NAME]` in auic.toml:\nenv = { MY_BASE_URL = \"{url}/v1\", MY_KEY = \"{key}\" }\n`--headed` shows what happens.";
    let mut finding = unavailable(message, help);
    let unserved = model.unserved();
    if !unserved.is_empty() {
        let note = format!(
            "It asked for what auic does not serve: {}.",
            code_list(unserved.iter().take(5), "and")
        );
        finding.notes.push(note);
    }
    finding.notes.extend(pool.app.stderr_note());
    Some(finding)
}
