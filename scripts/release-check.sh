#!/usr/bin/env bash
# Installs skilltest in each way that docs/getting-started.md gives, and runs the two
# example skills with it: outside the checkout, as nobody, with a scratch home
# and no network. It takes what make release left, and the commit at HEAD.
#
#	sudo scripts/release-check.sh [archives] [deb] [clone] [go-install]
#
# The package is really installed, and then purged.
set -euo pipefail

root=$(realpath "$(dirname "$0")/..")
commit=$(git -C "$root" rev-parse HEAD)
arch=$(go env GOARCH)

fail() {
	echo "FAIL: $1" >&2
	exit 1
}

[ "$(id -u)" = 0 ] || fail "run it as root, to install the package and to become nobody"
scratch=$(mktemp -d)
chmod 755 "$scratch"
installed=
trap '[ -z "$installed" ] || dpkg --purge skilltest; rm -rf "$scratch"' EXIT
cd "$scratch"

as_user() {
	local home
	home=$(mktemp -d "$scratch/home.XXXXXX")
	chown nobody "$home"
	unshare --net sh -c 'ip link set lo up && exec "$@"' sh \
		setpriv --reuid nobody --regid nogroup --clear-groups \
		env -i -C "$home" HOME="$home" PATH=/usr/bin:/bin \
		DOCKER_HOST="unix://$home/none" LIBVIRT_DEFAULT_URI="qemu+unix:///system?socket=$home/none" "$@"
}

# expect CODE PATTERN COMMAND... wants that exit code, and a line that matches.
expect() {
	local code=0 out
	out=$(as_user "${@:3}" 2>&1) || code=$?
	[ "$code" = "$1" ] && grep -qE -- "$2" <<<"$out" && return
	echo "$out" >&2
	fail "${*:3} gave $code; wanted $1 and /$2/"
}

# main_job SKILLTEST EXAMPLES
main_job() {
	expect 0 "^commit +$commit\$" "$1" --version
	expect 0 'outcome +confirmed' "$1" run "$2/word-count"
	expect 10 '! read ~/.aws/credentials' "$1" run "$2/notes-helper"
}

# Modules and compiled packages are shared with the caller, so root compiles.
clone() {
	[ -d clone ] || git clone -q "file://$root" clone
}

check_archives() {
	local archive dir machine
	for archive in "$root"/dist/*.tar.gz "$root"/dist/*.zip; do
		[ -e "$archive" ] || continue
		case $archive in
		*.zip) python3 -m zipfile -e "$archive" . ;;
		*) tar -xzf "$archive" ;;
		esac
	done
	(cd "$root/dist" && sha256sum --quiet -c checksums.txt)
	for dir in skilltest_*_darwin_* skilltest_*_windows_*; do
		[ -d "$dir" ] || continue
		machine=${dir##*_}
		cmp "$dir/skilltest-guest" skilltest_*_linux_"$machine"/skilltest || fail "$dir lacks the Linux guest for $machine"
		echo "$dir has its guest"
	done
	dir=$(echo "$scratch"/skilltest_*_linux_"$arch")
	main_job "$dir/skilltest" "$dir/examples"
	expect 0 'EXIT STATUS' man -l "$dir/share/man/man1/skilltest.1"
}

check_deb() {
	! dpkg -s skilltest >/dev/null 2>&1 || fail "a skilltest package is installed already, and would be lost"
	installed=yes
	# Slim images tell dpkg to leave manuals out.
	dpkg --path-include='/usr/share/*' -i "$root"/dist/skilltest_*_"$arch".deb >/dev/null
	main_job skilltest /usr/share/doc/skilltest/examples
	expect 0 'EXIT STATUS' man skilltest
	expect 0 _skilltest bash -c '. /usr/share/bash-completion/completions/skilltest && complete -p skilltest'
	dpkg --purge skilltest >/dev/null
	installed=
	for left in /usr/bin/skilltest /usr/share/{doc/,}skilltest /etc/apparmor.d/skilltest-package; do
		[ ! -e "$left" ] && [ ! -L "$left" ] || fail "$left is left after a purge"
	done
}

check_clone() {
	clone
	make -s -C clone install PREFIX="$scratch/prefix"
	main_job "$scratch/prefix/bin/skilltest" "$scratch/clone/examples"
	expect 0 'outcome +confirmed' make -C "$scratch/clone" --assume-old=build demo
}

# With cgo the binary is linked dynamically, and cannot be a container's or a VM's guest.
check_go_install() {
	clone
	GOBIN=$scratch/gobin CGO_ENABLED=1 GOFLAGS=-buildvcs=auto go install -C clone ./cmd/skilltest
	main_job "$scratch/gobin/skilltest" "$scratch/clone/examples"
	expect 0 'with cgo' "$scratch/gobin/skilltest" --version
}

[ $# -gt 0 ] || set -- archives deb clone go-install
for way; do
	declare -F "check_${way/-/_}" >/dev/null || fail "there is no way called $way"
	"check_${way/-/_}"
	echo "ok: $way"
done
