//! Builds the log of a play, and the profile of its page.

use serde_json::{Value, json};

use crate::{
    contract::{Break, PageAction},
    finding::Finding,
    protocol::{
        chat::AgentRequest,
        read_request,
        script::{CallOutcome, Decision},
    },
    target::page::{
        PageSettings,
        guard::BlockedRequest,
        log::{Ending, Entry, Log, Moment, Press, Question, Streamed},
        profile::PageProfile,
        rules::{Context, kind_of},
        snapshot::PageSnapshot,
    },
};

pub(super) const CUT: Ending = Ending::Broken(Break::Cut);

/// A page whose lines are parted by `|`. A line that starts with `~` is in a slot of its own, one that ends in `…`
/// says "wait", one that starts with `[` is a button, and one that starts with `<` is live code.
/// With no text at all, it has no text box either.
pub(super) fn page(text: &str) -> PageSnapshot {
    let (code, lines): (Vec<_>, Vec<_>) = text.split('|').partition(|it| it.starts_with('<'));
    let mut indicators = Vec::new();
    for line in &lines {
        indicators.push(json!([
            "word",
            line,
            if line.starts_with('~') { "tip" } else { "chat" }
        ]));
        indicators.extend(
            line.strip_prefix('[')
                .map(|name| json!(["button", name, "chat"])),
        );
        indicators.extend(
            line.strip_suffix('…')
                .map(|word| json!(["ellipsis", word, ""])),
        );
    }
    let text = lines.join("\n");
    let page = json!({"text": text, "mainText": text, "indicators": indicators, "buttons": [], "code": code, "fields": [], "hasTextBox": !text.is_empty()});
    serde_json::from_value(page).unwrap()
}

pub(super) fn shown(moment: Moment, text: &str) -> Entry {
    Entry::Shown(moment, page(text))
}

/// An AI SDK request. The messages are the user's and the assistant's in turn, and the last is the user's.
pub(super) fn request(texts: &[&str]) -> AgentRequest {
    let message = |(number, text)| {
        let role = if (texts.len() - number) % 2 == 1 {
            "user"
        } else {
            "assistant"
        };
        json!({"role": role, "parts": [{"type": "text", "text": text}]})
    };
    with_messages(texts.iter().enumerate().map(message).collect())
}

pub(super) fn with_messages(messages: Value) -> AgentRequest {
    let mut body = json!({"trigger": "submit-message"});
    body["messages"] = messages;
    read_request("/", &body.to_string()).unwrap()
}

pub(super) fn answers(approvals: &[(&str, bool)]) -> AgentRequest {
    let part = |(id, approved): &(&str, bool)| json!({"type": "tool-pay", "state": "approval-responded", "approval": {"id": id, "approved": approved}});
    with_messages(
        json!([{"role": "assistant", "parts": approvals.iter().map(part).collect::<Vec<_>>()}]),
    )
}

/// Builds a log.
#[derive(Default)]
pub(super) struct Play(pub Vec<Entry>);

impl Play {
    pub(super) fn then(mut self, entry: Entry) -> Self {
        self.0.push(entry);
        self
    }

    /// The last of the `history` is typed on a page that shows `before`, and all of it is sent.
    pub(super) fn ask(self, history: &[&str], before: &str) -> Self {
        self.then(Entry::Prompt((*history.last().unwrap()).into()))
            .then(shown(Moment::BeforePrompt, before))
            .then(Entry::Typed((*history.last().unwrap()).into()))
            .then(Entry::Request(request(history)))
            .then(shown(Moment::ResponseStart, &format!("{before}|Thinking…")))
    }

    pub(super) fn say(self, text: &str) -> Self {
        let message = self.0.len();
        self.then(Entry::Streamed(Streamed::Text {
            message,
            delta: text.into(),
        }))
    }

    pub(super) fn think(self) -> Self {
        self.then(Entry::Streamed(Streamed::Reasoning("Zthought".into())))
    }

    pub(super) fn call(self, outcome: Option<CallOutcome>) -> Self {
        let (call, name, arguments) = (self.0.len(), "pay".into(), "{}".into());
        let play = self.then(Entry::Streamed(Streamed::Call {
            call,
            name,
            arguments,
        }));
        let mut play = play.then(shown(Moment::Streaming, "Chat|pay Running"));
        play.0
            .extend(outcome.map(|outcome| Entry::Streamed(Streamed::Outcome { call, outcome })));
        play
    }

    pub(super) fn end(self, after: &str) -> Self {
        self.then(Entry::Ended(Ending::Completed))
            .then(shown(Moment::Ended, after))
    }

    pub(super) fn fail(self, ending: Ending, before: &str, after: &str) -> Self {
        self.then(shown(Moment::BeforeFailure, before))
            .then(Entry::Ended(ending))
            .then(shown(Moment::Ended, after))
    }

    /// `card` is "named" if the text around the button names its call.
    pub(super) fn press(self, id: &str, decision: Decision, card: &str) -> Self {
        let is_paired = card == "named";
        let question = Question {
            decision,
            approval_id: id.into(),
            call_id: None,
            distinct_texts: vec![id.into()],
        };
        let button = decision.name().into();
        self.then(Entry::Pressed(Press {
            question,
            button,
            is_paired,
        }))
    }

    /// The person does this on a page that shows `before`.
    pub(super) fn act(self, action: PageAction, before: &str) -> Self {
        self.then(shown(Moment::BeforeAction, before))
            .then(Entry::Acted(action))
    }

    /// The page asks by itself after an action, with the last of the `history` as its prompt.
    pub(super) fn resend(self, history: &[&str]) -> Self {
        self.then(Entry::Prompt((*history.last().unwrap()).into()))
            .then(Entry::Request(request(history)))
    }

    pub(super) fn into_log(self) -> Log {
        let mut log = Log::default();
        for entry in self.0 {
            log.push(entry);
        }
        log
    }

    pub(super) fn findings(self, profile: &PageProfile) -> Vec<Finding> {
        let (settings, mut log, mut findings) =
            (&PageSettings::for_tests(), Log::default(), Vec::new());
        for entry in self.0 {
            match (Context {
                log: &log,
                profile,
                settings,
            })
            .check(&entry)
            {
                Ok(found) => findings.extend(found),
                Err(fault) => return [findings, vec![*fault]].concat(),
            }
            log.push(entry);
        }
        findings
    }

    /// Asserts the rule and the kind of each finding, as `rule:kind`, with spaces between them.
    #[track_caller]
    pub(super) fn breaks(self, expected: &str) {
        self.breaks_on(&profile(["", "", "", "", ""]), expected);
    }

    #[track_caller]
    pub(super) fn breaks_on(self, profile: &PageProfile, expected: &str) {
        let name = |it: &Finding| format!("{}:{}", it.rule.name(), kind_of(it));
        let names: Vec<_> = self.findings(profile).iter().map(name).collect();
        assert_eq!(names.join(" "), expected);
    }
}

/// The profile of a page that shows tools, and says "Oops" after a failure. It adds a tip after each turn of text.
pub(super) fn profile(tips: [&str; 5]) -> PageProfile {
    let (mut text, mut so_far) = (Play::default(), "Chat".to_owned());
    for (number, tip) in tips.into_iter().enumerate() {
        let before = so_far.clone();
        so_far += &format!("|Zsample|~{tip}");
        text = text.ask(&["Zask"], &before).say("Zsample");
        text = match number {
            0..3 => text.end(&so_far),
            _ => text.fail(CUT, &before, &format!("{so_far}|Oops")),
        };
    }
    let tool = asked()
        .call(Some(paid()))
        .end("Chat|pay Done Zpaid")
        .ask(&["Zpaid", "Zmore"], "Chat");
    let mut profile = PageProfile::default();
    profile.learn_from_text(&text.into_log());
    profile.learn_from_tool(&tool.into_log());
    profile.offers_approvals = true;
    // Most of these pages leave out the prompts, to be short.
    profile.is_a_conversation = false;
    profile
}

/// The usual profile, of a page that gives finished reasoning this heading.
pub(super) fn with_reasoning(heading: &str) -> PageProfile {
    let mut profile = profile([""; 5]);
    let turn = asked().think().end(&format!("Chat|{heading}"));
    profile.learn_from_text(&turn.into_log());
    profile
}

pub(super) fn asked() -> Play {
    Play::default().ask(&["Zhello"], "Chat")
}

pub(super) fn answered() -> Play {
    asked().say("Zalpha Zbravo").end("Chat|Zalpha Zbravo")
}

pub(super) fn waiting() -> Play {
    asked().call(None).then(Entry::Ended(Ending::Waiting))
}

pub(super) fn paid() -> CallOutcome {
    CallOutcome::Output("Zpaid".into())
}

pub(super) fn no_request() -> Entry {
    Entry::NoRequest {
        stray: None,
        page: page("Chat"),
    }
}

pub(super) fn save() -> BlockedRequest {
    BlockedRequest {
        pattern: "POST /api/chats".into(),
        is_for_the_agent: false,
    }
}
