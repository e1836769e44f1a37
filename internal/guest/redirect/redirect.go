package redirect

const (
	// port is above the kernel's ephemeral range, and no known program's.
	port    = 64217
	dnsPort = 53
)
