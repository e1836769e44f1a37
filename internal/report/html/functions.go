package html

import (
	"fmt"
	"html/template"
	"math"
	"strings"

	"github.com/skilltest/skilltest/internal/host/printable"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/risk"
)

func functions() template.FuncMap {
	return template.FuncMap{
		"line": printable.Line, "join": strings.Join, "trim": strings.TrimSpace,
		"tone": tone, "count": printable.Count, "duration": duration, "size": size, "place": place,
		"firstLine": firstLine, "diff": diffLines, "gauge": newGauge, "shape": shape,
		"add": func(a, b int) int { return a + b },
	}
}

// tone gives the class that colours a word. The word is always shown as well.
func tone(word string) string {
	switch strings.ToLower(word) {
	case "safe", "low", "none", "transparent", "confirmed", "matches", "updated", "approved", "installed", "up-to-date", "a", "b":
		return "good"
	case "warning", "medium", "caution", "opaque", "escalated", "failed", "timeout", "needs-network", "unsupported", "declined", "c":
		return "warn"
	case "unsafe", "critical", "unverifiable", "high", "incomplete", "differs", "changed", "refused", "d", "f":
		return "bad"
	}
	return "plain"
}

func duration(millis int64) string {
	if millis < 1000 {
		return fmt.Sprintf("%d ms", millis)
	}
	return fmt.Sprintf("%.1f s", float64(millis)/1000)
}

func size(bytes int64) string {
	switch {
	case bytes < 1<<10:
		return fmt.Sprintf("%d B", bytes)
	case bytes < 1<<20:
		return fmt.Sprintf("%.1f KiB", float64(bytes)/(1<<10))
	}
	return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
}

func place(file string, line int) string { return printable.Line(report.Locate(file, line)) }

func firstLine(command string) string {
	first, _, several := strings.Cut(strings.TrimSpace(command), "\n")
	const longest = 160
	if runes := []rune(first); several || len(runes) > longest {
		return string(runes[:min(len(runes), longest)]) + " …"
	}
	return first
}

// A diffLine keeps its sign, so that its class only adds colour.
type diffLine struct{ Class, Text string }

func diffLines(hunks string) (lines []diffLine) {
	classes := map[byte]string{'+': "added", '-': "removed", '@': "hunk", '\\': "hunk"}
	for line := range strings.Lines(hunks) {
		lines = append(lines, diffLine{classes[line[0]], strings.TrimSuffix(line, "\n")})
	}
	return lines
}

// share is part as a fraction of whole, from 0 to 1 whatever they are.
func share(part, whole float64) float64 {
	if whole <= 0 {
		return 0
	}
	return min(max(part/whole, 0), 1)
}

func percent(fraction float64) string { return fmt.Sprintf("%.1f%%", 100*fraction) }

// A gauge is a bar beside a number.
type gauge struct{ Width, Tone string }

// newGauge draws points out of a greatest number. Its sense is "risk" if more is worse.
func newGauge(points, of int, sense string) gauge {
	filled := share(float64(points), float64(of))
	g := gauge{Width: percent(filled), Tone: "plain"}
	switch {
	case sense != "risk":
	case filled <= 0.4:
		g.Tone = "good"
	case filled < 0.7:
		g.Tone = "warn"
	default:
		g.Tone = "bad"
	}
	return g
}

// shape gives the corners of the radar's triangle, around the origin and within 50 of it.
func shape(r risk.Radar) string {
	var corners []string
	for i, axis := range [][2]int{{r.Network, 50}, {r.Permissions, 50}, {r.Vulnerabilities, 25}} {
		reach := 2 + 48*share(float64(axis[0]), float64(axis[1]))
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / 3)
		corners = append(corners, fmt.Sprintf("%.1f,%.1f", reach*sin, -reach*cos))
	}
	return strings.Join(corners, " ")
}
