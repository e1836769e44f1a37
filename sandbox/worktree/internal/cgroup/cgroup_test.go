//go:build linux

package cgroup

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/moby/sys/mountinfo"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestFind(t *testing.T) {
	top := t.TempDir()
	for name, content := range map[string]string{
		"v1/job/tasks": "",
		"v2/user/app.slice/cgroup.subtree_control":      "cpu memory pids\n",
		"v2/user/app.slice/cgroup.procs":                "",
		"v2/user/app.slice/term/cgroup.subtree_control": "\n",
		"v2/other/cgroup.subtree_control":               "pids\n",
	} {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(top, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(top, name), []byte(content), 0o644))
	}
	mounts := []*mountinfo.Info{
		{FSType: "cgroup", Root: "/container", Mountpoint: top + "/v1", VFSOptions: "rw,memory"},
		{FSType: "cgroup2", Root: "/", Mountpoint: top + "/v2"},
	}
	for membership, want := range map[string]Parent{
		"5:pids:/\n4:memory:/container/job\n0::/\n": {dir: top + "/v1/job"},
		"4:memory:/elsewhere\n":                     {},
		"0::/user/app.slice/term\n":                 {dir: top + "/v2/user/app.slice", v2: true},
		"0::/other\n":                               {},
		"":                                          {},
	} {
		if got, ok := find(membership, mounts); got != want || ok != (want != Parent{}) {
			t.Errorf("%q gives %+v, %t; want %+v", membership, got, ok, want)
		}
	}
}

func TestNextRunSweepsAKilledRunsGroup(t *testing.T) {
	mounts, err := mountinfo.GetMounts(nil)
	must(t, err)
	parent, ok := Find(mounts)
	if !ok {
		t.Skip("this user may not make a control group")
	}
	killed, err := parent.New(64 << 20)
	must(t, err)
	must(t, killed.dir.Close())
	next, err := parent.New(64 << 20)
	must(t, err)
	must(t, next.Remove())
	for _, g := range []*Group{killed, next} {
		if _, err := os.Stat(g.dir.Name()); err == nil {
			t.Errorf("%s is left", g.dir.Name())
		}
	}
}
