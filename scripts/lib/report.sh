# shellcheck shell=bash
# Runs checks one by one, and counts them.

passed=0
failed=0
skipped=0

# Prints why a check, or a part of it, did not run. Any check says so in a line that starts with
# "skipped: ". A TAP test may use skip_all or SKIP instead.
skip_reasons() {
	sed -nE 's/^([^ ]*\.pl \.* )?skipped: //p; s/^ *ok [0-9]+ .*# (skip|SKIP) ?/in part: /p' "$1" |
		sort -u | paste -s | sed 's/\t/; /g'
}

# BLOOMTYPE_MAY_SKIP lists the tests that may be skipped, without their suites. Unset, it allows all.
may_skip() {
	[[ ! -v BLOOMTYPE_MAY_SKIP || " $BLOOMTYPE_MAY_SKIP " == *" ${1##* } "* ]]
}

# skip LABEL REASON
skip() {
	if may_skip "$1"; then
		skipped=$((skipped + 1))
		printf 'skipped %s: %s\n' "$1" "$2"
	else
		failed=$((failed + 1))
		printf 'FAILED  %s was skipped, and is not in BLOOMTYPE_MAY_SKIP: %s\n' "$1" "$2"
	fi
}

# check LABEL LOG COMMAND...: the command's output goes to LOG, whose end is shown if it fails.
check() {
	local label=$1 log=$2 started=$SECONDS reason
	mkdir -p "${log%/*}"
	if ! "${@:3}" &>"$log" </dev/null; then
		failed=$((failed + 1))
		printf 'FAILED  %s (all of it is in %s)\n' "$label" "$log"
		tail -n 60 "$log" | cut -c 1-300 | sed 's/^/        /'
	elif reason=$(skip_reasons "$log") && [[ $reason ]]; then
		skip "$label" "$reason"
	else
		passed=$((passed + 1))
		printf 'ok      %s (%d s)\n' "$label" $((SECONDS - started))
	fi
}

# Prints the counts, and fails if a check failed or there was none.
summarize() {
	((skipped == 0)) || echo "$skipped skipped"
	echo "$passed passed, $failed failed"
	((failed == 0 && passed + skipped > 0))
}
