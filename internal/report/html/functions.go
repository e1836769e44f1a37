package html

import (
	"fmt"
	"html/template"
	"math"
	"strings"

	"github.com/skilltest/skilltest/internal/host/printable"
	"github.com/skilltest/skilltest/internal/report/view"
)

func functions() template.FuncMap {
	return template.FuncMap{
		"line": printable.Line, "firstLine": view.FirstLine, "duration": view.Duration,
		"tone": toneClass, "percent": percent, "diff": diffLines, "bar": timelineBar, "radar": radarChart,
		"isProse":   func(v view.Value) bool { return v.Kind == view.Prose },
		"isExcerpt": func(v view.Value) bool { return v.Kind == view.Excerpt },
		"isStrong":  func(v view.Value) bool { return v.Tone == view.Strong },
		"textClass": textClass,
	}
}

// toneClass returns the class that colours a tag, a gauge or a headline.
func toneClass(tone view.Tone) string {
	switch tone {
	case view.Good:
		return "good"
	case view.Warn, view.Elevated:
		return "warn"
	case view.Bad:
		return "bad"
	}
	return "plain"
}

// textClass returns the class that colours running text, or "" for none.
func textClass(tone view.Tone) string {
	if tone == view.Plain || tone == view.Strong {
		return ""
	}
	return toneClass(tone)
}

func percent(fraction float64) string { return fmt.Sprintf("%.1f%%", 100*fraction) }

// A diffLine keeps its sign, so that its class only adds colour.
type diffLine struct{ Class, Text string }

func diffLines(hunks string) (lines []diffLine) {
	classes := map[byte]string{'+': "added", '-': "removed", '@': "hunk", '\\': "hunk"}
	for line := range strings.Lines(hunks) {
		lines = append(lines, diffLine{classes[line[0]], strings.TrimSuffix(line, "\n")})
	}
	return lines
}

// A bar places an event on its timeline.
type bar struct {
	Indent   int
	X, Width string
}

func timelineBar(t *view.Timeline, e view.Event) bar {
	const (
		deepest  = 8     // the indent that a narrow screen has room for
		thinnest = 0.006 // so that the briefest process shows
	)
	share := func(millis int64) float64 { return min(max(float64(millis)/float64(max(t.Span, 1)), 0), 1) }
	return bar{min(e.Depth, deepest), percent(share(e.At)), percent(max(share(e.End)-share(e.At), thinnest))}
}

// A chart is a radar chart around the origin, with a radius of 50.
type chart struct {
	Grid, Points string
	Tone         view.Tone // of the worst axis
	Labels       []chartLabel
}

type chartLabel struct{ X, Y, Text string }

// radarChart draws an axis for each meter, counter-clockwise from the top.
func radarChart(meters []view.Meter) (c chart) {
	var outer, inner, points []string
	for i, m := range meters {
		sin, cos := math.Sincos(-2 * math.Pi * float64(i) / float64(len(meters)))
		at := func(radius float64) string { return fmt.Sprintf("%.1f,%.1f", radius*sin, -radius*cos) }
		outer, inner, points = append(outer, at(50)), append(inner, at(25)), append(points, at(2+48*m.Share))
		c.Grid += "M0,0 " + at(50)
		c.Tone = max(c.Tone, m.Score.Tone)
		c.Labels = append(c.Labels, chartLabel{fmt.Sprintf("%.1f", 52*sin), fmt.Sprintf("%.1f", 7-63*cos), m.Name})
	}
	c.Grid += "M" + strings.Join(outer, " ") + "ZM" + strings.Join(inner, " ") + "Z"
	c.Points = strings.Join(points, " ")
	return c
}
