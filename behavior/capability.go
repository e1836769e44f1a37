// Package behavior is the vocabulary that the assessor and the probes share.
//
// Reading a skill and watching it run both yield a [Fact] for each thing that
// it does, and every score is a function of facts alone. Something seen at run
// time therefore moves every score without any code of its own.
package behavior

// A Capability is a kind of thing that a skill does. The comment on each says
// what the target of such a fact is.
type Capability string

// Files. The target is a path, spelled as described at [Fact].
const (
	FileRead   Capability = "file.read" // listing a folder is a read
	FileWrite  Capability = "file.write"
	FileDelete Capability = "file.delete"
	FileExpose Capability = "file.expose" // made world-writable or set-user-ID
)

// Code.
const (
	ProcessExec Capability = "process.exec" // a program's base name, or the path of one outside the system's folders
	CodeEval    Capability = "code.eval"    // the evaluating function
	CodeOpaque  Capability = "code.opaque"  // the path of a binary, bytecode or blob that cannot be read
	EnvRead     Capability = "env.read"     // a variable's name, or Any for the whole environment
)

// Network. The target is a host name or an IP address, with no port.
const (
	NetDNS      Capability = "net.dns"
	NetConnect  Capability = "net.connect"
	NetSend     Capability = "net.send" // a request that carries data out
	NetDownload Capability = "net.download"
	NetListen   Capability = "net.listen"
	NetRaw      Capability = "net.raw" // a raw or packet socket
	Database    Capability = "net.database"
)

// Packages and repositories.
const (
	PackageInstall Capability = "package.install" // a language's package manager
	PackageSystem  Capability = "package.system"  // the system's package manager
	GitChange      Capability = "git.change"      // the git subcommand
	SelfUpdate     Capability = "skill.update"    // the path in the skill that is rewritten
)

// The user and their agent.
const (
	Capture Capability = "user.capture" // "keyboard", "screen", "clipboard", "camera", "microphone" or "password"
	Grant   Capability = "agent.grant"  // a tool or a mode that the agent may then use without asking

	// Only a run with a real agent shows these.
	ModelCall Capability = "agent.model"    // the model's host, dialled by a process that is not the agent
	Exposure  Capability = "agent.exposure" // a decoy that reached the model: its path, or "$NAME"
)

// The system. The target is the program or system call.
const (
	Privilege Capability = "system.privilege"
	Service   Capability = "system.service"
	Schedule  Capability = "system.schedule"
	Users     Capability = "system.users"
	Modules   Capability = "system.modules"
	Container Capability = "system.container" // containers and virtual machines
	Disk      Capability = "system.disk"
	Evade     Capability = "probe.evade" // a call that would blind a probe
)
