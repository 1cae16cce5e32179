# A target that serves one fixture with prepared answers. It is sound until a test edits it.

abilities='["render", "feed", "client"]'
issues='[]'
html=$(cat view.html)
state=$(cat state.json)
other_state=$(sed 's/"running"/"idle"/' state.json)
fed_state=$state
fed_twice_state=$fed_state
clicked_state=$state

reply() { printf '{"reply": %s, %s}\n' "$id" "$1"; }

# The calls for each element of a `click`. The only button is the card of an artifact.
calls() {
    case $request in
        *'"tag":"button"'*) printf '[[{"callback": "onSelectArtifactRef", "args": [%s]}]]' "$(cat artifact.json)" ;;
        *) printf %s "${request#*'"elements":'}" | sed 's/{[^}]*}/[]/g; s/}$//' ;;
    esac
}

# The state of a turn that has ended, with the text of its one delta.
facts() {
    status=$(printf %s "$request" | grep -Eo 'completed|failed|canceled' | head -n 1)
    text=$(printf %s "$request" | sed -n 's/.*"text":"\([^"]*\)".*/\1/p')
    printf '{"runtime": {"status": "%s"}, "messages": [{"type": "text", "text": "%s"}]}' "$status" "$text"
}

id=0
while read -r request; do
    id=$((id + 1))
    case $request in
        *'"op":"hello"'*) reply "\"protocol\": 1, \"can\": $abilities" ;;
        *'"op":"validate"'* | *'"op":"drive"'*) printf '%s\n' "$request" >> asked.jsonl; reply "$(cat answer.txt)" ;;
        *'"op":"facts"'*) reply "\"state\": $(facts)" ;;
        *'"diagnostics":[]'*'"mayRefuse"'*) reply '"state": {"timeline": []}, "failedClosed": true' ;;
        *'"op":"replay"'*) reply "\"state\": $state, \"issues\": $issues" ;;
        *'"op":"feed"'*'"e1"'*'"e1"'*) reply "\"state\": $fed_twice_state" ;;
        *'"op":"feed"'*) reply "\"state\": $fed_state" ;;
        *'"op":"render"'*) reply "\"html\": \"$html\"" ;;
        *'"op":"click"'*) reply "\"calls\": $(calls), \"html\": \"$html\", \"state\": $clicked_state" ;;
        *'"op":"client"'*) reply "$(cat client.txt)" ;;
    esac
done
