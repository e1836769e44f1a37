// Package reporttest makes hostile reports for the tests of renderers.
package reporttest

import (
	"reflect"
	"strings"

	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/risk"
)

// Mark is in every text of [Attacks], in a word that is no ordinary one.
const Mark = "EVIL"

// Attacks are texts that would act on a reader of some format.
func Attacks() []string {
	return []string{
		"<script>EVIL</script> <!-- </details> <img src=//EVIL.test>",
		"[EVIL](https://EVIL.test) ![EVIL](//x.test/a.png) [a](1) [^EVIL]",
		"https://EVIL.test www.EVIL.test a@EVIL.test @EVIL @org/EVIL #12 GH-12 :EVIL: $EVIL$ &lt;EVIL",
		"a|EVIL|b \\|EVIL \\\\|<b>EVIL |",
		"`<b>EVIL`` ```<i> `",
		strings.Repeat("`", 90) + "<b>EVIL",
		"a\n\n#EVIL\n````\n<b>EVIL\n---\r\n>EVIL\u2028-",
		"**EVIL** _EVIL_ ~~EVIL~~ EVIL\\",
		"1. <b>EVIL", "- <b>EVIL", ",; <b>EVIL ;",
		"\x1b[2JEVIL \x00\x07\x08 \u202eEVIL \u009b \xff\xfe \ufffe\uffff",
		"]]>EVIL </failure> \"'&amp; [[ATTACHMENT|/etc/EVIL]]",
		"{0}EVIL }{ \\[EVIL\\](1)",
		"../../EVIL x#y?z%20:w",
		strings.Repeat("é@EVIL a ", 2000),
	}
}

// Filled returns reports that between them set every field, those added later
// too: text in each string, number in each number, and n items in the outer lists.
func Filled(text string, number, n int) (all []*report.Report) {
	for i := range 3 {
		r := &report.Report{}
		filler{text, number}.fill(reflect.ValueOf(r).Elem(), n, 0)
		r.Schema, r.Decision.Level = report.Schema, risk.Unsafe
		r.Verification.Baseline.State, r.Installed.State = "differs", report.Changed
		if i > 0 {
			r.Install, r.Blocked = nil, ""
		}
		if i > 1 {
			r.Installed, r.Verification = nil, nil
		}
		all = append(all, r)
	}
	return all
}

// Failure returns a failure with text in every field.
func Failure(text string) *report.Failure {
	f := &report.Failure{}
	filler{text: text}.fill(reflect.ValueOf(f).Elem(), 1, 0)
	return f
}

type filler struct {
	text   string
	number int
}

func (f filler) fill(v reflect.Value, n, depth int) {
	switch {
	case !v.CanSet(), depth > 12:
	case v.Kind() == reflect.String:
		v.SetString(f.text)
	case v.CanInt():
		v.SetInt(int64(f.number))
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		f.fill(v.Elem(), n, depth+1)
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			f.fill(v.Field(i), n, depth+1)
		}
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			f.fill(v.Index(i), 1, depth+1)
		}
	}
}
