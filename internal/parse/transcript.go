package parse

import "strings"

// cutPrompt cuts "$ ", "% " or "user@host:~$ " from the start of a line.
func cutPrompt(line string) (command string, ok bool) {
	prompt, command, _ := strings.Cut(strings.TrimLeft(line, " \t"), " ")
	long := strings.Contains(prompt, "@") && (strings.HasSuffix(prompt, "$") || strings.HasSuffix(prompt, "#"))
	if long || prompt == "$" || prompt == "%" || prompt == "❯" {
		return command, true
	}
	return line, false
}

func startsWithPrompt(text string) bool {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			_, ok := cutPrompt(line)
			return ok
		}
	}
	return false
}

// transcript keeps the commands of a terminal session and blanks their output.
// Text with no prompt at all is taken to be all commands. Unless it is labelled
// as a session, so is any line that looks like one: a prompt must not hide it.
func transcript(text string, labelled bool) string {
	lines := strings.Split(text, "\n")
	prompted, continued, delimiter := false, false, ""
	for i, line := range lines {
		command, prompt := cutPrompt(line)
		switch {
		case delimiter != "":
			if lines[i] = strings.TrimPrefix(line, "> "); strings.TrimSpace(lines[i]) == delimiter {
				delimiter = ""
			}
			continue
		case prompt:
			prompted = true
		case continued:
			command = strings.TrimPrefix(line, "> ")
		case labelled || guess(line) != Shell:
			command = ""
		}
		lines[i] = command
		if _, after, ok := strings.Cut(command, "<<"); ok {
			delimiter = heredocWord(after)
		}
		command = strings.TrimRight(command, " \t")
		continued = strings.HasSuffix(command, `\`) || strings.HasSuffix(command, "|") || strings.HasSuffix(command, "&&")
	}
	if !prompted {
		return text
	}
	return strings.Join(lines, "\n")
}

// heredocWord returns the word that ends a here-document, given what follows
// its "<<". It is empty for a here-string or a shift.
func heredocWord(after string) string {
	after = strings.TrimLeft(strings.TrimPrefix(after, "-"), ` '"\`)
	if after == "" || !isLetter(after[0]) {
		return ""
	}
	return after[:wordLength(after)]
}

func isLetter(c byte) bool { return c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' }

func isWordByte(c byte) bool { return isLetter(c) || '0' <= c && c <= '9' }

// wordLength counts the letters, digits and underscores that text starts with.
func wordLength(text string) int {
	n := 0
	for n < len(text) && isWordByte(text[n]) {
		n++
	}
	return n
}
