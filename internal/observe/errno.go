package observe

// Linux's error numbers, which events carry whatever the host's system is.
const (
	errNotFound   = 2   // ENOENT
	errExists     = 17  // EEXIST
	errInProgress = 115 // EINPROGRESS
)
