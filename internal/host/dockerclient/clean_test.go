package dockerclient

import (
	"os"
	"os/exec"
	"slices"
	"strconv"
	"testing"

	"github.com/docker/docker/api/types/container"

	"github.com/skilltest/skilltest/internal/testenv"
)

func TestRemoveOrphans(t *testing.T) {
	testenv.OwnDocker(t)
	e := connect(t)
	const image = "orphans.test/empty"
	importFile(t, e, image, Base)
	ended := exec.Command("true")
	must(t, ended.Run())

	create := func(role Role, pid int, machine string) string {
		labels := role.labels()
		labels[pidLabel] = strconv.Itoa(pid)
		labels[machineLabel] += machine
		id, err := e.create(t.Context(), &container.Config{Image: image, Cmd: []string{"none"}, Labels: labels}, &container.HostConfig{NetworkMode: "none"})
		must(t, err)
		return id
	}
	orphan := create(draft, ended.Process.Pid, "")
	create(sandbox, os.Getpid(), "")                 // a live run's
	create(sandbox, ended.Process.Pid, " elsewhere") // another machine's
	create(Guest, ended.Process.Pid, "")             // the user's own, which inherits an image's labels

	removed, err := e.RemoveOrphans(t.Context())
	must(t, err)
	left, err := e.api.ContainerList(t.Context(), container.ListOptions{All: true})
	must(t, err)
	if !slices.Equal(removed, []string{orphan}) || len(left) != 3 {
		t.Errorf("removed %q and left %d; want only %s removed", removed, len(left), orphan)
	}
}
