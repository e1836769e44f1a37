package inventory

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/skilltest/skilltest/internal/parse/charset"
	"github.com/skilltest/skilltest/internal/parse/redact"
	"github.com/skilltest/skilltest/skill"
)

// Where the skills CLI notes what it installed.
const (
	projectLock = "skills-lock.json"
	homeLock    = ".agents/.skill-lock.json"
	stateLock   = "skills/.skill-lock.json" // below XDG_STATE_HOME
)

// A skillsLock says which skills the skills CLI fetched. Anyone may have written it,
// so it can only ever take trust away, and the source that it names is only shown.
type skillsLock struct {
	sources map[string]string // by folder name
	damaged bool              // it may have named any skill
}

func readLock(path string) skillsLock {
	var file struct {
		Skills map[string]struct{ Source, SourceType string }
	}
	doc, err := readSmall(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return skillsLock{}
	}
	if err != nil || json.Unmarshal(doc, &file) != nil {
		return skillsLock{damaged: true}
	}
	l := skillsLock{sources: map[string]string{}}
	for name, entry := range file.Skills {
		if entry.SourceType != "local" {
			key := folderName(name)
			l.sources[key] = max(l.sources[key], withoutCredentials(entry.Source)) // max: the same answer in any order
		}
	}
	return l
}

// locksAbove returns the locks for a folder such as .claude/skills that is searched by itself.
func locksAbove(dir string) (l skillsLock) {
	for range 2 {
		dir = filepath.Dir(dir)
		l = l.with(readLock(filepath.Join(dir, projectLock))).with(readLock(filepath.Join(dir, homeLock)))
	}
	return l
}

func (l skillsLock) with(other skillsLock) skillsLock {
	both := skillsLock{sources: map[string]string{}, damaged: l.damaged || other.damaged}
	maps.Copy(both.sources, other.sources)
	maps.Copy(both.sources, l.sources)
	return both
}

// source reports whether the skill at loc was fetched, and from where.
func (l skillsLock) source(loc skill.Location) (from string, fetched bool) {
	top, _, _ := strings.Cut(loc.Rel, "/")
	byFolder, inFolder := l.sources[folderName(top)]
	byName, named := l.sources[folderName(loc.Name)]
	return cmp.Or(byFolder, byName), inFolder || named || l.damaged
}

// folderName spells a skill's name as the skills CLI spells its folder.
func folderName(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789._", r)
	})
	return strings.Trim(strings.Join(words, "-"), ".-")
}

// withoutCredentials drops the parts of a URL that hold them, and masks any other.
func withoutCredentials(source string) string {
	if scheme, rest, ok := strings.Cut(source, "://"); ok {
		rest, _, _ = strings.Cut(rest[strings.LastIndex(rest, "@")+1:], "?")
		source = scheme + "://" + rest
	}
	if len(redact.Find(source)) > 0 {
		return redact.Mask
	}
	return source
}

// readSmall reads another program's list, which a clone may have made a link to a device.
func readSmall(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() == 0 || info.Size() > 16<<20 {
		return nil, fs.ErrInvalid
	}
	data, err := os.ReadFile(path)
	return []byte(charset.Decode(string(data))), err
}
