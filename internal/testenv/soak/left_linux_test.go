package soak

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/moby/sys/mountinfo"
)

// clean runs skilltest clean once for each set of folders that a job had.
func (m *machine) clean(jobs []*job) {
	cleaned := map[folders]bool{}
	for _, j := range jobs {
		f := j.folders
		if f.project = work; !cleaned[f] {
			cleaned[f] = true
			if said := m.succeed(m.t, f, "clean"); strings.HasPrefix(said, "removed") {
				m.t.Logf("clean:\n%s", said)
			}
		}
	}
}

// checkNothingLeft allows the kernel and the engine time to finish what they have begun.
func (m *machine) checkNothingLeft(jobs []*job) {
	t := m.t
	running := m.running()
	for end := time.Now().Add(2 * time.Minute); len(running) > 0 && time.Now().Before(end); running = m.running() {
		time.Sleep(time.Second)
	}
	for _, left := range slices.Concat(running, m.files()) {
		t.Errorf("left after clean: %s", left)
	}
	for _, point := range mounts(t) {
		if !slices.Contains(m.mounts, point) && !slices.ContainsFunc(jobs, func(j *job) bool { return j.smallDisk() == point }) {
			t.Errorf("left after clean: the mount %s", point)
		}
	}
}

// daemons are the processes that are meant to outlive a command.
var daemons = regexp.MustCompile(`^(\S*/)?(dockerd|containerd|libvirtd|virtqemud|skilltest __stage:vm-daemon) `)

// running lists processes, containers and control groups. A domain is a QEMU.
func (m *machine) running() (left []string) {
	for _, dir := range glob("/proc/[0-9]*") {
		pid, _ := strconv.Atoi(filepath.Base(dir))
		line := strings.ReplaceAll(read(dir, "cmdline"), "\x00", " ")
		if pid != 1 && pid != os.Getpid() && line != "" && !daemons.MatchString(line) {
			left = append(left, fmt.Sprintf("the process %.200s", line))
		}
	}
	for id := range strings.FieldsSeq(m.tool(m.t, "docker", "ps", "--all", "--quiet")) {
		left = append(left, "the container "+id)
	}
	for _, dir := range m.containers {
		left = append(left, glob("/sys/fs/cgroup/*/docker", filepath.Base(dir))...)
	}
	return append(left, glob(os.Getenv(cgroupVar), "skilltest-*")...)
}

// unfinished matches the names of drafts, staging folders, journals and slots.
var unfinished = regexp.MustCompile(`\.(partial|proposed)$|^\.skilltest-|^installing\.json$|^skilltest-[0-9a-f]{8}-\d+$`)

func (m *machine) files() (left []string) {
	for _, root := range []string{work, m.runtime, pristine} {
		must(m.t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			isRun := strings.HasSuffix(filepath.Dir(path), "/skilltest/runs") && entry.IsDir()
			if unfinished.MatchString(entry.Name()) || isRun && read(path, "report.json") == "" {
				left = append(left, path)
			}
			return nil
		}))
	}
	return slices.Concat(left, glob(m.shared.temp, "*"), glob("/tmp/skilltest-*"), glob(work, "*", "small", "skilltest-*"),
		glob(m.runtime, "*", "libvirt", "qemu", "run", "skilltest-*.xml"))
}

func mounts(t *testing.T) (points []string) {
	t.Helper()
	all, err := mountinfo.GetMounts(nil)
	must(t, err)
	for _, m := range all {
		points = append(points, m.Mountpoint)
	}
	return points
}
