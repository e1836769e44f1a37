package machine

import (
	"strings"
	"testing"

	"github.com/skilltest/skilltest/sandbox"
)

func TestLimitsLeaveRoomForTheGuest(t *testing.T) {
	const mb = 1 << 20
	most := sandbox.Limits{Memory: 768 * mb, Disk: 576 * mb, Processes: maxProcesses}
	for asked, want := range map[wakeMessage]sandbox.Limits{
		{}: most,
		{Memory: 1 << 40, Disk: 1 << 40, Processes: 1 << 40}: most,
		{Memory: 64 * mb, Disk: mb, Processes: 10}:           {Memory: 64 * mb, Disk: mb, Processes: 10},
	} {
		if got := asked.limits(1024 * mb); got != want {
			t.Errorf("%+v gave %+v, not %+v", asked, got, want)
		}
	}
}

func TestAwaitReadyRefusesAnythingElse(t *testing.T) {
	for _, got := range []string{"", "rea", "rubbish\n"} {
		if AwaitReady(strings.NewReader(got)) == nil {
			t.Errorf("%q passed for ready", got)
		}
	}
}

func TestExitReason(t *testing.T) {
	const killedInit = "[ 4.2] Kernel panic - not syncing: Attempted to kill init!\r\n[ 4.3] Call Trace:\r\n"
	for console, want := range map[string]string{
		"[ 9.1] reboot: Power down\r\n":                      "",
		"machine: no disk\r\n[ 9.1] reboot: Power down\r\n":  "no disk",
		"panic: nil map\r\n\r\ngoroutine 1\r\n" + killedInit: "panic: nil map",
		killedInit: "Kernel panic - not syncing: Attempted to kill init!",
	} {
		if got := ExitReason([]byte(console)); got != want {
			t.Errorf("%q gave %q, not %q", console, got, want)
		}
	}
}
