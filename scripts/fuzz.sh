#!/usr/bin/env bash
# Runs each fuzz target in turn, since "go test" takes one at a time:
#
#	scripts/fuzz.sh TIME [PACKAGE...]
set -euo pipefail
cd "$(dirname "$0")/.."
go=${GO:-go}
time=${1:?usage: $0 TIME [PACKAGE...]}
shift

packages=$("$go" list -f '{{.Dir}}' "${@:-./...}")
failed=()
while read -r dir; do
	grep -qs '^func Fuzz' "$dir"/*_test.go || continue
	listed=$("$go" test -list '^Fuzz' "$dir")
	for target in $(grep '^Fuzz' <<<"$listed" || true); do
		echo "== ${dir#"$PWD"/} $target"
		"$go" test -run '^$' -fuzz "^$target\$" -fuzztime "$time" -fuzzminimizetime 50x -parallel 1 "$dir" || failed+=("${dir#"$PWD"/}:$target")
	done
done <<<"$packages"
if ((${#failed[@]})); then
	echo "failed: ${failed[*]}" >&2
	exit 1
fi
