// Package images provides the root filesystem in which skills run, in a
// container and in a virtual machine alike. It is built on first use and kept
// in the user's cache folder.
//
// The image is Debian 12 for the processor that skilltest was built for: about 680
// packages in an 800 MB archive. A missing program would hide what a skill does
// with it, so internal/recipe/standard.go lists what skills commonly call. The user
// alex (uid 1000) may use sudo without a password where the sandbox permits it, and
// pip installs outside a virtual environment. The image has no documentation or apt
// lists, and nothing of the machine that built it: no host name, mirror, proxy or
// password.
//
// # Building
//
// One recipe gives both a Dockerfile and mmdebstrap's arguments, and either result
// passes through the same filter. The Dockerfile is used when there is an engine.
// It needs debian:bookworm-slim and a network, and adds uv if it can reach PyPI.
// mmdebstrap is used when there is no engine or its build fails.
//
// On Debian 12, mmdebstrap uses the Debian mirrors among the host's apt sources,
// and no vendor's repository. Elsewhere it uses deb.debian.org. It follows apt's
// readable proxy, TLS, date-checking and auth.conf settings, and http_proxy,
// https_proxy and no_proxy. Packages must be signed with Debian's keys. It works on
// a tmpfs in its own PID and mount namespaces, so even SIGKILL leaves no process,
// mount or tree.
//
// # The cache
//
// The image is skilltest/images/ID/rootfs.tar in the cache folder, where ID is a
// digest of the recipe. manifest.json beside it has its SHA-256 and a format
// version. Of two concurrent builds, the second waits and uses the first one's
// result. A partly written archive is never read, and the next use of the cache
// removes it.
//
// Size and time are checked before each use, and a mismatch or a bad manifest
// causes a rebuild. Damage that keeps both is found by the digest when the archive
// is read: that read fails, and the next rebuilds. A release with another recipe
// builds a new image and then removes the old one.
package images
