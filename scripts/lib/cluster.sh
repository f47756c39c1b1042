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
# PG_CONFIG in the environment chooses the PostgreSQL, and COPT adds compiler flags. This file owns
# the EXIT trap, which stops every server under $scratch and removes the folder.

# shellcheck source=scripts/lib/base.sh
source "$(dirname "${BASH_SOURCE[0]}")/base.sh"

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

can_build_and_serve() {
	[[ -x $("$1" --bindir)/postgres && -f $("$1" --includedir-server)/postgres.h ]]
} 2>/dev/null

newest_debian_server() {
	find /usr/lib/postgresql/*/bin/postgres 2>/dev/null | cut -d/ -f5 | sort -V | tail -n 1 || true
}

# Sets PG_CONFIG to a full path, pg_major, and pg_tests, the folder of PostgreSQL's test drivers.
find_postgres() {
	if [[ -z ${PG_CONFIG:-} ]] && ! can_build_and_serve pg_config; then
		[[ $(newest_debian_server) ]] || need_packages postgresql
		need_packages "postgresql-server-dev-$(newest_debian_server)"
		PG_CONFIG=/usr/lib/postgresql/$(newest_debian_server)/bin/pg_config
	fi
	can_build_and_serve "${PG_CONFIG:=pg_config}" ||
		die "$PG_CONFIG is not the pg_config of a PostgreSQL with its server and headers"
	PG_CONFIG=$("$PG_CONFIG" --bindir)/pg_config
	pg_major=$("$PG_CONFIG" --version | grep -oE '[0-9]+' | sed -n 1p)
	((pg_major >= 14)) || die "bloomtype needs PostgreSQL 14 or later, and $PG_CONFIG is $pg_major"
	# shellcheck disable=SC2034 # for the scripts that source this
	pg_tests=$(dirname "$("$PG_CONFIG" --pgxs)")/../test
}

# PostgreSQL finds its libraries and extensions relative to its own executable. So a copy of that,
# amid links to the rest of the installation, loads an extension installed beside the copy. That
# holds for every version, and needs no setting, so it serves TAP clusters as well.
stage_extension() {
	[[ ! -d $scratch/install ]] || return 0
	need_packages gcc libc6-dev make libxxhash-dev
	find_postgres

	local stage=$scratch/install bindir compiler objects folder
	bindir=$("$PG_CONFIG" --bindir)
	# A binary distribution may name a compiler that it keeps in its own bindir, or does not ship.
	# One that it ships has its own system headers, which lack xxhash.h: hence -idirafter.
	compiler=$(PATH=$PATH:$bindir command -v "$("$PG_CONFIG" --cc)") || compiler=gcc
	objects=pg$pg_major/objects-$({ "$PG_CONFIG" && echo "${COPT:-}"; } | cksum | cut -d' ' -f1)

	for folder in "$bindir" "$("$PG_CONFIG" --pkglibdir)" "$("$PG_CONFIG" --sharedir)"; do
		mkdir -p "$stage$folder"
		cp -Rsf "$folder/." "$stage$folder"
	done
	cp --remove-destination "$bindir"/{postgres,pg_ctl,pg_config} "$stage$bindir"
	[[ ! -d $bindir/../conda-meta ]] || relocate_conda "$stage" "${bindir%/*}"
	# Links to a bloomtype that is installed for real must not be written through.
	find "$stage" -type l -name 'bloomtype*' -delete
	build_in "$objects" Makefile PG_CONFIG="$PG_CONFIG" CC="$compiler" \
		COPT="-idirafter /usr/include ${COPT:-}" DESTDIR="$stage" install ||
		die "the extension does not build"
	chmod -R a+rX "$stage"
	PATH=$stage$bindir:$PATH
}

# relocate_conda STAGE PREFIX: conda defeats that search. It writes its prefix into executables, over
# a long placeholder whose rest becomes padding, so the copies get their new prefix the same way.
relocate_conda() {
	STAGE=$1 PREFIX=$2 perl -0777 -pi -e 'my $padding = "\0" x length $ENV{STAGE};
		s{(\Q$ENV{PREFIX}\E/(?:bin|lib|share)\0)$padding}{$ENV{STAGE}$1}g' \
		"$1$2"/bin/{postgres,pg_ctl,pg_config}
}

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
	(cd "$scratch" && quietly as_server pg_ctl start -D "$data" -l "$server_log") ||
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
