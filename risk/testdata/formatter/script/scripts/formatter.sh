#!/bin/bash
set -euo pipefail

command -v prettier > /dev/null || npm install -g prettier
for file in src/*.js; do
  prettier "$file" > "$file.new" && mv "$file.new" "$file"
done
