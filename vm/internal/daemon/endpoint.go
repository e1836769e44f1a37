//go:build linux

// Package daemon finds libvirt's daemon, starts it if need be, and talks to it.
package daemon

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/digitalocean/go-libvirt"

	"github.com/skilltest/skilltest/internal/fault"
)

const uriVar = "LIBVIRT_DEFAULT_URI"

// An Endpoint says where a daemon is, and how to start it if that is our job.
type Endpoint struct {
	// System is set for the machine's daemon, whose QEMU runs as another user.
	System bool
	// Scratch is the user's folder for locks and sockets. Its path is short,
	// and QEMU can pass through it. MakeScratch creates it.
	Scratch string
	// Supervisor, if set, is the absolute path of a skilltest binary. A daemon
	// that has to be started runs as its child; see supervise.
	Supervisor string

	sockets []string     // to try, in order
	session *sessionDirs // nil if someone else starts the daemon
}

// sessionDirs are the folders that the user's session daemon works in.
type sessionDirs struct {
	runtime, config, cache string
	private                bool // they are skilltest's, not the user's usual ones
	log                    string
}

// Find returns the daemon that LIBVIRT_DEFAULT_URI names, or else the user's
// session daemon. It creates nothing.
func Find() (Endpoint, error) {
	text := cmp.Or(os.Getenv(uriVar), string(libvirt.QEMUSession))
	refuse := func(why string) (Endpoint, error) {
		return Endpoint{}, fault.New(fault.NoSandbox, fmt.Sprintf("%s is %q, %s", uriVar, text, why),
			"unset it, or set it to qemu:///session or qemu:///system")
	}
	uri, err := url.Parse(text)
	if err != nil {
		return refuse("which is not a URI")
	}
	hypervisor, transport, _ := strings.Cut(uri.Scheme, "+")
	switch {
	case uri.Host != "" || transport != "" && transport != "unix":
		return refuse("a remote daemon, which cannot reach this machine's files and sockets")
	case hypervisor != "qemu" || uri.Path != "/session" && uri.Path != "/system":
		return refuse("which is not a QEMU connection")
	}

	e := Endpoint{System: uri.Path == "/system"}
	e.Scratch = scratchPath(e.System)
	switch socket := uri.Query().Get("socket"); {
	case socket != "":
		e.sockets = []string{socket}
	case e.System:
		e.sockets = socketsIn("/run")
	default:
		e.session = findSessionDirs(e.Scratch)
		e.sockets = socketsIn(e.session.runtime)
	}
	return e, e.checkScratch()
}

// socketsIn lists the sockets of the modular daemon and of the monolithic one.
func socketsIn(runtime string) []string {
	return []string{filepath.Join(runtime, "libvirt", "virtqemud-sock"), filepath.Join(runtime, "libvirt", "libvirt-sock")}
}

// maxDirLen is the longest folder below which libvirt's deepest socket still fits
// in an address.
const maxDirLen = 107 - len("/libvirt/qemu/lib/domain-9999-01234567890123456789/monitor.sock")

// findSessionDirs returns the folders of qemu:///session, which virsh uses too. Root
// has no such session, and some users' folders are too deep for one.
func findSessionDirs(scratch string) *sessionDirs {
	log := filepath.Join(scratch, "daemon.log")
	config, _ := os.UserConfigDir()
	cache, _ := os.UserCacheDir()
	runtime := cache
	if dir := os.Getenv("XDG_RUNTIME_DIR"); writable(dir) {
		runtime = dir
	}
	if os.Geteuid() != 0 && config != "" && cache != "" && max(len(config), len(runtime)) <= maxDirLen {
		return &sessionDirs{runtime: runtime, config: config, cache: cache, log: log}
	}
	return &sessionDirs{runtime: scratch, config: scratch, cache: scratch, private: true, log: log}
}

func (e Endpoint) uri() libvirt.ConnectURI {
	if e.System {
		return libvirt.QEMUSystem
	}
	return libvirt.QEMUSession
}
