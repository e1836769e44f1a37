package steps

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/host/lazy"
	"github.com/skilltest/skilltest/internal/parse"
)

var (
	usageHeading = lazy.Regexp(`(?i)\busage\b["']?\s*(?:[:=]|\(\)|$)|用法|使用方法`)
	ownName      = lazy.Regexp(`\$\(basename [^)]*\)|\$\{?0[^\s"]*|\$?\{[^{}]*(?:argv|prog|name|NAME|__file__)[^{}]*\}|\$(?:SCRIPT_NAME|PROG\w*)|%s`)
	optionalPart = lazy.Regexp(`\[[^\[\]]*\]`)
	usageEnd     = lazy.Regexp(`\\n|\s{3,}|\s(?:#|>|\||-\s|—|\()|["'\x60]\s*(?:[,);]|>&2|$)`)
	usageWord    = lazy.Regexp(`<[^<>]+>\S*|\{[^{}]+\}|"[^"]*"?|'[^']*'?|\S+`)
)

// usageLines is how far below its heading a usage text is searched.
const usageLines = 12

// usageSignatures reads the first usage text of s that shows how it is called.
func usageSignatures(s parse.Script, a *analysis) (found []signature) {
	left := 0
	for line := range strings.Lines(s.Text[:min(len(s.Text), maxSource)]) {
		line = strings.TrimSpace(line)
		heading := usageHeading().MatchString(line)
		if len(found) > 0 && (left <= 0 || heading) || len(found) >= maxSignatures {
			break
		}
		if left--; heading {
			left = usageLines
		}
		rest, ok := afterName(line, path.Base(s.Path), heading)
		if left <= 0 || !ok || containsAny(rest, "--help", " -h") && !strings.Contains(rest, "[") {
			continue
		}
		for _, sig := range expand(usageSignature(bracketsIfRequired(rest, a.exactCount)), a.subcommands) {
			if len(found) == 0 || isOtherCommand(sig, found) {
				found = append(found, sig)
			}
		}
	}
	return found
}

// bracketsIfRequired rewrites [file] as <file> where code takes an exact number
// of arguments, so that none can be optional.
func bracketsIfRequired(usage string, exactCount bool) string {
	if exactCount && !strings.Contains(usage, "<") {
		return strings.NewReplacer("[", "<", "]", ">").Replace(usage)
	}
	return usage
}

// afterName returns what follows the script's own name in a line.
func afterName(line, name string, heading bool) (string, bool) {
	if _, rest, ok := strings.Cut(line, name); ok {
		return rest, !strings.HasPrefix(rest, ":")
	}
	if at := ownName().FindStringIndex(line); at != nil && (heading || !strings.Contains(line[:at[0]], "=")) {
		return line[at[1]:], true
	}
	_, rest, ok := strings.Cut(line, " "+stem(name)+" ")
	return " " + rest, ok && heading
}

func isOtherCommand(sig signature, found []signature) bool {
	return len(sig) > 0 && sig[0].flag == "" && sig[0].literal != "" &&
		!slices.ContainsFunc(found, func(f signature) bool { return len(f) > 0 && f[0] == sig[0] })
}

func usageSignature(text string) (sig signature) {
	for range 3 { // optional parts nest
		text = optionalPart().ReplaceAllString(text, "")
	}
	text = strings.NewReplacer(`\"`, "", " | ", "|").Replace(text)
	if at := usageEnd().FindStringIndex(text); at != nil {
		text = text[:at[0]]
	}
	for _, word := range usageWord().FindAllString(text, maxParameters) {
		bare := strings.Trim(word, `<>{}"'.\`)
		first, _, isChoice := strings.Cut(strings.ReplaceAll(bare, ",", "|"), "|")
		first = strings.TrimSpace(first)
		_, isFile := sampleData(path.Ext(first))
		switch {
		case len(wordsOf(bare)) == 0 && word[0] != '<' || strings.EqualFold(bare, "options"):
		case strings.HasPrefix(first, "-"):
			flag, value, _ := strings.Cut(first, "=")
			sig = append(sig, parameter{flag: flag, name: value})
		case strings.Contains(bare, "://"):
			sig = append(sig, parameter{name: "url"})
		case isChoice && !isFile && quote(first) == first && !isFileWord(first) && first != "url":
			sig = append(sig, parameter{literal: first})
		case bare == word && !isFile && quote(word) == word && word == strings.ToLower(word) && !isFileWord(word) && !strings.ContainsAny(word, "._"):
			sig = append(sig, parameter{literal: word})
		case first == "":
			sig = append(sig, parameter{name: anyValue})
		default:
			sig = append(sig, named(first))
		}
	}
	return sig
}

// expand turns a signature that starts with <command> into one for each that the code knows.
func expand(sig signature, subcommands []string) (all []signature) {
	if len(sig) > 0 && sig[0].flag == "" && isCommandWord(sig[0].name) {
		for _, command := range subcommands {
			all = append(all, slices.Concat(signature{{literal: command}}, sig[1:]))
		}
	}
	if all == nil {
		return []signature{sig}
	}
	return all
}

// commandWords are the usual names of a subcommand, in a usage text or a variable.
var commandWords = []string{"command", "cmd", "subcommand", "action", "mode"}

func isCommandWord(name string) bool {
	return slices.Contains(commandWords, strings.ToLower(name))
}

// captures returns, for each match, the group that took part in it.
func captures(pattern *regexp.Regexp, text string) (all []string) {
	for _, m := range pattern.FindAllStringSubmatch(text, -1) {
		all = append(all, strings.Join(m[1:], ""))
	}
	return all
}
