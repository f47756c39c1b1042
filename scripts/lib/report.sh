# shellcheck shell=bash
# Runs checks one by one, and counts them.

passed=0
failed=0
skipped=0

# check LABEL LOG COMMAND...: the command's output goes to LOG, whose end is shown if it fails. A TAP
# test that prove reports as skipped does not count as passed.
check() {
	local label=$1 log=$2 started=$SECONDS reason
	mkdir -p "${log%/*}"
	if "${@:3}" &>"$log" </dev/null; then
		reason=$(sed -n 's/^[^ ]*\.pl \.* skipped: //p' "$log")
		if [[ $reason ]]; then
			skipped=$((skipped + 1))
			printf 'skipped %s: %s\n' "$label" "$reason"
			return
		fi
		passed=$((passed + 1))
		printf 'ok      %s (%d s)\n' "$label" $((SECONDS - started))
	else
		failed=$((failed + 1))
		printf 'FAILED  %s (all of it is in %s)\n' "$label" "$log"
		tail -n 60 "$log" | cut -c 1-300 | sed 's/^/        /'
	fi
}

# Prints the counts, and fails if a check failed or there was none.
summarize() {
	((skipped == 0)) || echo "$skipped skipped"
	echo "$passed passed, $failed failed"
	((failed == 0 && passed + skipped > 0))
}
