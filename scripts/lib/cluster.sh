# shellcheck shell=bash
# A throwaway PostgreSQL cluster with the extension. Source it from bash, under "set -euo pipefail":
#
#   need_packages PACKAGE...         installs the missing ones of these Debian packages
#   start_cluster [NAME=VALUE...]    builds and stages the extension, and starts a server with
#                                    these settings; psql, pgbench and the like then reach its
#                                    database "bloomtype", which has the extension
#   stop_cluster                     stops and removes it, after which another may be started
#   stage_extension                  only builds and stages, for callers that run their own servers
#   as_server COMMAND...             runs a command as the user that the server runs as
#   $root                            the repository
#   $scratch                         a temporary folder, which the server's user owns
#   $server_log                      the server's log
#
# PG_CONFIG in the environment chooses the PostgreSQL, COPT adds compiler flags,
# BLOOMTYPE_ASSERTIONS=on compiles the extension's assertions in, and SERVER_WRAPPER is a command to
# run the server under. This file owns the EXIT trap, which stops every server under $scratch and
# removes the folder.

# shellcheck source=scripts/lib/postgres.sh
source "$(dirname "${BASH_SOURCE[0]}")/postgres.sh"

# Nothing in the caller's environment may lead a client to another server.
for variable in "${!PG@}"; do
	[[ $variable == PG_* || $variable == PGOPTIONS ]] || unset "$variable"
done

# PostgreSQL refuses to run as root.
as_server() {
	if ((EUID == 0)); then
		setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups \
			env HOME="$scratch" USER=nobody LOGNAME=nobody "$@"
	else
		"$@"
	fi
}

give_to_server() {
	((EUID != 0)) || chown -hR nobody: "$@"
}

stop_servers() {
	local pid_file
	while IFS= read -r pid_file; do
		(cd "$scratch" && as_server pg_ctl stop -s -m immediate -D "${pid_file%/*}") || true
	done < <(find "$scratch" -name postmaster.pid)
}

remove_scratch() {
	trap '' INT TERM HUP PIPE
	stop_servers
	rm -rf "$scratch"
}

scratch=$(mktemp -d -t bloomtype.XXXXXX)
trap remove_scratch EXIT
give_to_server "$scratch"
server_log=$scratch/server.log

stage_extension() {
	[[ -d $scratch/install ]] || install_into "$scratch/install"
}

# shellcheck disable=SC2120 # settings are optional
start_cluster() {
	stage_extension
	export PGHOST=$scratch PGPORT=5432 PGUSER=postgres PGDATABASE=bloomtype

	local data=$scratch/data setting value
	(cd "$scratch" && quietly as_server initdb -D "$data" -U postgres -A trust -E UTF8 --no-locale -N) ||
		die "could not create a cluster in $scratch"
	for setting in listen_addresses= "unix_socket_directories=$scratch" fsync=off "$@"; do
		value=${setting#*=}
		echo "${setting%%=*} = '${value//\'/\'\'}'"
	done >>"$data/postgresql.conf"
	printf '#!/bin/sh\nexec %s postgres "$@"\n' "${SERVER_WRAPPER:-}" >"$scratch/server"
	chmod a+rx "$scratch/server"
	(cd "$scratch" && quietly as_server pg_ctl start -D "$data" -l "$server_log" -p "$scratch/server") ||
		die "the server did not start: $(cat "$server_log")"
	create_database bloomtype
	quietly psql -X -c 'CREATE EXTENSION bloomtype' || die "could not create the extension"
}

create_database() {
	quietly createdb --maintenance-db=postgres "$1"
}

stop_cluster() {
	stop_servers
	rm -rf "$scratch/data"
}
