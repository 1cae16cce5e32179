//! Views that use what React and browsers ordinarily offer, under React 18 and 19.

use crate::{
    harness::Project,
    node::{installed, lime},
};

const FACTS: &str = "node_modules/@limecloud/agent-runtime-ui/dist/runtimeFacts.js";

/// Each component shows "ok" once its feature has worked.
const VIEW: &str = include_str!("features.jsx");
const SETTINGS: &str = "target = 'app'
[targets.app]
node = '.'
packages = { ui = './view.jsx' }";

const SPEC: &str = r##"fixture "../fixtures/hitl-action.json"
after "pay-request" {
    dom "#lazy" text == "ok"
    dom "#lazy-with-no-boundary" text == "ok"
}
dom "#signal" text == "ok"
dom "#bare-listener" text == "ok"
dom "#event-target" text == "ok"
dom "#imported-in-effect" text == "ok"
dom "#interval" text == "ok"
dom "#follows-the-state" text == "ok"
dom "#frames" text == "ok"
dom "#assets.card" text == "ok"
dom "#no-layout" text == "ok"
dom "#portal" text == "ok"
dom "#kept-host > i" text == "ok"
dom "#nesting p > div" text == "ok"
dom "#nesting table > tr" text == "ok"
dom "svg[viewBox] > foreignObject" text == "ok"
"##;

#[test]
#[ignore = "needs Node"]
fn ordinary_features_work() {
    for modules in ["node_modules", "react18/node_modules"] {
        let links = [
            &format!("{modules}/react"),
            &format!("{modules}/react-dom"),
            "node_modules/jsdom",
            "node_modules/esbuild",
        ];
        let project = installed("node_modules", &links)
            .file("auic.toml", SETTINGS)
            .file("view.jsx", VIEW)
            .file("late.jsx", "export { default } from './later'")
            .file("later.jsx", "export default () => 'ok'")
            .file("last.js", "export default 'ok'")
            .file("a.module.css", ".card {}")
            .file("ok.txt", "ok")
            .file("specs/a.aui", SPEC)
            .file("specs/b.aui", SPEC);
        // The second spec gets a page that has been used before.
        project
            .run("check specs/a.aui specs/b.aui --jobs 1")
            .exits(0)
            .says("pass  specs/b.aui");
    }
}

/// Lime's view, with the buttons of each request in a portal.
fn with_buttons_in_portals() -> Project {
    let dialog = "import { createPortal } from 'react-dom';
        const Dialog = (props) => createPortal(_jsx('div', props), document.body);
        import";
    lime().edit(FACTS, "import", dialog).edit(
        FACTS,
        r#"_jsx("div", { className: "agent-event-actions""#,
        r#"_jsx(Dialog, { className: "agent-event-actions""#,
    )
}

#[test]
#[ignore = "needs Node"]
fn buttons_in_a_portal_are_held_to_the_contract() {
    let spec = "fixture '../fixtures/hitl-action.json'
        after 'pay-request' { click '[data-action-decision=reject]' calls onResolveAction }";
    let check = |project: Project| {
        project
            .file("specs/a.aui", spec)
            .run("check specs/a.aui --every-failure")
    };
    check(with_buttons_in_portals()).exits(0);

    let answers_wrongly = ("event.source, action)", "event.source, actions[0])");
    let has_spare_buttons = (
        "createPortal(_jsx('div', props), document.body)",
        "[0, 1].map(() => createPortal(_jsx('div', props), document.body))",
    );
    for ((from, to), rule) in [
        (answers_wrongly, "callback_mismatch"),
        (has_spare_buttons, "element_unexpected"),
    ] {
        check(with_buttons_in_portals().edit(FACTS, from, to))
            .exits(1)
            .says(rule);
    }
}

#[test]
#[ignore = "needs Node"]
fn react_complains_whatever_node_env_says_and_a_warning_hides_no_error() {
    let view = "import { AgentUiProjectionView as Lime } from '@limecloud/agent-runtime-ui';
        import React from 'react';
        class Old extends React.Component { componentWillMount() {} render() { return null; } }
        const keys = (state) => (state.timeline.length > 1 ? ['a', 'a'] : []);
        export const AgentUiProjectionView = (props) => <><Lime {...props} /><Old />{keys(props.state).map((it) => <i key={it} />)}</>;";
    let project = with_view(view);
    let mut command = project.command(&["check", "fixtures/text-basic.json", "--format", "json"]);
    command.env("NODE_ENV", "production");
    let errors = crate::harness::Output::of(command, "").found("error", "rule");
    assert!(errors.contains(&"react_complains".into()), "{errors:?}");
}

#[test]
#[ignore = "needs Node"]
fn many_intervals_do_not_keep_a_later_timer_from_firing() {
    let view = "import { AgentUiProjectionView as Lime } from '@limecloud/agent-runtime-ui';
        import React from 'react';
        export function AgentUiProjectionView(props) {
          const [text, setText] = React.useState('early');
          React.useEffect(() => {
            for (let count = 0; count < 8; count += 1) setInterval(() => {}, 16);
            setTimeout(() => setText('late'), 4000);
          }, []);
          return <><Lime {...props} /><i id='timer'>{text}</i></>;
        }";
    with_view(view)
        .file(
            "a.aui",
            "scenario 'a' { agent says 'Hi'\ndom '#timer' text == 'late' }",
        )
        .run("check a.aui")
        .exits(0);
}

fn with_view(view: &str) -> Project {
    let links = ["react", "react-dom", "jsdom", "esbuild"].map(|it| format!("node_modules/{it}"));
    installed("node_modules", &links.each_ref().map(String::as_str))
        .file("auic.toml", SETTINGS)
        .file("view.jsx", view)
}

#[test]
#[ignore = "needs Node"]
fn specs_with_different_props_share_the_snapshot_of_their_fixture() {
    let view = "import { AgentUiProjectionView as Lime } from '@limecloud/agent-runtime-ui';
        import React from 'react';
        export const AgentUiProjectionView = (props) => <><Lime {...props} /><i id='mood'>{props.mood}</i></>;";
    let project = with_view(view)
        .file("own/a.jsonl", crate::harness::stream(&["turn.started"]))
        .file("own/a.aui", "dom '#mood' text == ''")
        .file(
            "own/b.aui",
            "fixture 'a.jsonl'\nprops {mood: 'calm'}\ndom '#mood' text == 'calm'",
        );
    let check = "check own/a.aui own/b.aui --snapshots snapshots";
    project.run(&format!("{check} --update-snapshots")).exits(0);
    project.run(check).exits(0);
}
