#!/bin/sh
# Makes, in bin/release, the files that GoReleaser packs beside the binaries.
set -eu
version=$1 maintainer=$2 out=bin/release
umask 022

rm -rf "$out"
CGO_ENABLED=0 go build -trimpath -buildvcs=true -ldflags='-s -w' -o "$out/skilltest" ./cmd/skilltest
packaging/share.sh "$out/skilltest" "$out/share"

gzip -9n <"$out/share/man/man1/skilltest.1" >"$out/skilltest.1.gz"
gzip -9n >"$out/changelog.gz" <<END
skilltest ($(echo "$version" | sed 's/-/~/; s/-/./g')) unstable; urgency=medium

  * Built from commit $(git rev-parse HEAD).

 -- $maintainer  $(git log -1 --format=%cD)
END
