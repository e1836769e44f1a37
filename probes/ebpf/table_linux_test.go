//go:build amd64 || arm64

package ebpf

import (
	"testing"

	"github.com/skilltest/skilltest/internal/guest/syscalls"
)

func TestTheTableFitsTheKernelSide(t *testing.T) {
	spec, err := loadBpf()
	if err != nil {
		t.Fatal(err)
	}
	table := syscalls.Table(false)
	compiled := map[uint32]bpfCall{}
	for _, entry := range compile(table) {
		compiled[entry.Key.(uint32)] = *entry.Value.(*bpfCall)
	}
	for _, row := range table {
		got, want := compiled[row.Nr], copySpec(&row)
		want.AnyOf, want.Tests = got.AnyOf, got.Tests
		if got != want || row.Nr >= spec.Maps[bpfMapCalls].MaxEntries || row.Op == "" {
			t.Errorf("%+v became %+v", row, got)
		}
	}
}
