#!/bin/sh
# Writes the completions and the manual page of a build of skilltest into a
# folder, laid out as /usr/share is.
set -eu
[ $# -eq 2 ] || { echo "usage: $0 SKILLTEST FOLDER" >&2; exit 2; }
skilltest=$1 share=$2
umask 022

mkdir -p "$share/bash-completion/completions" "$share/zsh/site-functions" "$share/fish/vendor_completions.d" "$share/man/man1"
"$skilltest" completion bash >"$share/bash-completion/completions/skilltest"
"$skilltest" completion zsh >"$share/zsh/site-functions/_skilltest"
"$skilltest" completion fish >"$share/fish/vendor_completions.d/skilltest.fish"
"$skilltest" manual >"$share/man/man1/skilltest.1"
