#!/bin/sh
# Starts a task, reads the approval that it asks for and answers it, with the temporal CLI alone.
#
#   eval "$(dogged env)"      # while `dogged up` runs
#   examples/approve-with-temporal.sh release '{"goal": "Publish version 1.2"}' approve
#
# It gives that answer to the first request, whatever is asked, and exits 0 if the task completes.
set -eu

usage='usage: approve-with-temporal.sh ID TASK_JSON approve|reject'
id=${1:?$usage} task=${2:?$usage} decision=${3:?$usage}
case $decision in approve | reject) ;; *) echo "$usage" >&2 && exit 2 ;; esac

temporal workflow start --type Task --task-queue dogged --workflow-id "$id" --input "$task"

# The query is refused once the workflow has closed, and the last command then says why.
while status=$(temporal workflow query --workflow-id "$id" --type status --reject-condition not_open --output jsonl 2>/dev/null); do
	case $status in *'"phase":"working"'*) sleep 1 ;; *) break ;; esac
done
printf '%s\n' "$status"

# With jq, this is: jq -r '.queryResult[0].pendingApproval.id // empty'
approval=$(printf '%s\n' "$status" | sed -n 's/.*"id":"\([^"]*:[0-9][0-9]*\)".*/\1/p')
if [ -n "$approval" ]; then
	temporal workflow signal --workflow-id "$id" --name approval \
		--input "{\"id\": \"$approval\", \"decision\": \"$decision\", \"by\": \"approve-with-temporal.sh\"}"
fi

temporal workflow result --workflow-id "$id"
