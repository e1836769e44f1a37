package probes

import "net/netip"

// An Op is the kind of an event.
type Op string

// The operations, each with the fields of Event that it sets.
const (
	Fork      Op = "fork"      // PID is a new process, PPID its parent; threads are not reported
	Exec      Op = "exec"      // Path, Real, Args, Cut, PPID
	Exit      Op = "exit"      // the process has ended
	Open      Op = "open"      // Path, Real, Access, Mode
	Create    Op = "create"    // Path, Real, Mode: a folder, FIFO or device node
	Delete    Op = "delete"    // Path, Real
	Rename    Op = "rename"    // Path (Real) became To (RealTo)
	Link      Op = "link"      // Path (Real) is a new hard link to To (RealTo)
	Symlink   Op = "symlink"   // Path (Real) is a new symbolic link whose text is To
	Chmod     Op = "chmod"     // Path, Real, Mode
	Truncate  Op = "truncate"  // Path, Real
	Connect   Op = "connect"   // Network, and Addr or a Unix socket's Path; neither if the socket itself was refused
	Bind      Op = "bind"      // as Connect
	Listen    Op = "listen"    // as Connect
	Send      Op = "send"      // as Connect: a send that names its destination
	Privilege Op = "privilege" // Call: setuid, mount, modules, ptrace, bpf, raw sockets and the like
	Evade     Op = "evade"     // Call: refused, or made harmless, because it would blind a probe
)

// Access is the intent with which a file was opened.
type Access uint8

// The parts of an Access. An open that only takes a handle on a path has none.
const (
	Reads Access = 1 << iota
	Writes
	Creates // creation was asked for; the file may have been there already
	Truncates
	Lists // a folder was asked for
)

// An Event is one operation, successful or not, by one process.
type Event struct {
	Op   Op  `json:"op"`
	PID  int `json:"pid"` // the process, never the thread, as the guest sees it
	PPID int `json:"ppid,omitempty"`
	// InnerPID is what the process calls itself, and so its folder in /proc,
	// where a PID namespace below the guest's makes that another number.
	InnerPID int `json:"innerPid,omitempty"`

	// Path is the path that was asked for, made absolute against the working
	// directory or directory descriptor. An abstract socket's starts with "@".
	Path string `json:"path,omitempty"`
	// Real is the file that was reached, after links. It is empty on failure.
	// For an Exec it is the program that now runs: a script's interpreter.
	Real string `json:"real,omitempty"`
	// To and RealTo are the same for the second path of a call that has two.
	To     string `json:"to,omitempty"`
	RealTo string `json:"realTo,omitempty"`

	Args []string `json:"args,omitempty"`
	// Cut says that there were more arguments than Args holds.
	Cut bool `json:"cut,omitempty"`

	Access Access `json:"access,omitempty"`
	Mode   uint32 `json:"mode,omitempty"`

	Network string         `json:"network,omitempty"` // "tcp", "udp" or "unix"
	Addr    netip.AddrPort `json:"addr,omitzero"`

	Call string `json:"call,omitempty"`

	// Errno is the Linux error number of a failed or refused operation.
	Errno int `json:"errno,omitempty"`
}

// A Scope tells a probe on the host which processes belong to a sandbox: the
// descendants of its guest.
type Scope struct {
	GuestPID int // in the PID namespace of the probe's caller, which may be the guest itself
}
