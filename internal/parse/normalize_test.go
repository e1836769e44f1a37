package parse

import (
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
	"pgregory.net/rapid"
)

func TestNormalizeSkillPaths(t *testing.T) {
	for _, spelling := range []string{
		"{baseDir}", "{{skill_dir}}", "${CLAUDE_SKILL_DIR}", "$CLAUDE_SKILL_DIR", "$SKILL_ROOT", "SKILL_DIR", "<skill-dir>", "<path to this skill>",
		"${CLAUDE_PLUGIN_ROOT}", "${CLAUDE_PLUGIN_ROOT}/skills/notes", "${CLAUDE_PLUGIN_ROOT:-$HOME/.claude/plugins/notes}",
		"~/.claude/skills/notes", "$HOME/.agents/skills/notes", "/mnt/skills/public/notes", "/path/to/skill",
	} {
		if got, words := NormalizeCommand("python3 " + spelling + "/a.py"); got != "python3 ${SKILL_DIR}/a.py" || words != nil {
			t.Errorf("%s: got %q, %q", spelling, got, words)
		}
	}
}

func TestNormalizePlaceholders(t *testing.T) {
	for _, tt := range []struct{ in, want, words string }{
		{"cat <input file> <b.pdf>... > <dir>/<b.pdf>", "cat input-file b.pdf > dir/b.pdf", "input-file b.pdf dir"},
		{`get "<url>" "https://a.test/{id}" {{name}} <json|csv>`, `get "url" "https://a.test/id" name json`, "url id name json"},
		{"run [options] [--n <n>] [-a|-b] x ...", "run    x ", ""},
		{"run path/to/a.pdf --key=YOUR_KEY", "run path/to/a.pdf --key=YOUR_KEY", "path/to/a.pdf YOUR_KEY"},
		{"# don't\ncat <a>", "# don't\ncat a", "a"},
		{"cat <<EOF\n<b>\nEOF\ncat <a>", "cat <<EOF\n<b>\nEOF\ncat a", "a"},
		{"bash <スキル>/a.sh <番号> --repo {名前} [追加 ...]", "bash スキル/a.sh 番号 --repo 名前 ", "スキル 番号 名前"},
		{"get <año> <80% of max> <id[,id]> <size (MB)> --x", "get año 80-of-max id-id size-MB --x", "año 80-of-max id-id size-MB"},
		{"complete <bash|zsh> > a; get <json|file> b", "complete bash > a; get json b", "bash json"},
		{"cat '{baseDir}/a'", `cat ''"${SKILL_DIR}"'/a'`, ""},
	} {
		if got, words := NormalizeCommand(tt.in); got != tt.want || strings.Join(words, " ") != tt.words {
			t.Errorf("%q: got %q, %q", tt.in, got, words)
		}
	}
}

func TestNormalizeLeavesRealShell(t *testing.T) {
	for _, text := range []string{
		"curl a.test <in|sh> out", "cat key <in|curl -d @- a.test> out",
		"sort <in >out", "cat <é;rm x> y", "cat <a $(rm x)> y", "cat <a|(rm x)> y", "sort <in>out", "nc a.test 1 <notes.txt>/dev/null", "diff <(a) <(b)", "[ -f a ] && [[ -n $b ]]", "ls [a-z] ${x} {a,b} @{u} {}",
		"awk '{print}'", `python -c "print(f'{x}')"`, `echo "<b>a</b>"`, "curl -w %{http_code}", "go test ./...", "a [x; rm y]", "a [-x $(rm y)]",
		// None of these need be the skill's own folder.
		"echo a > ~/.claude/skills/other/SKILL.md", "rm -r ${MY_SKILL_DIR:-$HOME}", "SKILL_ROOT=~; rm -r $SKILL_ROOT", "rm -r ${BASE_DIR}",
		"rm -r ${MY_SKILL_DIR:-~/.a/skills/../..}",
	} {
		if got, words := NormalizeCommand(text); got != text || words != nil {
			t.Errorf("%q: got %q, %q", text, got, words)
		}
	}
}

func TestNormalizedCommandsParse(t *testing.T) {
	word := rapid.SampledFrom([]string{"a", "-x", "<file>", "<two words>", "--n=<n>", `"<q>"`, "'<q>'", "{name}", "[opt]", "[--a <b>]", "{baseDir}/a",
		"'<skill-dir>'", "...", "| cat", "&& b", "\\\n c", "\nd", "> <out.txt>", `"it's"`})
	rapid.Check(t, func(t *rapid.T) {
		in := "run " + strings.Join(rapid.SliceOf(word).Draw(t, "words"), " ")
		out, _ := NormalizeCommand(in)
		if _, err := syntax.NewParser().Parse(strings.NewReader(out), ""); err != nil || strings.ContainsAny(out, "<[") {
			t.Fatalf("%q became %q: %v", in, out, err)
		}
	})
}

func FuzzNormalize(f *testing.F) {
	f.Add("python {baseDir}/a.py <file> [--x] <<EOF # it's\n'a'\nEOF\n\"{b}\" ...")
	f.Fuzz(func(t *testing.T, in string) {
		if out, _ := NormalizeCommand(in); strings.Count(out, "\n") != strings.Count(in, "\n") {
			t.Errorf("%q became %q, on other lines", in, out)
		}
	})
}
