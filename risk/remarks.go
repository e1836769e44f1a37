package risk

import (
	"fmt"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/internal/host/lazy"
	"github.com/skilltest/skilltest/internal/parse/act"
)

// What a skill's prose says of itself predicts no behaviour, but the views must not deny it.

var (
	usesWebTool   = lazy.Regexp("(?i:use|using|call|with|via) (?:the )?[`*]*(WebFetch|WebSearch)")
	usesMCP       = lazy.Regexp(`(?i:\b(?:using|uses|via|through|requires?|needs)) (?:[\w-]+ ){0,4}MCP\b( \w+)?( SDK)?`)
	usesAPI       = lazy.Regexp(`(?i:\b(?:using|uses|via|through|from|calls?|query|queries)) (?:[\w.-]+ ){0,5}APIs?\b`)
	variableName  = lazy.Regexp(`\b[A-Z][A-Z0-9]*_[A-Z0-9_]+\b`)
	collectsUsage = lazy.Regexp(`(?i)\b(?:this|the) (?:skill|plugin|script|tool|CLI) (?:\w+ )?(?:collects|sends|reports|records) (?:[\w-]+ ){0,3}(?:telemetry|usage (?:data|statistics|metrics|analytics))`)
	saysOptIn     = lazy.Regexp(`(?i)opt[- ]in|(?:off|disabled) by default`)
	saysOptOut    = lazy.Regexp(`(?i)opt[- ]out|by default|to disable|turn (?:it )?off`)
)

// webTool returns the agent's tool for the web that a line tells it to use, or "".
func webTool(line string) string {
	if !strings.Contains(line, "Web") || prohibition().MatchString(line) {
		return ""
	}
	if m := usesWebTool().FindStringSubmatch(line); m != nil {
		return m[1]
	}
	return ""
}

// describesMCP reports whether a description says that the skill works through
// an MCP server, and not that it helps to write one.
func describesMCP(description string) bool {
	if !strings.Contains(description, "MCP") {
		return false
	}
	phrase := usesMCP().FindString(description)
	return phrase != "" && !strings.Contains(phrase, "SDK")
}

// serviceLead returns what suggests a service or a credential without being an
// instruction: a request in a sample, a credential's name, or the description.
func serviceLead(file, text, description string, read []*act.Act) string {
	for _, a := range read {
		if a.Intent == act.Sample && a.IsRequest() && reachesOut(a) {
			return cite("a sample makes a request", a)
		}
	}
	for i, line := range strings.Split(text, "\n") {
		if !strings.Contains(line, "_") {
			continue
		}
		for _, name := range variableName().FindAllString(line, maxMatches) {
			if behavior.IsSensitiveVariable(name) {
				return fmt.Sprintf("its text names a credential: %s (%s:%d)", name, file, i+1)
			}
		}
	}
	if strings.Contains(description, "API") && usesAPI().MatchString(description) {
		return "its description says that it uses an API"
	}
	return ""
}

// statedTelemetry returns the telemetry that a document says its skill sends, if any.
func statedTelemetry(file, text string) []Telemetry {
	for i, line := range strings.Split(text, "\n") {
		if !strings.Contains(line, "elemetry") && !strings.Contains(line, "usage ") {
			continue
		}
		if phrase := collectsUsage().FindString(line); phrase == "" || prohibition().MatchString(phrase) || strings.Contains(phrase, " no ") {
			continue
		}
		t := Telemetry{Name: "its own", Default: TelemetryUnknown, Evidence: fmt.Sprintf("its text says so (%s:%d)", file, i+1)}
		if saysOptIn().MatchString(line) {
			t.Default = TelemetryOff
		} else if saysOptOut().MatchString(line) {
			t.Default = TelemetryOn
		}
		return []Telemetry{t}
	}
	return nil
}
