// Package probetest is the table of workloads that every probe must report in
// the same way. It runs on Linux only.
package probetest
