# shellcheck shell=bash
# A cluster whose data may outlive the run. Source it in place of scripts/lib/cluster.sh.

# shellcheck source=scripts/lib/cluster.sh
source "$(dirname "${BASH_SOURCE[0]}")/../scripts/lib/cluster.sh"

# start_kept_cluster FOLDER [NAME=VALUE...]: serves FOLDER/data with this build of the extension
# until the script ends. If that is missing, it is created with these settings.
start_kept_cluster() {
	kept_data=$1/data
	stage_extension
	export PGHOST=$scratch PGPORT=5432 PGUSER=postgres
	if [[ ! -d $kept_data ]]; then
		mkdir -p "$kept_data"
		give_to_server "$kept_data"
		(cd "$scratch" && quietly as_server initdb -D "$kept_data" -U postgres -A trust -E UTF8 --no-locale -N) ||
			{ rmdir "$kept_data" && die "could not create a cluster in $1"; }
		printf '%s\n' "listen_addresses = ''" fsync=off autovacuum=off synchronize_seqscans=off \
			wal_level=minimal max_wal_senders=0 max_wal_size=1GB "${@:2}" >>"$kept_data/postgresql.conf"
	fi
	(cd "$scratch" && quietly as_server pg_ctl start -D "$kept_data" -l "$server_log" -o "-k '$scratch'") ||
		die "the server did not start: $(cat "$server_log")"
	trap '(cd "$scratch" && as_server pg_ctl stop -s -m fast -D "$kept_data") || true; remove_scratch' EXIT
}
