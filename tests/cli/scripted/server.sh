# A v2 App Server whose turns end as soon as they start. It is sound until a test edits it.

echo listening >&2

result() { echo "{\"id\": $id, \"result\": $1}"; }
refuse() { echo "{\"id\": $id, \"error\": {\"code\": $1, \"message\": \"no\"}}"; }
turn() { echo "{\"id\": \"turn-1\", \"status\": \"$1\"}"; }
notify() { echo "{\"method\": \"$1\", \"params\": {\"threadId\": \"thread-1\", \"turn\": $(turn "$2")}}"; }

while read -r request; do
    id=${request#'{"id":'}
    id=${id%%,*}
    case $request in
        *'"initialized"'*) ;;
        *'"params":{}'*) refuse -32602 ;;
        *'"initialize"'*) result '{}' ;;
        *'"thread/start"'*) result '{"thread": {"id": "thread-1"}}' ;;
        *'"turn/start"'*)
            result "{\"turn\": $(turn inProgress)}"
            notify turn/started inProgress
            notify turn/completed completed
            ;;
        *'"thread/read"'*) result "{\"thread\": {\"id\": \"thread-1\", \"turns\": [$(turn completed)]}}" ;;
        *'"evidence/export"'*) result '{"exportedAt": "2026-05-04T08:30:00Z"}' ;;
    esac
done
