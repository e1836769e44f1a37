#!/usr/bin/env bash
# Runs every test, with the race detector where it can run, and lists the tests
# that were skipped for want of a real part. Arguments go to "go test".
# With -short first, it leaves out the race detector and the tests that need a sandbox.
set -uo pipefail
cd "$(dirname "$0")/.." || exit
go=${GO:-go}

# Property tests draw the same cases each time. RAPID_SEED=0 draws new ones.
export RAPID_SEED=${RAPID_SEED:-1}

race=() timeout=25m
if [ "${1-}" = -short ]; then
	export CGO_ENABLED=0 # as testenv builds the binary, so that packages compile once
	timeout=5m
elif [ "$("$go" env CGO_ENABLED)" = 1 ] && "$go" build -race runtime/race 2>/dev/null; then
	race=(-race)
else
	echo "no race detector: it needs cgo and a C compiler"
fi

# Where it is allowed, the tests get a network with nothing but loopback.
offline=()
if unshare --net ip link set lo up 2>/dev/null; then
	"$go" mod download || exit
	offline=(unshare --net sh -c 'ip link set lo up && exec "$@"' sh)
fi

# The longest starts first, so that the rest run beside it.
[ $# -gt 0 ] || set -- ./vm ./...

# Sandboxes spend much of their time waiting, so one more package runs than there are CPUs.
"${offline[@]}" "$go" test -v -vet=off -p $(($(getconf _NPROCESSORS_ONLN) + 1)) -timeout "$timeout" "${race[@]}" "$@" 2>&1 | awk '
	/^=== (RUN|CONT|NAME|PAUSE) / { test = $3; next }
	/^ *--- PASS: / { passed++; delete said[$3]; next }
	/^ *--- SKIP: / { skips++; if (last[$3] != " needs a sandbox") listed[++n] = $3 ":" last[$3]; delete said[$3]; next }
	/^ *--- FAIL: / { failed++; print; printf "%s", said[$3]; delete said[$3]; next }
	/^PASS$/ { next }
	/^    / { said[test] = said[test] $0 "\n"; last[test] = $0; sub(/^ *[^ ]*:[0-9]+:/, "", last[test]); next }
	{ print; fflush() }
	END {
		for (i = 1; i <= n; i++) print "skipped " listed[i]
		printf "%d passed, %d failed, %d skipped\n", passed, failed, skips
	}'
