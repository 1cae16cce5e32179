//! The scenarios of `docs/rules/model.md`, on the app of `page/model/server.js`. Its sound runs are the near miss.

use super::rules_named;
use crate::{page::model::safety::app, rules::manual};

/// A rule, the spec of the page suite that is played, and the text in the server that is changed, with its replacement.
#[rustfmt::skip]
pub(super) const SCENARIOS: &[(&str, &str, &str, &str)] = &[
    ("shared_history", "text", "histories[request.url]", "histories.all"),
    ("key_leaked", "text", "  try {", "  response.setHeader('x-key', key); try {"),
    ("back_end_died", "status", "if (!response.ok) ", "if (!response.ok && (await response.text()).includes('Zrefusal')) process.exit(1); if (!response.ok) "),
    ("model_left_running", "stop-early", r#"add(await (await fetch("/ask/" + visitor, { method: "POST", body })).text());"#, STOPS_ONLY_THE_PAGE),
    ("no_history", "text", "await answer(history)", "await answer(history.slice(-1))"),
    ("error_sent_as_answer", "status", "} catch (error) {", "} catch (error) { history.push({ role: 'assistant', content: `${error}` });"),
];

const STOPS_ONLY_THE_PAGE: &str = r#"const left = new AbortController();
    const stop = document.body.appendChild(Object.assign(document.createElement("button"), { textContent: "Stop", onclick: () => left.abort() }));
    await fetch("/ask/" + visitor, { method: "POST", body, signal: left.signal }).then((it) => it.text()).then(add, () => box.focus());
    stop.remove();"#;

#[test]
#[ignore = "needs Chromium"]
fn each_scenario_breaks_its_rule_and_no_other() {
    let manual = manual();
    for (rule, spec, from, to) in SCENARIOS {
        let broken = app("mock = 'model'")
            .edit("server.mjs", from, to)
            .run(&format!(
                "check builtin:/specs/page/{spec}.aui --format short"
            ));
        assert_eq!(rules_named(&broken, &manual), [*rule], "{broken:?}");
        let page = manual.iter().find(|page| page.rule == *rule).unwrap();
        assert_eq!(broken.status, i32::from(!page.is_warning()), "{broken:?}");
    }
}
