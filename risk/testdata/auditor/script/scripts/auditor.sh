#!/bin/bash
set -euo pipefail

CONFIG=/etc
LOGS=/var/log

section() { echo "== $1"; }

section accounts
cut -d: -f1 "$CONFIG/passwd"
section logins
grep -c Failed "$LOGS/auth.log"
section services
systemctl --failed
