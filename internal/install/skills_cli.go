package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/agent/skilldirs"
	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/install/ledger"
	"github.com/skilltest/skilltest/skill"
)

// FindSkillsCLI returns the path of the skills CLI. It downloads none.
func FindSkillsCLI() (string, error) {
	program, err := exec.LookPath("skills")
	if err != nil {
		return "", fault.New(fault.Usage, "--via skills needs the skills CLI, which is not on your PATH",
			"install it with npm install --global skills, or leave out --via")
	}
	return program, nil
}

// folders returns the skills folders that an install writes to. In a home
// folder, the skills CLI serves with one folder all agents that share it in a project.
func (in *Installer) folders() ([]skillDir, error) {
	scope := in.Scope
	if codex, _ := skilldirs.Parse("codex"); in.SkillsCLI != "" && scope.Global {
		scope.Agents = slices.Clone(scope.Agents)
		for i, a := range scope.Agents {
			if a.InProject("") == codex.InProject("") {
				scope.Agents[i] = codex
			}
		}
	}
	return scope.folders()
}

// installViaCLI gives the skills CLI a copy of the snapshot, and never the source,
// from which it would fetch bytes of its own. The copy stays, as the CLI's lock
// names it.
func (in *Installer) installViaCLI(ctx context.Context, j *job) error {
	folder := filepath.Base(j.dirs[0].dir)
	if name := j.snapshot.FrontMatter().Name; !strings.EqualFold(strings.ReplaceAll(name, " ", "-"), folder) {
		return fault.New(fault.BadInput, fmt.Sprintf("the skills CLI might not install a skill called %q as %s", name, folder), "leave out --via")
	}
	handed := filepath.Join(in.state, "handed", strings.TrimPrefix(j.snapshot.Digest(), "sha256:")[:16], folder)
	if err := errors.Join(removeAll(handed), os.MkdirAll(filepath.Dir(handed), 0o700), in.write(handed, j.snapshot, permissionsOf(j.snapshot, j.dirs[0].dir))); err != nil {
		return cannotWrite(handed, err)
	}
	args := []string{"add", handed, "--yes", "--copy"}
	if in.Scope.Global {
		args = append(args, "--global")
	}
	for _, a := range in.Scope.Agents {
		args = append(args, "--agent", a.SkillsName())
	}
	cmd := exec.CommandContext(ctx, in.SkillsCLI, args...)
	cmd.Dir = in.Scope.Project
	cmd.Env = append(os.Environ(), "DISABLE_TELEMETRY=1", "NO_COLOR=1", "GITHUB_TOKEN=", "GH_TOKEN=")
	if out, err := cmd.CombinedOutput(); err != nil {
		var errs []error
		for _, was := range j.destinations { // it may have failed half-way
			errs = append(errs, in.undoCLI(was, fault.Wrap(fault.InstallFailed, fmt.Errorf("the skills CLI failed: %w", err),
				"leave out --via, or mend what it says:\n"+string(out[max(0, len(out)-1000):]))))
		}
		return cmp.Or(errs...)
	}
	j.report.Install.Via = "skills"
	var errs []error
	for _, was := range j.destinations {
		errs = append(errs, in.recordCLIResult(j, was, handed))
	}
	return errors.Join(errs...)
}

// recordCLIResult records what the CLI made of the copy. It may leave files out
// and turn links into copies; a folder with any other byte is taken away.
func (in *Installer) recordCLIResult(j *job, was destination, handed string) error {
	landed, err := ledger.Load(was.dir)
	if err != nil {
		return fault.New(fault.InstallFailed, "the skills CLI did not install "+was.dir, "leave out --via")
	}
	if foreign := unexpectedFile(landed, handed); foreign != "" {
		return in.undoCLI(was, fault.New(fault.InstallFailed, "the skills CLI left "+filepath.Join(was.dir, foreign)+", which is not what was assessed", "leave out --via"))
	}
	result := j.report.Install
	for _, f := range j.snapshot.Files() {
		if note := f.Path + ": dropped by the skills CLI"; !exists(filepath.Join(was.dir, f.Path)) && !slices.Contains(result.LeftOut, note) {
			result.LeftOut = append(result.LeftOut, note)
		}
	}
	if j.isSource(was) {
		return in.adopt(was, j)
	}
	if err := in.ledger.Put(ledger.NewRecord(was.dir, landed, j.report)); err != nil {
		return in.undoCLI(was, fault.Wrap(fault.InstallFailed, fmt.Errorf("cannot record the install of %s: %w", was.dir, err),
			"check the free space and permissions in skilltest's state folder"))
	}
	return permissionsOf(j.snapshot, handed).restrict(was.dir, landed)
}

// undoCLI removes what the skills CLI put in a place, and returns cause.
func (in *Installer) undoCLI(was destination, cause *fault.Error) error {
	if now, err := in.inspect(was.skillDir); !exists(was.dir) || err == nil && now.same(was) {
		return cause // it is still as it was
	}
	cause.Hint = "the folder was removed; " + cause.Hint
	return errors.Join(cause, in.removeDirs([]destination{was}))
}

func unexpectedFile(landed *skill.Snapshot, handed string) string {
	if unread := landed.Unread(); len(unread) > 0 {
		return unread[0].Path
	}
	for _, f := range landed.Files() {
		if target, _ := fs.ReadLink(os.DirFS(handed), f.Path); f.Link != "" && f.Link == target {
			continue
		}
		if data, err := fs.ReadFile(os.DirFS(handed), f.Path); err != nil || f.Link != "" || string(data) != f.Data {
			return f.Path
		}
	}
	return ""
}
