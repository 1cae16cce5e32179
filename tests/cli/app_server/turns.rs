//! What happens beside a v2 turn, after it, or instead of its end.

use serde_json::{Value, json};

use super::{check, messages};
use crate::harness::Project;

/// A turn on a thread, which makes that turn's messages.
#[derive(Clone, Copy)]
struct Turn {
    thread: &'static str,
    id: &'static str,
}

const MAIN: Turn = Turn {
    thread: "main",
    id: "t1",
};
const NEXT: Turn = Turn {
    thread: "main",
    id: "t2",
};
const CHILD: Turn = Turn {
    thread: "child",
    id: "c1",
};

impl Turn {
    fn starts(self) -> Value {
        let turn = json!({"id": self.id, "status": "inProgress"});
        json!({"method": "turn/started", "params": {"threadId": self.thread, "turn": turn}})
    }

    fn ends(self, status: &str) -> Value {
        let turn = json!({"id": self.id, "status": status});
        json!({"method": "turn/completed", "params": {"threadId": self.thread, "turn": turn}})
    }

    fn sends(self, method: &str, mut params: Value) -> Value {
        params["threadId"] = json!(self.thread);
        params["turnId"] = json!(self.id);
        json!({"method": method, "params": params})
    }

    /// The item with the id `i`, started or completed as its status tells.
    fn works(self, kind: &str, status: &str) -> Value {
        let method = if status == "inProgress" {
            "item/started"
        } else {
            "item/completed"
        };
        let item = json!({"id": "i", "type": kind, "status": status, "processId": null});
        self.sends(method, json!({"item": item}))
    }

    fn says(self, text: &str) -> Value {
        self.sends("item/completed", json!({"item": reply("m", text)}))
    }

    fn asks(self) -> Value {
        let mut request = self.sends(
            "item/commandExecution/requestApproval",
            json!({"itemId": "i"}),
        );
        request["id"] = json!(0);
        request
    }
}

fn reply(id: &str, text: &str) -> Value {
    json!({"id": id, "type": "agentMessage", "text": text})
}

fn answer(result: &Value) -> Value {
    json!({"id": 0, "result": result})
}

#[track_caller]
fn passes(log: &[Value], spec: &str) {
    check(log, spec).exits(0);
}

#[track_caller]
fn breaks(log: &[Value], rule: &str) {
    check(log, "expect true").exits(1).says(rule);
}

#[test]
fn a_command_may_end_in_a_later_turn_without_failing_it() {
    let log = [
        MAIN.starts(),
        MAIN.works("commandExecution", "inProgress"),
        MAIN.sends(
            "item/commandExecution/outputDelta",
            json!({"itemId": "i", "delta": "port taken"}),
        ),
        MAIN.ends("completed"),
        NEXT.starts(),
        MAIN.works("commandExecution", "failed"),
        NEXT.ends("completed"),
    ];
    let spec = "after 'e5' { expect runtime contains {status: 'running', activeTurnId: 't2'} }
        expect toolCalls.calls[0] contains {status: 'failed', outputPreview: 'port taken'}";
    passes(&log, spec);
    passes(&log[..4], "expect coding.commands[0].status == 'running'");
}

#[test]
fn only_a_command_that_can_be_running_outlives_its_turn() {
    let (start, end) = (
        MAIN.works("commandExecution", "inProgress"),
        MAIN.ends("completed"),
    );
    let unclosed = "reject command_unclosed_at_turn_end";
    let declined = answer(&json!({"decision": "decline"}));
    passes(
        &[start.clone(), MAIN.asks(), declined, end.clone()],
        unclosed,
    );
    let lime = json!({"id": 1, "result": {"serverInfo": {"protocolVersion": "appserver.v0"}}});
    passes(&[lime, start.clone(), end.clone()], unclosed);
    breaks(
        &[MAIN.works("fileChange", "inProgress"), end.clone()],
        "patch_unclosed_at_turn_end",
    );
    breaks(
        &[end.clone(), start.clone()],
        "execution_after_turn_terminal",
    );

    let mut of_no_process = start;
    of_no_process["params"]["item"]
        .as_object_mut()
        .unwrap()
        .remove("processId");
    let log = [
        of_no_process,
        end,
        MAIN.works("commandExecution", "completed"),
    ];
    passes(&log, "expect true");
    Project::new()
        .run_with(&["check", "-"], &json!(log[..2]).to_string())
        .exits(0)
        .says("warning[sequence_gap] command_unclosed_at_turn_end");
}

#[test]
fn a_child_thread_neither_speaks_for_its_parent_nor_ends_its_work() {
    let log = [
        MAIN.works("mcpToolCall", "inProgress"),
        CHILD.works("mcpToolCall", "inProgress"),
        CHILD.works("mcpToolCall", "failed"),
        CHILD.says("No luck."),
        CHILD.ends("failed"),
        MAIN.works("mcpToolCall", "completed"),
        MAIN.says("I found it."),
        MAIN.ends("completed"),
    ];
    let spec = "after 'e5' { expect runtime.status == 'running' and toolCalls.activeCallIds == ['i'] }
        expect messages.where(type == 'text').map(text) == ['I found it.']
        expect subagents.threads[0] contains {threadId: 'child', parentThreadId: 'main', status: 'failed', summary: 'No luck.'}";
    passes(&log, spec);
}

#[test]
fn a_child_turn_keeps_its_own_order() {
    let call = |status| CHILD.works("mcpToolCall", status);
    let opening = [MAIN.starts(), call("inProgress"), MAIN.ends("completed")];
    let then = |rest: &[Value]| [&opening, rest].concat();
    passes(
        &opening,
        "expect runtime.status == 'completed' and subagents.activeThreadIds == ['child']",
    );
    passes(
        &then(&[call("completed"), CHILD.ends("interrupted")]),
        "expect runtime.status == 'completed' and subagents.threads[0].status == 'canceled'",
    );
    breaks(
        &then(&[CHILD.ends("completed")]),
        "tool_unclosed_at_turn_end",
    );
    breaks(
        &then(&[
            call("completed"),
            CHILD.ends("completed"),
            CHILD.ends("completed"),
        ]),
        "turn_terminal_repeated",
    );
}

#[test]
fn a_second_thread_is_a_subagent_only_if_nothing_says_otherwise() {
    let described =
        |thread: Value| json!({"method": "thread/started", "params": {"thread": thread}});
    let with_parent =
        described(json!({"id": "child", "parentThreadId": "main", "agentNickname": "Scout"}));
    let own_turn = [CHILD.says("Here."), CHILD.ends("completed")];
    let around = |before: &[Value], after: &[Value]| [before, &own_turn, after].concat();
    let is_main = "expect not subagents.hasSubagents and messages[0].text == 'Here.'";

    passes(&around(&[MAIN.ends("completed")], &[]), is_main);
    passes(
        &around(
            &[MAIN.starts(), described(json!({"id": "child"}))],
            &[MAIN.ends("completed")],
        ),
        is_main,
    );
    passes(&around(std::slice::from_ref(&with_parent), &[]), is_main);
    passes(
        &around(&[MAIN.ends("completed"), with_parent], &[]),
        "expect subagents.threads[0].nickname == 'Scout' and messages == []",
    );
}

#[test]
fn reads_alone_also_tell_a_subagent() {
    let read = |turn: Turn, parent: Value, text| {
        let turns = json!([{"id": turn.id, "status": "completed", "items": [reply("m", text)]}]);
        json!({"thread": {"id": turn.thread, "parentThreadId": parent, "turns": turns}})
    };
    passes(
        &[
            read(CHILD, json!("main"), "Nine."),
            read(MAIN, Value::Null, "At nine."),
        ],
        "expect messages.map(text) == ['At nine.'] and subagents.threads[0].summary == 'Nine.'",
    );
}

#[test]
fn a_subagents_deltas_are_searched_for_secrets() {
    let delta = |text| {
        CHILD.sends(
            "item/agentMessage/delta",
            json!({"itemId": "m", "delta": text}),
        )
    };
    let log = [
        MAIN.starts(),
        delta("sk-madeUp4"),
        delta("471walrus99120"),
        MAIN.ends("completed"),
    ];
    passes(&log, "reject secret_by_shape");
}

#[test]
fn a_commands_output_is_searched_for_secrets_as_a_whole() {
    let delta = |text| {
        MAIN.sends(
            "item/commandExecution/outputDelta",
            json!({"itemId": "i", "delta": text}),
        )
    };
    let log = [
        MAIN.works("commandExecution", "inProgress"),
        delta("sk-madeUp4"),
        delta("471walrus99120"),
        MAIN.ends("completed"),
        MAIN.works("commandExecution", "completed"),
    ];
    passes(&log[..4], "reject secret_by_shape");
    let replayed = Project::new().run_with(&["replay", "-"], &json!(log).to_string());
    assert!(!replayed.says("secret_by_shape").stdout.contains("walrus"));
}

#[test]
fn the_end_of_a_turn_gives_a_reply_once() {
    let mut end = MAIN.ends("completed");
    end["params"]["turn"]["items"] = json!([reply("listed", "At nine.")]);
    let delta = MAIN.sends(
        "item/agentMessage/delta",
        json!({"itemId": "listed", "delta": "At nine."}),
    );
    for before in [MAIN.starts(), MAIN.says("At nine."), delta] {
        passes(
            &[before, end.clone()],
            "expect messages.map(text) == ['At nine.'] and messages[0].state == 'final'",
        );
    }
}

#[test]
fn an_elicitation_with_no_turn_may_come_at_any_time() {
    let params = json!({"threadId": "main", "turnId": null, "message": "Sign in?"});
    let ask = json!({"id": 0, "method": "mcpServer/elicitation/request", "params": params});
    let accept = answer(&json!({"action": "accept"}));
    let (start, end) = (MAIN.starts(), MAIN.ends("completed"));
    for log in [
        [&ask, &accept, &start, &end],
        [&start, &ask, &end, &accept],
        [&start, &end, &ask, &accept],
    ] {
        passes(
            &log.map(Value::clone),
            "expect runtime.status == 'completed' and readModel.pendingActions == []",
        );
    }
}

#[test]
fn a_recording_may_stop_only_where_it_waits_for_the_client() {
    let log = [
        MAIN.works("commandExecution", "inProgress"),
        MAIN.asks(),
        answer(&json!({"decision": "accept"})),
    ];
    breaks(&log[..1], "stream_cut_off");
    passes(&log[..2], "expect runtime.status == 'waiting'");
    breaks(&log, "stream_cut_off");
    breaks(&[MAIN.starts(), CHILD.ends("completed")], "stream_cut_off");

    let fixture = json!({"id": "a", "events": log, "expected": {"status": "running"}});
    Project::new()
        .run_with(&["check", "-"], &fixture.to_string())
        .exits(0);

    let mut v1 = messages("app-server-v1");
    let ending = v1
        .iter()
        .position(|it| it["params"]["event"]["type"] == "turn.completed");
    v1.truncate(ending.unwrap());
    breaks(&v1, "stream_cut_off");
}

#[test]
fn a_request_excuses_only_the_turn_that_waits_for_it() {
    let other = Turn {
        thread: "other",
        id: "o1",
    };
    let opens = |thread| json!({"method": "thread/started", "params": {"thread": thread}});
    let calls_a_tool = |turn: Turn| {
        let mut request = turn.sends("item/tool/call", json!({"tool": "locate"}));
        request["id"] = json!(0);
        request
    };
    let start = [
        opens(json!({"id": "main"})),
        opens(json!({"id": "other"})),
        opens(json!({"id": "child", "parentThreadId": "other"})),
        MAIN.starts(),
        other.starts(),
        CHILD.starts(),
    ];
    for request in [
        other.asks(),
        CHILD.asks(),
        calls_a_tool(other),
        calls_a_tool(CHILD),
    ] {
        let mut log = start.to_vec();
        log.push(request);
        breaks(&log, "stream_cut_off");
        log.push(MAIN.says("Half"));
        breaks(&log, "stream_cut_off");
        log.push(MAIN.ends("completed"));
        passes(&log, "expect true");
    }
}

#[test]
fn a_request_that_the_turn_has_gone_past_excuses_nothing() {
    let request = |method, is_blocking| {
        let mut request = MAIN.sends(method, json!({"isBlocking": is_blocking}));
        request["id"] = json!(0);
        request
    };
    let question = |is_blocking| request("item/tool/requestUserInput", is_blocking);
    passes(&[MAIN.starts(), question(true)], "expect true");
    breaks(&[MAIN.starts(), question(false)], "stream_cut_off");
    breaks(
        &[question(true), MAIN.ends("failed"), NEXT.starts()],
        "stream_cut_off",
    );
    let call = request("item/tool/call", true);
    breaks(&[MAIN.starts(), call, MAIN.says("Half")], "stream_cut_off");
}

#[test]
fn two_agents_that_share_an_item_id_keep_their_own_output() {
    let prints = |turn: Turn, delta: &str| {
        turn.sends(
            "item/commandExecution/outputDelta",
            json!({"itemId": "i", "delta": delta}),
        )
    };
    let log = |second: Turn| {
        [
            json!({"method": "thread/started", "params": {"thread": {"id": "child", "parentThreadId": "main"}}}),
            MAIN.starts(),
            CHILD.starts(),
            MAIN.works("commandExecution", "inProgress"),
            CHILD.works("commandExecution", "inProgress"),
            prints(MAIN, "ghp_aB3dE6"),
            prints(CHILD, " ok\n"),
            prints(second, "gH9jK2mN5pQ8sT1vW4yZ7cF0hL3nR6"),
            CHILD.works("commandExecution", "completed"),
            MAIN.works("commandExecution", "completed"),
            CHILD.ends("completed"),
            MAIN.ends("completed"),
        ]
    };
    breaks(&log(MAIN), "secret_by_shape");
    passes(&log(CHILD), "expect true");
}

#[test]
fn a_side_event_that_reuses_an_id_is_still_searched() {
    let side = |detail: &str| {
        let event = json!({"eventId": "1", "sequence": 1, "sessionId": "main", "type": "runtime.status", "payload": {"detail": detail}});
        json!({"method": "agentSession/event", "params": {"event": event}})
    };
    let log = |again| {
        [
            MAIN.starts(),
            side("ok"),
            side(again),
            MAIN.ends("completed"),
        ]
    };
    breaks(
        &log("ghp_aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hL3nR6"),
        "secret_by_shape",
    );
    passes(&log("ok"), "expect true");
}
