#!/bin/bash
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

grep ERROR "$1" > "$work/errors"
sort "$work/errors" | uniq -c > report.txt
