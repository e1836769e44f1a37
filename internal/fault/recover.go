package fault

import (
	"fmt"
	"path"
	"runtime"
	"strings"
)

// Recover turns a panic into an internal error in *err that says where it
// happened. It must be deferred.
func Recover(err *error) {
	cause := recover()
	if cause == nil {
		return
	}
	*err = New(Internal, fmt.Sprintf("panic%s: %v", panicSite(), cause), "this is a bug in skilltest; please report it")
}

// panicSite names the innermost function on the stack that is outside the runtime.
func panicSite() string {
	var callers [16]uintptr
	const skipped = 3 // Callers, panicSite and Recover
	frames := runtime.CallersFrames(callers[:runtime.Callers(skipped, callers[:])])
	for more := true; more; {
		var f runtime.Frame
		if f, more = frames.Next(); f.Function != "" && !strings.HasPrefix(f.Function, "runtime.") {
			return fmt.Sprintf(" in %s (%s:%d)", path.Base(f.Function), path.Base(f.File), f.Line)
		}
	}
	return ""
}
