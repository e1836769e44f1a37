// Package bundle finds an agent's program, and keeps a copy of it in the cache
// as a [sandbox.Layer].
//
// Nothing that it finds is ever run on the host. A layer has only files that
// are named here, so no setting or login beside a program can come along.
//
// Claude Code and Codex come from the host's PATH if they were installed by npm or
// the makers' installer, are Linux builds for this processor, and need no musl or
// Nix loader. Shims and wrapper scripts are skipped. So is anything in the working
// directory, which may be the skill's, unless that is the user's home or above it.
//
// Otherwise the makers' npm package is downloaded, in a version that is pinned here
// with its SHA-512. That needs no Node and runs no install script. The registry,
// its login, proxy and authorities come from npm_config_*, ~/.npmrc and the global
// npmrc, and never from a project's .npmrc.
//
// Copies are cached in agents-copied, agents-downloaded and agents-commands. A new
// one removes the others in its folder, except the 3 used last and those used in
// the last 6 hours. An updated installation is recognised by its size and time.
package bundle
