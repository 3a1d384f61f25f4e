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
publish/report/*)
	echo '{"summary": "Published version 1.0, once, after your approval.", "learning": ""}' ;;

announce/attempt/*)
	[ -f ANNOUNCED ] ||
		echo '{"status": "needs_approval", "approval": {"reason": "An announcement cannot be taken back.", "command": "echo 1.0 >> ANNOUNCED"}}' ;;
announce/report/*)
	echo '{"summary": "Asked before announcing version 1.0.", "learning": ""}' ;;

*/discovery/*)
	echo '{"candidates": [
		{"title": "Slug preview page", "summary": "Shows a writer the URL that a title will get.", "evidence": ["Scripted for the demo."]},
		{"title": "Redirect map", "summary": "Lists the old slugs that a renamed post leaves behind.", "evidence": ["Scripted for the demo."]},
		{"title": "Slug of the day", "summary": "Posts one random slug each morning.", "evidence": []}]}' ;;
*/portfolio-review/*) # scores them in the order shown
	printf '%s\n' "$prompt" | sed -n 's/^{"id":"\([^"]*\)".*/\1/p' | {
		score=85 scores=
		while read -r id; do
			scores="$scores${scores:+, }{\"id\": \"$id\", \"score\": $score, \"reason\": \"Scripted for the demo.\"}"
			score=$((score * 3 / 4))
		done
		echo "{\"scores\": [$scores]}"
	} ;;
*-critic/review/*)
	echo '{"verdict": "conditional", "findings": [{"id": "thin-evidence", "severity": "minor", "summary": "No writer has asked for this yet."}]}' ;;
pilot-*/replan/*)
	echo '{"plan": "Write preview/index.html, with a title and its slug.", "approach": "static-page",
		"checks": ["grep -q keeping-bees preview/index.html"], "page": "preview/index.html", "expect": "keeping-bees"}' ;;
pilot-*/attempt/*)
	mkdir -p preview
	echo '<!doctype html><title>Slug preview</title><h1>Keeping Bees</h1><p>/posts/keeping-bees</p>' >preview/index.html
	echo '{"status": "complete", "note": "Wrote the page, on dummy data."}' ;;
pilot-*/report/*)
	echo '{"summary": "A static page shows one title and its slug.", "learning": ""}' ;;
*-learning/report/*)
	echo '{"summary": "One lesson is worth keeping.", "learning": "Test text tools with punctuation at both ends."}' ;;
sweep*/report/*)
	echo '{"summary": "Nothing to add.", "learning": ""}' ;;
*/review/*)
	echo '{"verdict": "pass", "findings": []}' ;;
*)
	echo "The demo's script has no part for $DOGGED_STEP of $DOGGED_TASK_ID." >&2
	exit 1 ;;
esac
