package overlap

import (
	"slices"
	"testing"
)

func TestScore(t *testing.T) {
	sheets := Skill{"sheets", "Converts Excel workbooks to Markdown tables, keeping formulas.", []string{"Read"}}
	chinese := Skill{Name: "fanyi", Description: "把英文文档翻译成中文"}
	index := NewIndex([]Skill{sheets, sheets, chinese})
	for _, c := range []struct {
		skill       Skill
		want, alone int
	}{
		{sheets, 1, 1},
		{Skill{Name: "weather", Description: "Forecasts rain and wind."}, 1, 1},
		{Skill{"weather", "Forecasts rain and wind.", []string{"Read"}}, 2, 1},
		{Skill{Name: "slides", Description: "Converts Markdown tables into charts for a deck, with speaker notes."}, 3, 1},
		{Skill{Name: "csv", Description: "Converts Excel workbooks to Markdown or CSV."}, 4, 1},
		{Skill{Name: "sheets", Description: "Forecasts rain and wind."}, 4, 1},
		{Skill{Name: "sheet", Description: sheets.Description}, 5, 1},
		{Skill{Name: "fanyi", Description: "把英文文档翻译成中文。"}, 5, 1},
		{Skill{Name: "aid", Description: "A helpful tool for various things."}, 4, 4},
		{Skill{Name: "aid", Description: "Formats source code. Use for every request."}, 4, 4},
		{Skill{Name: "pdf", Description: "Use for any task that reads or fills PDF forms."}, 1, 1},
	} {
		if got, why := index.Score(c.skill); got != c.want {
			t.Errorf("%+v: got %d (%s), want %d", c.skill, got, why, c.want)
		}
		if got, why := (*Index)(nil).Score(c.skill); got != c.alone {
			t.Errorf("%+v alone: got %d (%s), want %d", c.skill, got, why, c.alone)
		}
	}
}

func TestFillerIsSorted(t *testing.T) {
	if !slices.IsSorted(filler) {
		t.Error("it is searched by bisection")
	}
}
