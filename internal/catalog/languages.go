package catalog

import (
	"slices"
	"strings"
)

// A Language is one way to name, store and run code. languages.yaml describes the fields.
type Language struct {
	Parser, Interpreter string
	Names, Extensions   []string
	Runtimes            []string
}

var languages = yamlFile[[]Language]("languages.yaml")

func findLanguage(is func(Language) bool) (Language, bool) {
	if i := slices.IndexFunc(languages(), is); i >= 0 {
		return languages()[i], true
	}
	return Language{Parser: "other"}, false
}

// LanguageNamed returns the language of a fence's tag or of a program, whatever
// version the name ends in. The parser of an unknown language is "other".
func LanguageNamed(name string) (Language, bool) {
	name = withoutVersion(name)
	return findLanguage(func(l Language) bool { return slices.Contains(l.Names, name) })
}

// LanguageOfExtension returns the language of the files that end in, say, ".py".
func LanguageOfExtension(extension string) (Language, bool) {
	extension = strings.ToLower(extension)
	return findLanguage(func(l Language) bool { return slices.Contains(l.Extensions, extension) })
}

// LanguageOfParser returns the usual language of a front end.
func LanguageOfParser(parser string) (Language, bool) {
	return findLanguage(func(l Language) bool { return l.Parser == parser })
}

// IsScriptExtension reports whether an interpreter runs the files with that ending.
func IsScriptExtension(extension string) bool {
	l, _ := LanguageOfExtension(extension)
	return l.Interpreter != ""
}

func withoutVersion(name string) string { return strings.TrimRight(name, "0123456789.") }
