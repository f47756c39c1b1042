# shellcheck shell=bash
# Runs checks one by one, and counts them.

passed=0
failed=0

# check LABEL LOG COMMAND...: the command's output goes to LOG, whose end is shown if it fails.
check() {
	local label=$1 log=$2 started=$SECONDS
	mkdir -p "${log%/*}"
	if "${@:3}" &>"$log" </dev/null; then
		passed=$((passed + 1))
		printf 'ok      %s (%d s)\n' "$label" $((SECONDS - started))
	else
		failed=$((failed + 1))
		printf 'FAILED  %s (all of it is in %s)\n' "$label" "$log"
		tail -n 60 "$log" | cut -c 1-300 | sed 's/^/        /'
	fi
}

# Prints the counts, and fails if a check failed or none ran.
summarize() {
	echo "$passed passed, $failed failed"
	((failed == 0 && passed > 0))
}
