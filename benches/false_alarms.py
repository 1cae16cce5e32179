"""The false-alarm figure in docs/testing.md: sends ordinary text through auic as message deltas.

Usage: false_alarms.py AUIC FOLDER...
It takes the docs and sources in the folders, each once, and lists every error for a person to judge.
"""

import hashlib
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ENDINGS = {".md", ".mdx", ".txt", ".rst", ".rs", ".ts", ".tsx", ".js", ".py", ".toml", ".yml", ".yaml", ".sh"}
# A larger file is a bundle or a table, which no agent would say.
LARGEST = 200_000
DELTA = 200


def texts(folders: list[str]) -> Iterator[tuple[Path, str]]:
    seen: set[bytes] = set()
    for folder in folders:
        for path in sorted(Path(folder).rglob("*")):
            if path.suffix in ENDINGS and path.is_file() and 0 < path.stat().st_size <= LARGEST:
                content = path.read_bytes()
                digest = hashlib.sha256(content).digest()
                if digest not in seen:
                    seen.add(digest)
                    yield path, content.decode(errors="replace")


def run_that_says(text: str) -> str:
    run = {"threadId": "t", "runId": "r"}
    pieces = [text[at : at + DELTA] for at in range(0, len(text), DELTA)]
    deltas = [{"type": "TEXT_MESSAGE_CHUNK", "messageId": "m", "delta": piece} for piece in pieces]
    events = [{"type": "RUN_STARTED", **run}, *deltas, {"type": "RUN_FINISHED", **run}]
    return "".join(json.dumps(event) + "\n" for event in events)


def main(auic: str, folders: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        paths, size = [], 0
        for path, text in texts(folders):
            Path(scratch, f"{len(paths)}.jsonl").write_text(run_that_says(text))
            paths.append(path)
            size += len(text.encode())
        Path(scratch, "all.aui").write_text('fixture each "*.jsonl"\nexpect true\n')
        command = [Path(auic).resolve(), "check", "all.aui", "--format", "json"]
        reports = json.loads(subprocess.run(command, cwd=scratch, stdout=subprocess.PIPE, check=False).stdout)
    counts = {"error": 0, "warning": 0}
    for report in reports:
        for finding in report["diagnostics"]:
            if finding["code"] == "secret_leak_risk":
                counts[finding["severity"]] += 1 + finding.get("omitted", 0)
                place = f"{paths[int(report['fixtureId'])]}, near character {(finding['line'] - 2) * DELTA}"
                print(f"{finding['severity']}\t{place}\t{finding['message']}")
    print(f"{size / 1e6:.0f} MB in {len(paths)} files: {counts['error']} errors, {counts['warning']} warnings")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
