//go:build linux

package view

// A shell searches PATH with stat, which no probe reports, so its attempt to
// start a program that the host lacks would go unseen. A tripwire is a file of
// that name at the end of PATH whose interpreter does not exist: the shell finds
// it, its exec is seen, and it fails as the missing program would have.
const (
	tripwireDir    = "/usr/games"
	tripwireScript = "#!/nonexistent\n"
)

// tripwires are on most workstations, and act on the system or reach out of it.
// Tools that scripts test for and do without, such as docker, are not among them.
var tripwires = []string{
	"sudo", "su", "pkexec", "crontab", "at", "systemctl", "systemd-run", "useradd", "usermod", "modprobe",
	"ssh", "scp", "nc",
}

func (v *View) addTripwires() {
	for _, name := range tripwires {
		v.Files = append(v.Files, File{Path: tripwireDir + "/" + name, Data: []byte(tripwireScript), Executable: true})
	}
	v.Path = append(v.Path, tripwireDir)
}
