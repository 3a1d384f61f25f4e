#!/bin/sh
# The demo's scripted agent. It plays every role, and calls no model.
prompt=$(cat)

slugify() {
	printf '%s\n' '#!/bin/sh' '# Turns a title into the last part of a URL.' \
		"printf '%s\\n' \"\$1\" | tr 'A-Z' 'a-z' | sed -E '$1'" >slugify.sh
}

case "$DOGGED_TASK_ID/$DOGGED_STEP/$DOGGED_APPROACH" in
fix-slugify/attempt/AP-01) # claims success and changes nothing
	echo '{"status": "complete", "note": "It looks right to me."}' ;;
fix-slugify/replan/*)
	echo '{"plan": "Lower the case, then turn each run of other characters into one hyphen.", "approach": "squeeze-punctuation"}' ;;
fix-slugify/attempt/*)
	slugify 's/[^a-z0-9]+/-/g'
	echo '{"status": "complete", "note": "Rewrote slugify.sh to the plan.", "learning": "tr alone cannot squeeze mixed punctuation."}' ;;
fix-slugify/review/*)
	if [ "$(sh slugify.sh 'Bees!')" = bees ]; then
		echo '{"verdict": "pass", "findings": []}'
	else
		echo '{"verdict": "reject", "findings": [{"id": "edge-hyphens", "severity": "major", "summary": "A title that ends in punctuation leaves a hyphen at the end."}]}'
	fi ;;
fix-slugify/repair/*)
	slugify 's/[^a-z0-9]+/-/g; s/^-|-$//g'
	echo '{"status": "complete", "note": "Trimmed hyphens from both ends."}' ;;
fix-slugify/report/*)
	echo '{"summary": "slugify.sh now lowers case, squeezes punctuation and trims hyphens.", "learning": "Try titles that end in punctuation."}' ;;

publish/attempt/*)
	case "$prompt" in
	*"Dogged performed"*) echo '{"status": "complete", "note": "Version 1.0 is published."}' ;;
	*) echo '{"status": "needs_approval", "approval": {"reason": "A release cannot be taken back.", "command": "echo 1.0 >> PUBLISHED"}}' ;;
	esac ;;
publish/review/*)
	echo '{"verdict": "pass", "findings": []}' ;;
publish/report/*)
	echo '{"summary": "Published version 1.0, once, after your approval.", "learning": ""}' ;;
*)
	echo "The demo's script has no part for $DOGGED_STEP of $DOGGED_TASK_ID." >&2
	exit 1 ;;
esac
