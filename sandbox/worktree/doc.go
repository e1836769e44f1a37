// Package worktree is the sandbox that needs Linux and nothing else: no daemon,
// no image and no root.
//
// The guest runs in namespaces of its own, on an empty root that shows the
// host's programs read-only. Where the host refuses user namespaces, a reduced
// mode confines steps with Landlock and seccomp alone; its features lack
// [sandbox.OwnNetwork]. With neither, there is no sandbox.
//
// The working directory is a linked git worktree of a throwaway repository, and
// both exist only in the sandbox. In either mode a step has no capabilities and
// cannot gain any, and gets none of the host's environment, terminal, descriptors
// or session keyring.
//
// # Full mode
//
// The guest has its own user, mount, PID, network, IPC, UTS and cgroup namespaces,
// and a made-up user and host name. Steps are also under seccomp and, from Linux
// 6.2, Landlock. The home, /tmp, /var/tmp and /dev/shm share one tmpfs of fixed
// size. The seccomp filter is a deny-list. If the host has a filter of its own, as
// in a container, a call that it refuses is not recorded.
//
// # Reduced mode
//
// Steps keep the real user ID, host name and paths. They can open only the
// allow-list and a private folder in the host's temporary folder, but stat and
// readlink work on any path. /tmp and /proc are closed, other processes cannot be
// signalled, traced or limited, and the only sockets are stream pairs. The guest
// enforces the process and disk limits by polling, so a step can overshoot them.
//
// # The allow-list
//
// These are shown read-only:
//
//   - The host's /usr, /bin, /sbin and /lib*.
//   - From the host's /etc: alternatives, certificates, ld.so.cache, fonts,
//     os-release, MIME types and services. /etc/ssl/certs holds the run's
//     certificate authority instead.
//   - In full mode, made-up passwd, group, hosts, resolv.conf, nsswitch.conf and
//     time zone.
//   - The user's own interpreters, at /opt/python, /opt/venv and /opt/node.
//   - In full mode, /usr/games, last on PATH, with a sudo, crontab, systemctl, ssh
//     and so on that fail to start. They make a shell's attempt to run a missing
//     program visible.
//   - /dev/null, zero, full, random, urandom and tty. Full mode adds its own
//     terminals.
//
// Folders are shown through an overlay, so that a Unix socket in one does not reach
// the host. The kernel refuses an overlay of a folder that has mounts inside it.
// Such a folder gets a recursive read-only bind mount, and a socket in it is closed
// only where Landlock covers Unix sockets.
//
// # Python and Node
//
// The driver takes the first python3 and node on PATH that will work in the
// sandbox. It finds them by reading files and never runs a shim:
//
//   - pyenv and nodenv: PYENV_VERSION or NODENV_VERSION, or else the global
//     version.
//   - asdf and mise: ASDF_*_VERSION or MISE_*_VERSION, ~/.tool-versions, and mise's
//     global config.toml.
//   - nvm, uv and conda: PATH, after resolving links.
//   - A virtual environment: pyvenv.cfg, which also leads to its base interpreter.
//
// Nix, Homebrew, Volta and wrapper scripts are skipped. A version file in the
// working directory is ignored, since that may be a stranger's clone.
//
// Of a prefix that holds one installation, only bin, lib, lib64, include and ssl
// are shown, because etc/npmrc or pip.conf may hold a token. Of a shared prefix
// such as ~/.local, only the interpreter and its library folders are shown. Full
// mode moves a prefix from outside /usr and /opt to /opt, and covers the scripts,
// links and library paths that name the old place with corrected copies. The real
// home's path can still be found in compiled files and in the mount table.
//
// Within what is shown, and in /usr and /usr/local, the user's own settings are
// hidden: activation scripts, npmrc, pip.conf, conda's etc, and Python start-up
// files that set variables. A prefix's bin keeps only binaries, links and scripts
// for Python or Node. Full mode covers the rest with empty files. Reduced mode
// leaves it off the allow-list, which it cannot do in a folder that Python must
// list, so it skips an interpreter that has such a start-up file.
//
// # As root
//
// Each sandbox runs as a random host user from an unassigned range: from
// 1879048192, or from 60600 in a container with 65,536 IDs. Root is not mapped in
// the namespace. Interpreters are mounted before the change of user, so they may be
// in a home of mode 0700. Reduced mode cannot mount, and then uses the system's
// interpreters.
//
// # The memory limit
//
// With cgroup v1 the sandbox's group is made below skilltest's own memory group.
// With v2 it is made below the nearest group that delegates the memory controller,
// so a limit on skilltest's own group usually does not cover it. Either parent must
// be writable. Swap is not allowed.
//
// # Clean-up
//
// The guest ends when skilltest does, even by SIGKILL, and takes every process and
// mount with it. A killed run can leave an empty control group and, if the guest of
// a reduced sandbox was killed too, a folder. Both are named skilltest-sandbox-*. A
// live run holds a lock on its own, and the next run removes those that are
// unlocked.
package worktree
