use super::*;
use crate::target::page::connection::Order;

/// A server with one thread, and a turn whose prompt is "Zhello".
fn asked() -> (AppServer, Connection) {
    let mut server = AppServer::default();
    call(&mut server, "thread/start", &json!({}));
    let input = json!([{"type": "text", "text": "Zhello"}]);
    call(
        &mut server,
        "turn/start",
        &json!({"threadId": "thread-1", "input": input}),
    );
    let (request, connection) = server.take_requests().remove(0);
    assert_eq!(request.prompt(), Some("Zhello"));
    connection.order(Order::Begin(&[]));
    (server, connection)
}

fn call(server: &mut AppServer, method: &str, params: &Value) -> Value {
    let request = json!({"id": 1, "method": method, "params": params});
    server.receive(&request).unwrap()
}

fn turns(server: &mut AppServer) -> Value {
    let params = json!({"threadId": "thread-1", "includeTurns": true});
    call(server, "thread/read", &params)["result"]["thread"]["turns"].take()
}

fn write(connection: &Connection, messages: &[Value]) {
    let lines = messages
        .iter()
        .flat_map(|it| format!("{it}\n").into_bytes());
    connection.order(Order::Write(lines.collect()));
}

#[test]
fn a_thread_is_read_as_of_the_last_message_that_a_poll_has_taken() {
    let (mut server, connection) = asked();
    let item = json!({"id": "a", "type": "agentMessage", "text": ""});
    let delta =
        json!({"method": "item/agentMessage/delta", "params": {"itemId": "a", "delta": "Za"}});
    write(
        &connection,
        &[
            json!({"method": "item/started", "params": {"item": item}}),
            delta.clone(),
            delta,
        ],
    );
    assert_eq!(turns(&mut server), json!([]));
    assert_eq!([server.poll(50).len(), server.poll(2).len()], [2, 2]);
    assert_eq!(turns(&mut server)[0]["items"][1]["text"], "Za");
    server.poll(50);
    assert_eq!(turns(&mut server)[0]["items"][1]["text"], "ZaZa");

    connection.order(Order::Cut);
    let ending = server.poll(50).remove(0);
    assert_eq!(ending["params"]["turn"], turns(&mut server)[0]);
    assert_eq!(ending["params"]["turn"]["status"], "failed");
}

#[test]
fn a_turn_goes_on_once_each_of_its_requests_has_a_reply() {
    let (mut server, connection) = asked();
    write(
        &connection,
        &["a", "b"].map(|id| json!({"id": id, "method": "ask", "params": {}})),
    );
    connection.order(Order::Close);
    server.receive(&json!({"id": "b", "error": {"code": 1}}));
    assert!(server.take_requests().is_empty());
    server.receive(&json!({"id": "a", "result": {"decision": "accept"}}));
    let answers = server.take_requests().remove(0).0.answers;
    let decisions: Vec<_> = answers
        .iter()
        .map(|it| it.decision.unwrap().name())
        .collect();
    assert_eq!(decisions, ["reject", "approve"]);
}

#[test]
fn only_a_turn_that_is_under_way_can_be_interrupted() {
    let (mut server, _connection) = asked();
    let mut interrupt = |turn| {
        call(&mut server, "turn/interrupt", &json!({"turnId": turn}))["error"]["code"].take()
    };
    let codes = ["turn-2", "turn-1", "turn-1"].map(&mut interrupt);
    assert_eq!(
        json!(codes),
        json!([TURN_NOT_ACTIVE, null, TURN_NOT_ACTIVE])
    );
}

#[test]
fn a_message_of_any_shape_gets_an_answer_and_no_panic() {
    let methods = "thread/start thread/read thread/list thread/items/list turn/start turn/steer turn/interrupt other";
    let odd = [
        json!(null),
        json!(7),
        json!([]),
        json!({"threadId": "thread-1", "expectedTurnId": "turn-1", "input": 7}),
    ];
    for (method, params) in methods
        .split(' ')
        .flat_map(|it| odd.iter().map(move |params| (it, params)))
    {
        let (mut server, _connection) = asked();
        assert_eq!(call(&mut server, method, params)["id"], 1);
        server.before_a_reload();
    }
}
