//go:build amd64 || arm64

package ebpf

import (
	"github.com/cilium/ebpf"

	"github.com/skilltest/skilltest/internal/guest/syscalls"
	"github.com/skilltest/skilltest/probes"
)

// compile makes the contents of the kernel's table. That passes on a call if the
// first test of any of its rows holds, which is enough to keep out the bulk of
// ioctl, clone and sendto. The decoder applies the rows in full.
func compile(table []syscalls.Call) []ebpf.MapKV {
	calls := map[uint32]*bpfCall{}
	var contents []ebpf.MapKV
	for _, row := range table {
		call := calls[row.Nr]
		if call == nil {
			call = new(copySpec(&row))
			calls[row.Nr] = call
			contents = append(contents, ebpf.MapKV{Key: row.Nr, Value: call})
		}
		test := bpfTest{Arg: 1} // with no mask it always holds
		if len(row.When) > 0 {
			t := row.When[0]
			test = bpfTest{Arg: uint8(t.Arg), Mask: t.Mask, Value: t.Value, Negated: t.Not}
		}
		call.AnyOf[call.Tests] = test
		call.Tests++
	}
	return contents
}

// copySpec returns which arguments the kernel side must copy for a row. Rows
// with the same call number must agree on it.
func copySpec(row *syscalls.Call) bpfCall {
	return bpfCall{
		Path:     bpfPathArg{Dir: uint8(row.Path.Dir), Name: uint8(row.Path.Name)},
		To:       bpfPathArg{Dir: uint8(row.To.Dir), Name: uint8(row.To.Name)},
		OpenHow:  uint8(row.OpenHow),
		Argv:     uint8(row.Argv),
		Addr:     uint8(row.Addr),
		Messages: uint8(row.Messages),
		Count:    uint8(row.Count),
		Opens:    row.Op == probes.Open,
		Socket:   row.Addr != 0 || row.Messages != 0 || row.Op == probes.Listen,
	}
}
