"""A small target: it projects text and the timeline, and has no view.

    auic check docs/examples/adapter.aui --target "exec:python3 docs/examples/adapter.py"
"""
import json
import sys
from typing import Any

Json = dict[str, Any]


def project(events: list[Json]) -> Json:
    events = list({event["id"]: event for event in events}.values())
    status = "running" if events else "idle"
    messages: dict[str, Json] = {}
    for event in events:
        kind, payload = event.get("eventClass", ""), event.get("payload", {})
        if kind in ("turn.completed", "turn.failed", "turn.canceled"):
            status = kind.removeprefix("turn.")
        if kind in ("model.delta", "model.completed"):
            blank = {"type": "text", "role": "assistant", "partId": event["id"], "text": ""}
            part = messages.setdefault(payload.get("messageId", ""), blank)
            text = payload.get("text") or payload.get("delta") or ""
            is_delta = kind == "model.delta"
            part["text"] = part["text"] + text if is_delta else text or part["text"]
            part.update(sourceEventId=event["id"], state="streaming" if is_delta else "final")
    timeline = [
        {"entryId": event["id"], "sourceEventId": event["id"], "kind": "status", "refs": []}
        | {key: event[key] for key in ("status", "title", "createdAt")}
        for event in events
    ]
    lists = ("events", "visibleEvents", "pendingActions", "artifactRefs", "evidenceRefs", "taskRefs")
    return {
        "runtime": {"status": status},
        "messages": list(messages.values()),
        "timeline": timeline,
        "readModel": {"inputSourceRecovery": False, "sourceCount": 0} | {name: [] for name in lists},
        "hydration": {"status": "live", "eventCount": len(events)},
        "ephemeralUi": {},
    } | {name: [] for name in ("graph", "tools", "actions", "artifacts", "evidence", "diagnostics")}


for line in sys.stdin.buffer:
    request = json.loads(line)
    result = {"protocol": 1} if request["op"] == "hello" else {"state": project(request["fixture"]["events"])}
    print(json.dumps({"reply": request["id"]} | result), flush=True)
