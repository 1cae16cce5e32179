"""A target with known faults: its turn never ends, it counts one event too many, and it shows nothing."""
import json
import sys

LISTS = ("messages", "timeline", "graph", "tools", "actions", "artifacts", "evidence", "diagnostics")
READ_MODEL_LISTS = ("events", "visibleEvents", "pendingActions", "artifactRefs", "evidenceRefs", "taskRefs")


def project(events):
    return {
        "runtime": {"status": "running"},
        "readModel": {"inputSourceRecovery": False, "sourceCount": 0} | {name: [] for name in READ_MODEL_LISTS},
        "hydration": {"status": "live", "eventCount": len(events) + 1},
        "ephemeralUi": {},
    } | {name: [] for name in LISTS}


for line in sys.stdin.buffer:
    request = json.loads(line)
    if request["op"] == "hello":
        result = {"protocol": 1, "can": ["render"]}
    elif request["op"] == "replay":
        result = {"state": project(request["fixture"]["events"])}
    else:
        result = {"html": "<div></div>"}
    print(json.dumps({"reply": request["id"]} | result), flush=True)
