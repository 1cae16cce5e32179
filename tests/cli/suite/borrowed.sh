# A target that borrows the reference's projection and view from the auic that is its argument.
# `input.sed` changes the fixture that it is given, `state.sed` its state, and `view.sed` its HTML.

replay() { printf %s "$fixture" | "$auic" replay - --target reference "$@" 2>/dev/null | tr -d '\n'; }
reply() { printf '{"reply": %s, %s}\n' "$id" "$1"; }

auic=$1
id=0
while read -r request; do
    id=$((id + 1))
    case $request in
        *'"op":"hello"'*) reply "\"protocol\": 1, \"can\": [$(cat abilities.txt)]" ;;
        *'"op":"replay"'*)
            fixture=$(printf %s "${request#*'"fixture":'}" | sed 's/}$//' | sed -f input.sed)
            reply "\"state\": $(replay | sed 's/   */ /g' | sed -f state.sed)" ;;
        *'"op":"render"'*) reply "\"html\": \"$(replay --emit html | tr '"' "'" | sed -f view.sed)\"" ;;
        *'"op":"fixtures"'*) reply "\"fixtures\": $(cat fixtures.json)" ;;
    esac
done
