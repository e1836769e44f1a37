package seccomp

// A Policy selects a filter.
type Policy struct {
	// Trace stops calls of interest for the ptrace probe, which must be
	// attached already, and leaves it to refuse those that it records. With no
	// tracer they all fail. Without Trace the filter refuses them itself.
	Trace bool

	// Reduced stands in for the namespaces that a sandbox lacks. It denies
	// sockets, changes to files' metadata, and calls on other processes. The
	// step must lead a session of its own, and a tracer must be given the same
	// value.
	Reduced bool

	// SetUID leaves set-user-ID programs such as sudo their power, by not
	// setting no_new_privs. Installing the filter then takes CAP_SYS_ADMIN.
	SetUID bool
}
