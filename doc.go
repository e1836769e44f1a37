// Package skilltest reads an agent skill, predicts what it will do, runs it in
// a sandbox, and reports the difference. The skilltest command is built on it.
//
// [Scan] reads a skill and runs nothing. [Run] also runs it. Both return a
// [Report], and [Decide] says whether that passes:
//
//	report, err := skilltest.Scan(ctx, "./my-skill", skilltest.ScanOptions{})
//	if err != nil {
//		return err
//	}
//	if skilltest.Decide(report, false) != skilltest.Pass {
//		return fmt.Errorf("%s is %s", report.Skill, report.Decision.Level)
//	}
//
// A harmful skill is a report and not an error. An error means that there is no
// report, and has an [*Error] with a stable [Code] in its chain.
//
// The zero options are the command's defaults. They apply the user's
// configuration and policy, give a skill no real network, and never use a
// sandbox weaker than the recommended one. The package prints nothing, asks
// nothing and handles no signals: cancel the context to stop a run and remove
// its sandbox. All functions are safe for concurrent use.
//
// # The guest
//
// A sandbox needs a Linux program inside it, the guest, to start and watch the
// skill's steps. A program that calls [Run] provides one in either of two ways:
//
//   - It calls [Init] first in main, and is then its own guest. Docker and the
//     VM need it to be linked statically, so build it with CGO_ENABLED=0.
//   - It sets [SandboxOptions.Guest] to a static Linux build of the skilltest
//     command, of the same version as this package. Choose this for a program
//     that needs cgo, is not built for Linux, has package initializers with side
//     effects, or embeds secrets that a skill should not be able to read.
//
// With neither, Run returns an error that says so, and starts nothing.
//
// # Compatibility
//
// Rely on the names in this package, and on the types of packages risk,
// behavior and skill that its options and reports hold. A Report encodes as the
// JSON of docs/report.schema.json, which describes each field. Fields, codes and
// constants may be added; none is changed or removed.
package skilltest
