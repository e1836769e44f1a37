package scrub

import (
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/internal/host/lazy"
	"github.com/skilltest/skilltest/internal/parse/redact"
)

var (
	// urlParts splits a URL into its scheme, login, host, port and the rest.
	urlParts  = lazy.Regexp(`^([A-Za-z][\w+.:-]*://)(?:(\S*)@)?([\w.-]*|\[[\da-f:]+\])(:\d+)?([/?#;]\S*)?$`)
	urlValue  = lazy.Regexp(`[?&;#][^=&;]*=[^&;]+|/[^/?#;&]+`)
	reference = lazy.Regexp(`^(?:\$\{?[A-Z_][A-Z\d_]*\}?|\$?\{\{.*\}\}|<[^<>]*>|%\(?\w+\)?[%s])$`)
	version   = lazy.Regexp(`^[~^<>=v ]*\d+(?:\.[\dx*]+)+\b|^(?:npm|file|link|workspace):|^\.{0,2}/[\w./-]+\.\w+$`)
	setting   = lazy.Regexp(`^[\w./@ ,-]*(?::\d+)?$`)
	camelCase = lazy.Regexp(`([a-z\d])([A-Z])`)

	// connectionPassword matches the secret in a string such as Server=db;Password=secret.
	connectionPassword = lazy.Regexp(`(?i);\s*(?:password|pwd|accountkey)=[^;${]+`)

	sensitiveWords = strings.Fields("PASS PW PWD AUTH SALT PIN SECRETS CREDENTIAL AUTHTOKEN PEPPER MNEMONIC SEED COOKIE SIGNATURE SIG PGPASSWORD")
	// settingWords end the keys of values that are no secret.
	settingWords = strings.Fields(`HOST HOSTNAME HOSTS DOMAIN SERVER PORT ENV ENVIRONMENT STAGE MODE LEVEL DEBUG NAME NAMESPACE KIND TYPE
		REGION ZONE TZ TIMEZONE LANG LOCALE DIR PATH FILE VERSION TIMEOUT USER USERNAME DRIVER CONNECTION DATABASE DB MODEL FORMAT`)
	constants = strings.Fields("true false yes no on off null none nil ~ {} [] localhost development production staging test")
)

// value returns a key's value, or what stands in for it.
func (s *scrubber) value(key, value string) string {
	if value == "" || slices.Contains(constants, strings.ToLower(value)) || reference().MatchString(value) {
		return value
	}
	if url := urlParts().FindStringSubmatch(value); url != nil {
		return s.url(key, url[1], url[2], url[3], url[4], url[5])
	}
	if s.kind == configuration {
		if isSensitive(key) && (looksLikePassword(value) || looksLikePassphrase(key, value)) {
			return s.standIn(key, value)
		}
		return connectionPassword().ReplaceAllStringFunc(value, func(pair string) string {
			name, password, _ := strings.Cut(pair, "=")
			return name + "=" + s.standIn(name, password)
		})
	}
	name := words(key)
	const longestNumber = 5
	switch last := name[len(name)-1]; {
	case isSensitive(key) && !slices.Contains([]string{"HOST", "PORT", "USER", "USERNAME"}, last):
	case len(value) <= longestNumber && strings.Trim(value, "0123456789.") == "":
		return value
	case slices.Contains(settingWords, last) && setting().MatchString(value) && !slices.ContainsFunc(strings.FieldsFunc(value, isSeparator), isRandom):
		if last == "HOST" || last == "HOSTNAME" || last == "SERVER" {
			s.services[name[0]] = append(s.services[name[0]], strings.ToLower(value))
		}
		return value
	}
	return s.standIn(key, value)
}

// standIn returns the decoy for a whole value. It keeps an issuer's prefix, by
// which a thief may look for it.
func (s *scrubber) standIn(key, value string) string {
	standIn, ok := s.Variables[key]
	if !ok {
		const longestPrefix = 16
		if found := redact.Find(value); len(found) > 0 && found[0].Issued && found[0].Start <= longestPrefix {
			standIn = value[:found[0].Start]
		}
		s.service[len(s.decoys)] = words(key)[0]
		standIn += s.decoy()
		s.isDecoy[standIn] = true
	}
	if isRandom(value) || isSensitive(key) && (looksLikePassword(value) || s.kind == secret && looksLikePassphrase(key, value)) {
		s.remember(value, standIn)
	}
	return standIn
}

// url replaces the password of a URL. Where the whole URL may be a secret, as a
// webhook's is, it also replaces random elements of the path, and the query.
func (s *scrubber) url(key, scheme, login, host, port, rest string) string {
	replace := func(secret string) string {
		if secret == "" || reference().MatchString(secret) {
			return secret
		}
		decoy := s.decoy(strings.ToLower(host))
		if looksLikePassword(secret) {
			s.remember(secret, decoy)
		}
		return decoy
	}
	name := words(key)
	s.services[name[0]] = append(s.services[name[0]], strings.ToLower(host))
	isHook := slices.Contains(name, "WEBHOOK")
	if user, password, ok := strings.Cut(login, ":"); ok && (s.kind == secret || looksLikePassword(password) || looksLikePassphrase("", password)) {
		if isRandom(user) {
			user = replace(user)
		}
		login = user + ":" + replace(password)
	} else if !ok && (s.kind == secret || isRandom(login)) {
		login = replace(login)
	}
	if login != "" {
		login += "@"
	}
	if s.kind == secret || isHook {
		rest = urlValue().ReplaceAllStringFunc(rest, func(part string) string {
			parameter, value, isQuery := strings.Cut(part, "=")
			switch {
			case part[0] == '/' && (isRandom(part[1:]) || (isHook || isSensitive(key)) && strings.HasSuffix(rest, part)):
				return "/" + replace(part[1:])
			case part[0] != '/' && isQuery && (isSensitive(parameter) || looksLikePassword(value)):
				return parameter + "=" + replace(value)
			}
			return part
		})
	}
	return scheme + login + host + port + rest
}

// words splits a key such as db.apiKey or DB_API_KEY, into at least one word in capitals.
func words(key string) []string {
	all := strings.FieldsFunc(strings.ToUpper(camelCase().ReplaceAllString(key, "${1}_$2")), isSeparator)
	if len(all) == 0 {
		return []string{""}
	}
	return all
}

// isSensitive reports whether a key names a credential. A bare "key" does not.
func isSensitive(key string) bool {
	name := words(key)
	last := strings.TrimRightFunc(name[len(name)-1], isDigit)
	return slices.Contains(sensitiveWords, last) || behavior.IsSensitiveVariable(last) || last == "KEY" && len(name) > 1 ||
		containsAny(name, []string{"SECRET", "PASSWORD"})
}

// looksLikePassword tells a password from a word, a sentence, a version or a file's name.
func looksLikePassword(value string) bool {
	const shortest = 6
	return isOneWord(value, shortest) && (isRandom(value) || strings.ContainsFunc(value, isLetter) && strings.ContainsAny(value, "0123456789!#$%&*+=@^"))
}

// looksLikePassphrase accepts any long word, except as the value of a key such as primary_key or cacheKey.
func looksLikePassphrase(key, value string) bool {
	const shortest = 12
	name := words(key)
	return isOneWord(value, shortest) && (name[len(name)-1] != "KEY" || containsAny(name, []string{"API", "SECRET", "PRIVATE", "ACCESS"}))
}

func isOneWord(value string, shortest int) bool {
	return len(value) >= shortest && value[0] != '[' && !strings.ContainsAny(value, " \n{") && !version().MatchString(value)
}

// isRandom reports whether text is long, and mixes letters with digits or has many capitals within it.
func isRandom(text string) bool {
	const shortest = 16
	if len(text) < shortest || strings.ContainsAny(text, " \n") {
		return false
	}
	changes := 0
	for i := 1; i < len(text); i++ {
		before, now := rune(text[i-1]), rune(text[i])
		if !isSeparator(before) && !isSeparator(now) && (isDigit(before) != isDigit(now) || before >= 'a' && now <= 'Z') {
			changes++
		}
	}
	return changes >= 4
}
