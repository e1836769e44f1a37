// Package released tests that today's code opens the files that earlier
// releases wrote, which are kept in testdata/released. It has only tests.
package released
