# A target without a view, which has auic's own reference project each stream. It is sound until a test edits it.

read -r _
echo '{"reply": 1, "protocol": 1}'
id=1
while read -r request; do
    id=$((id + 1))
    events=$(printf %s "$request" | sed 's/.*"events":\(\[.*\]\).*/\1/')
    state=$(printf %s "$events" | "$1" replay - --target reference 2>/dev/null | tr -d '\n')
    # A fault goes here.
    printf '{"reply": %s, "state": %s}\n' "$id" "$state"
done
