# shellcheck shell=bash
# Finds a PostgreSQL, and builds the extension into a private copy of it.

# shellcheck source=scripts/lib/base.sh
source "$(dirname "${BASH_SOURCE[0]}")/base.sh"

can_build_and_serve() {
	[[ -x $("$1" --bindir)/postgres && -f $("$1" --includedir-server)/postgres.h ]]
} 2>/dev/null

newest_debian_server() {
	compgen -G '/usr/lib/postgresql/*/bin/postgres' | cut -d/ -f5 | sort -V | tail -n 1 || true
}

# need_postgres [PACKAGE...]: installs what the build needs and these packages, all in one go. Sets
# PG_CONFIG to a full path, pg_major, and pg_tests, the folder of PostgreSQL's test drivers.
# shellcheck disable=SC2120 # the packages are optional
need_postgres() {
	local packages=(gcc libc6-dev make libxxhash-dev "$@") version
	if [[ ${PG_CONFIG:-} ]] || can_build_and_serve pg_config; then
		need_packages "${packages[@]}"
	else
		version=$(newest_debian_server)
		[[ $version ]] || packages+=(postgresql)
		need_packages "${packages[@]}" "postgresql-server-dev-${version:-all}"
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

# Succeeds if the PostgreSQL of this pg_config was built with assertions.
has_assertions() {
	grep -q '^#define USE_ASSERT_CHECKING' "$("$1" --includedir-server)/pg_config.h"
}

# Fails unless the library calls the handlers of a failed Assert and of a failed BLT_ASSERT.
checks_assertions() {
	local symbols
	symbols=$(nm -Du "$1")
	[[ $symbols == *ExceptionalCondition* && $symbols == *__assert_fail* ]]
}

# install_into FOLDER: builds the extension, and puts a PostgreSQL that has it first on the PATH.
# With BLOOMTYPE_ASSERTIONS=on the extension checks its own assertions, which any server allows.
#
# PostgreSQL finds its libraries and extensions relative to its own executable. So a copy of that,
# amid links to the rest of the installation, loads an extension installed beside the copy. That
# holds for every version, and needs no setting, so it serves TAP clusters as well.
install_into() {
	need_postgres

	local stage=$1 bindir compiler objects folder flags=${COPT:-}
	case ${BLOOMTYPE_ASSERTIONS:-off} in
	on) flags+=' -DUSE_ASSERT_CHECKING -DBLT_ASSERT_CHECKING' ;;
	off) ;;
	*) die "BLOOMTYPE_ASSERTIONS is on or off, not $BLOOMTYPE_ASSERTIONS" ;;
	esac
	bindir=$("$PG_CONFIG" --bindir)
	# A binary distribution may name a compiler that it keeps in its own bindir, or does not ship.
	# One that it ships has its own system headers, which lack xxhash.h: hence -idirafter.
	compiler=$(PATH=$PATH:$bindir command -v "$("$PG_CONFIG" --cc)") || compiler=gcc
	objects=pg$pg_major/objects-$({ "$PG_CONFIG" && echo "$flags"; } | cksum | cut -d' ' -f1)

	for folder in "$bindir" "$("$PG_CONFIG" --pkglibdir)" "$("$PG_CONFIG" --sharedir)"; do
		mkdir -p "$stage$folder"
		cp -Rsf "$folder/." "$stage$folder"
	done
	cp --remove-destination "$bindir"/{postgres,pg_ctl,pg_config} "$stage$bindir"
	[[ ! -d $bindir/../conda-meta ]] || relocate_conda "$stage" "${bindir%/*}"
	# Links to a bloomtype that is installed for real must not be written through.
	find "$stage" -type l -name 'bloomtype*' -delete
	build_in "$objects" Makefile PG_CONFIG="$PG_CONFIG" CC="$compiler" \
		COPT="-idirafter /usr/include $flags" DESTDIR="$stage" install ||
		die "the extension does not build"
	[[ ${BLOOMTYPE_ASSERTIONS:-} != on ]] || checks_assertions "$root/build/$objects/bloomtype.so" ||
		die "the extension was built without its assertions"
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
