# shellcheck shell=bash
# What every script needs: the repository's root, messages, and missing packages.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

# shellcheck disable=SC2034 # for the scripts that source this
sanitizers='-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer'
export UBSAN_OPTIONS=${UBSAN_OPTIONS:-print_stacktrace=1}

say() {
	printf '%s\n' "$*" >&2
}

die() {
	say "${0##*/}: $*"
	exit 1
}

# check_usage VALID ARGUMENT...: on --help, or if VALID is 0, prints the running script's opening
# comment and exits.
check_usage() {
	[[ $1 == 0 || ${2:-} == -h || ${2:-} == --help ]] || return 0
	sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
	[[ ${2:-} == -h || ${2:-} == --help ]] && exit 0
	exit 2
}

# Shows a command's output only if it fails, and keeps it from the script's standard input.
quietly() {
	local output
	output=$("$@" 2>&1 </dev/null) && return
	say "$output"
	return 1
}

# build_in FOLDER MAKEFILE [ARGUMENT...]: runs make in build/FOLDER, one caller at a time. The
# makefile's path stays relative, since make cannot cope with spaces in the checkout's.
build_in() {
	local folder=$root/build/$1 makefile
	mkdir -p "$folder"
	makefile=$(realpath --relative-to="$folder" "$root/$2")
	MAKEFLAGS='' flock "$folder" make -s -j2 -C "$folder" -f "$makefile" "${@:3}" >&2 </dev/null
}

# Asks for what a Debian package provides, so that a tool installed some other way counts.
have_package() {
	case $1 in
	gcc | make | clang | clang-format | clang-tidy | git | npm | shellcheck | valgrind) command -v "$1" ;;
	nodejs) command -v node ;;
	libc6-dev) gcc -E -include stdio.h - ;;
	libxxhash-dev) gcc -E -include xxhash.h - ;;
	libclang-rt-dev) clang -fsanitize=fuzzer,address -Wl,--unresolved-symbols=ignore-all -x c - -o /dev/null ;;
	libipc-run-perl) perl -MIPC::Run -e 1 ;;
	python3) test -x /usr/bin/python3 ;;
	python3-psycopg | python3-psycopg2 | python3-django | python3-sqlalchemy | python3-alembic)
		/usr/bin/python3 -c "import importlib.util as u, sys; sys.exit(not u.find_spec('${1#*-}'))" ;;
	wamerican-insane) test -r /usr/share/dict/american-english-insane ;;
	wngerman) test -r /usr/share/dict/ngerman ;;
	*) [[ $(dpkg-query -W -f '${db:Status-Status}' "$1") == installed ]] ;;
	esac &>/dev/null </dev/null
}

# An update and an install must not overlap, and apt-get waits only for another install.
apt_in_turn() {
	mkdir -p "$root/build"
	quietly flock "$root/build/apt.lock" "$@"
}

# apt_as_root ARGUMENT...: runs apt-get, through sudo if need be.
apt_as_root() {
	local as_root=(env DEBIAN_FRONTEND=noninteractive)
	((EUID == 0)) || as_root=(sudo "${as_root[@]}")
	apt_in_turn "${as_root[@]}" apt-get "$@"
}

need_apt() {
	command -v apt-get >/dev/null || die "install your system's equivalent of these Debian packages: $*"
}

# need_packages DEBIAN_PACKAGE...: installs the missing ones, or names them and exits.
need_packages() {
	local package missing=()
	for package; do
		have_package "$package" || missing+=("$package")
	done
	((${#missing[@]})) || return 0

	need_apt "${missing[@]}"
	((EUID == 0)) || command -v sudo >/dev/null || die "run this as root first: apt-get install ${missing[*]}"
	say "Installing missing packages with apt-get: ${missing[*]}"
	# One broken source among the user's fails the update, but need not fail the install.
	apt_as_root update || true
	apt_as_root install -y --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}" ||
		die "could not install them; run this as root: apt-get install ${missing[*]}"
}

# unpack_package DEBIAN_PACKAGE: puts its files in build/PACKAGE/files. This is for a package whose
# installation would start a service. The caller sees to the libraries that it needs.
unpack_package() {
	local folder=$root/build/$1
	local download=(apt_in_turn env -C "$folder" apt-get download "$1")
	[[ ! -d $folder/files ]] || return 0

	need_apt "$1"
	say "Unpacking the package $1 in build/$1, without installing it"
	rm -rf "$folder"
	mkdir -p "$folder"
	# The lists of packages may be absent or stale.
	"${download[@]}" 2>/dev/null || { apt_as_root update || true; "${download[@]}"; } ||
		die "could not download $1"
	dpkg-deb -x "$folder"/*.deb "$folder/partial"
	mv "$folder/partial" "$folder/files"
}
