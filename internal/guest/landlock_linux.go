package guest

import (
	"errors"
	"fmt"
	"os"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
)

// The Landlock ABIs that added what the guest asks about.
const (
	referABI  = 2 // moving and linking files between folders can be allowed
	scopesABI = 6 // signals and abstract sockets can be kept within a step
)

// newRuleset builds the Landlock rules that each launcher applies to itself,
// with all that this kernel's ABI can enforce. It returns nil if there is
// nothing to enforce. scoped reports whether steps' signals are confined.
func newRuleset(c Config) (ruleset *os.File, scoped bool, err error) {
	byABI := []landlock.Config{
		1: landlock.V1, landlock.V2, landlock.V3, landlock.V4, landlock.V5, landlock.V6,
		landlock.V7, landlock.V8, landlock.V9, landlock.V10, landlock.V11,
	}
	abi, err := ll.LandlockGetABIVersion()
	switch {
	case c.Reduced && c.Landlock == nil:
		return nil, false, errors.New("reduced mode needs Landlock rules")
	case err != nil && c.Landlock != nil:
		return nil, false, fmt.Errorf("this kernel has no Landlock: %w", err)
	case c.Landlock == nil && (err != nil || abi < scopesABI):
		return nil, false, nil
	}
	config := byABI[min(abi, len(byABI)-1)]
	config.HandledAccessNet = 0 // the network is the sandbox's own, or seccomp denies it

	var rules []landlock.Rule
	if c.Landlock == nil {
		config.HandledAccessFS = 0
	} else {
		rules = pathRules(c, abi)
	}
	fd, _, err := config.NewRulesetFD(rules...)
	if err != nil {
		return nil, false, fmt.Errorf("building the Landlock rules: %w", err)
	}
	return os.NewFile(uintptr(fd), "landlock"), abi >= scopesABI, nil
}

func pathRules(c Config, abi int) []landlock.Rule {
	var rules []landlock.Rule
	allow := func(paths []string, forFolder, forFile func(path string) landlock.FSRule) {
		for _, path := range paths {
			if info, err := os.Stat(path); err == nil && info.IsDir() {
				rules = append(rules, forFolder(path))
			} else if err == nil {
				rules = append(rules, forFile(path))
			}
		}
	}
	allow(c.Landlock.Read,
		func(path string) landlock.FSRule { return landlock.RODirs(path) },
		func(path string) landlock.FSRule { return landlock.ROFiles(path) })
	allow(append([]string{c.Home, c.Tmp}, c.Landlock.Write...),
		func(path string) landlock.FSRule {
			rule := landlock.RWDirs(path).WithIoctlDev().WithResolveUnix()
			if abi >= referABI {
				rule = rule.WithRefer()
			}
			return rule
		},
		func(path string) landlock.FSRule { return landlock.RWFiles(path).WithIoctlDev() })
	return rules
}
