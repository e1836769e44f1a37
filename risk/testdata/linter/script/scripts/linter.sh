#!/bin/bash
set -euo pipefail

find . -name '*.md' | while read -r file; do
  grep -Hn ' $' "$file" || true
done
