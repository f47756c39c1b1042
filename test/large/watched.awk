# Sums up the server's log of a watched session; scripts/test-large explains. For each SELECT: its
# time, its longest stretch without an answer, and the most memory that it reported.
BEGIN { print "seconds  longest gap  peak MB  statement" }

$2 != "watched" { next }

$4 == "statement:" {
	statement = $0
	sub(/.*statement: /, "", statement)
	started = last = $1
	gap = peak = 0
}

$4 == "logging" || $4 == "duration:" {
	if ($1 - last > gap)
		gap = $1 - last
	last = $1
}

$4 == "Grand" && $6 > peak { peak = $6 }

$4 == "duration:" && statement ~ /^SELECT .* IS NULL FROM/ && statement !~ /format/ {
	printf "%7.2f  %11.2f  %7.0f  %s\n", $1 - started, gap, peak / 1e6, statement
}
