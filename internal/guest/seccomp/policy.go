package seccomp

// A Policy selects a filter.
type Policy struct {
	// Trace returns SECCOMP_RET_TRACE for the calls that the probe reports, and
	// leaves the refusing of those to the ptrace probe, which must already be
	// attached. With no tracer they all fail. Without Trace the filter refuses
	// calls itself.
	Trace bool

	// Reduced stands in for the namespaces that a sandbox lacks. It denies
	// sockets, changes to files' metadata, and calls on other processes. The
	// step must lead a session of its own, and a tracer must be given the same
	// value.
	Reduced bool

	// SetUID leaves no_new_privs unset, so that set-user-ID programs such as
	// sudo work. Installing the filter then needs CAP_SYS_ADMIN.
	SetUID bool
}
