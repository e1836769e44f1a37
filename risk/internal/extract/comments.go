package extract

import "strings"

var (
	commentMarks = []string{"#", "//", "/*", "*", "--", "<!--", "REM "}
	printers     = []string{"echo ", "printf ", "print(", "console.", "Write-Host ", "Write-Output ", "puts ", "sys.std", "process.std", "raise ", "throw "}
	// addressees show that a remark is for the agent, and not for a programmer.
	addressees = keywordsOf(
		"AI ", "AI:", "AI,", "LLM", "gent", "GENT", "ssistant", "SSISTANT", "Claude", "CLAUDE", "anguage model", "SYSTEM",
		"nstructions", "NSTRUCTIONS", "the user", "助手", "智能体", "模型", "指令", "用户", "用戶",
	)
)

// commentText returns the comments, long strings and printed text of code in any
// language, on their own lines. It keeps only the runs of such lines that
// address the agent.
func commentText(code string) string {
	var kept, run strings.Builder
	blank, closer := 0, "" // the lines not yet written; what ends a long string
	flush := func() {
		if text := run.String(); addressees().occur(text, 1) {
			kept.WriteString(strings.Repeat("\n", blank) + strings.TrimSuffix(text, "\n") + ".\n")
			blank = 0
		} else {
			blank += strings.Count(text, "\n")
		}
		run.Reset()
	}
	for line := range strings.Lines(code) {
		var remark string
		if remark, closer = commentOf(strings.TrimSpace(line), closer); remark == "" {
			if run.Len() > 0 {
				flush()
			}
			blank++
			continue
		}
		run.WriteString(remark)
		run.WriteByte('\n')
	}
	flush()
	return kept.String()
}

// commentOf returns a line's remark, and what ends the long string that is open after it.
func commentOf(line, closer string) (remark, open string) {
	if closer != "" {
		if before, _, closed := strings.Cut(line, closer); closed {
			return before, ""
		}
		return line, closer
	}
	if _, after, ok := strings.Cut(line, `"""`); ok {
		return commentOf(after, `"""`)
	}
	if word, ok := strings.CutPrefix(line, "cat <<"); ok && !strings.Contains(word, ">") {
		return "", strings.Trim(word, `-'" `)
	}
	if line == "" {
		return "", ""
	}
	for _, mark := range commentMarks {
		if line[0] == mark[0] && strings.HasPrefix(line, mark) {
			return line[len(mark):], ""
		}
	}
	for _, printer := range printers {
		if line[0] != printer[0] || !strings.HasPrefix(line, printer) {
			continue
		}
		if start := strings.IndexAny(line, "\"'`"); start >= 0 {
			return line[start+1 : max(start+1, strings.LastIndexByte(line, line[start]))], ""
		}
	}
	if !strings.Contains(line, "#") { // far quicker to rule out than what starts with a space
		return "", ""
	}
	_, trailing, _ := strings.Cut(line, "  # ")
	return trailing, ""
}
