package bundle

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/fault"
)

// builtIn are the programs that a sandbox has of its own, in systemDirs.
var (
	// builtIn lists the interpreters that every sandbox already has in
	// systemDirs.
	builtIn    = []string{"sh", "bash", "env", "python", "python3", "node"}
	systemDirs = []string{"/bin", "/usr/bin"}
)

const portableHint = "only one file is carried in: give a Linux program that needs just the C library, or a script for sh, bash, python3 or node; " +
	"for anything else, put it in an image and use --with 'env PROGRAM' --image NAME"

// Command returns the program that a command's first word names, as a path or
// as a name on PATH. Only that one file is copied into the sandbox. An
// interpreter that the sandbox already has is not copied, and has no Layer.
func Command(name string) (Program, error) {
	if isBuiltIn(name) {
		return Program{Path: name}, nil
	}
	file, err := filepath.Abs(name)
	if err != nil {
		return Program{}, err
	}
	if filepath.Base(name) == name {
		found := onPath(name)
		if len(found) == 0 {
			return Program{}, fault.New(fault.NoAgent, fmt.Sprintf("there is no %q on PATH", name),
				"install it, or give its path; one in the working directory needs a ./ before it")
		}
		file = found[0]
	}
	file = resolved(file)
	if err := checkPortable(file); errors.Is(err, errNoFile) {
		return Program{}, fault.New(fault.NoAgent, fmt.Sprintf("there is no program at %q", name), "give the path of a file")
	} else if err != nil {
		return Program{}, fault.Wrap(fault.NoAgent, fmt.Errorf("%q cannot be carried into a sandbox: it %w", name, err), portableHint)
	}
	name = filepath.Base(name)
	in := installation{files: map[string]string{"bin/" + name: file}}
	return in.copySpec(commandStore, name, func() {}).ensure(context.Background(), func(string) {})
}

func isBuiltIn(program string) bool {
	return slices.Contains(builtIn, program) ||
		slices.Contains(systemDirs, path.Dir(program)) && slices.Contains(builtIn, path.Base(program))
}

// checkPortable returns nil if file, a binary or a script, can run in a sandbox
// with no other file. It cannot know what a script will import or run; a
// missing dependency fails in the sandbox.
func checkPortable(file string) error {
	first, _, _ := strings.Cut(string(readHead(file, 256)), "\n")
	line, isScript := strings.CutPrefix(first, "#!")
	if !isScript {
		return checkSelfContained(file)
	}
	if strings.Contains(filepath.ToSlash(file), "/node_modules/") {
		return errors.New("is one file of an npm package")
	}
	if strings.HasSuffix(line, "\r") {
		return errors.New("has Windows line endings")
	}
	words := strings.Fields(line)
	if len(words) > 1 && path.Base(words[0]) == "env" && isBuiltIn(words[0]) {
		words = slices.DeleteFunc(words[1:], func(word string) bool { return word[0] == '-' || strings.Contains(word, "=") })
	}
	if len(words) == 0 || !isBuiltIn(words[0]) {
		return fmt.Errorf("is a script for %q, which a sandbox lacks", strings.TrimSpace(line))
	}
	return nil
}
