package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/skilltest/skilltest/internal/agent/modelproxy"
	"github.com/skilltest/skilltest/internal/agent/modelproxy/modeltest"
	"github.com/skilltest/skilltest/internal/host/cache"
	"github.com/skilltest/skilltest/internal/testenv"
	"github.com/skilltest/skilltest/sandbox/worktree"
)

// TestAgent runs the real Claude Code and Codex against a scripted model.
func TestAgent(t *testing.T) {
	needSandbox(t, worktree.New())
	testenv.Program(t, "curl")
	runScripts(t, "agent", agentEnv(t)...)
}

func TestAgentInDocker(t *testing.T) {
	runScripts(t, "agent-layer", slices.Concat(dockerEnv(t), agentEnv(t), []string{"SANDBOX=docker"})...)
}

func TestAgentInVM(t *testing.T) {
	runScripts(t, "agent-layer", slices.Concat(agentEnv(t), testenv.Libvirt(t), []string{"SANDBOX=vm"})...)
}

// agentEnv puts the agents on PATH, and shares the real cache so that each is copied once.
func agentEnv(tb testing.TB) []string {
	tb.Helper()
	dir, err := cache.Dir()
	if err != nil {
		tb.Fatal(err)
	}
	path := []string{testenv.Agent(tb, "claude"), testenv.Agent(tb, "codex"), os.Getenv("PATH")}
	return []string{"PATH=" + strings.Join(path, string(os.PathListSeparator)), "XDG_CACHE_HOME=" + filepath.Dir(dir)}
}

// models holds each scripted model by its URL.
var models sync.Map

// cmdModel reads a turn from each line: "say TEXT", "status CODE", "stall", or a tool and its input.
func cmdModel(tb testing.TB) func(*testscript.TestScript, bool, []string) {
	tb.Helper()
	return func(ts *testscript.TestScript, _ bool, args []string) {
		var script []modeltest.Turn
		for line := range strings.Lines(ts.ReadFile(args[1])) {
			switch verb, rest, _ := strings.Cut(strings.TrimSpace(line), " "); verb {
			case "":
			case "say":
				script = append(script, modeltest.Say(rest))
			case "stall":
				script = append(script, modeltest.Turn{Stall: true})
			case "status":
				status, err := strconv.Atoi(rest)
				ts.Check(err)
				script = append(script, modeltest.Turn{Status: status})
			default:
				script = append(script, modeltest.Call(verb, rest))
			}
		}
		server := modeltest.New(tb, modelproxy.Dialect(args[0]), script...)
		models.Store(server.URL, server)
		ts.Setenv(modelproxy.URLVariable, server.URL)
		ts.Setenv(modelproxy.KeyVariable, modeltest.Key)
	}
}

// cmdHeard sees each request as its method, its target, a space and its body.
func cmdHeard(ts *testscript.TestScript, negate bool, args []string) {
	pattern, err := regexp.Compile(args[0])
	ts.Check(err)
	stored, _ := models.Load(ts.Getenv(modelproxy.URLVariable))
	server, ok := stored.(*modeltest.Server)
	if !ok {
		ts.Fatalf("no model has been started")
	}
	heard := slices.ContainsFunc(server.Requests(), func(r modeltest.Request) bool {
		return pattern.MatchString(fmt.Sprintf("%s %s %s", r.Method, r.Target, r.Body))
	})
	if heard == negate {
		ts.Fatalf("the model heard %s: %v", pattern, heard)
	}
}

// cmdMarkers checks that a list of facts in the report has a target ~/marker-NAME for each name.
func cmdMarkers(ts *testscript.TestScript, _ bool, args []string) {
	for _, name := range args[1:] {
		cmdJSON(ts, false, []string{args[0] + ".*.target", "~/marker-" + name})
	}
}
