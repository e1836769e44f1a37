package modelproxy

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A rule validates a JSON value and strips from it whatever must not be
// forwarded. An error rejects the whole request, and names the feature that it
// asked for: "a remote MCP server".
type rule func(*value) error

// fields is an allowlist of an object's members. Others are dropped, so that a
// newer agent still works and a newer API feature stays off.
type fields map[string]rule

func (f fields) check(v *value) error {
	if v.kind != object {
		return errShape
	}
	kept := value{kind: object}
	for i, key := range v.keys {
		check, known := f[key]
		if !known {
			continue
		}
		if !v.items[i].is("null") {
			if err := check(v.items[i]); err != nil {
				return err
			}
		}
		kept.set(key, v.items[i])
	}
	*v = kept
	return nil
}

var errShape = errors.New("a field of the wrong shape")

// kinds names the fields of each type of object. The empty type is that of an object without one.
type kinds map[string]fields

// oneOf returns a rule that accepts only objects whose "type" is in known. what
// describes any other object in the error.
func oneOf(what string, known kinds) rule {
	for _, f := range known {
		f["type"] = isString
	}
	return func(v *value) error {
		f, ok := known[stripDate(v.str("type"))]
		if !ok {
			return fmt.Errorf("%s (%s)", what, truncate(v.str("type"), maxName))
		}
		return f.check(v)
	}
}

// stripDate removes the version suffix of a name such as
// clear_thinking_20251015 or effort-2025-11-24.
func stripDate(name string) string {
	const shortestDate = len("-20060102")
	if stem := strings.TrimRight(name, "0123456789-_"); stem != "" && len(name)-len(stem) >= shortestDate {
		return stem
	}
	return name
}

func listOf(each rule) rule {
	return func(v *value) error {
		if v.kind != array {
			return errShape
		}
		for _, item := range v.items {
			if err := each(item); err != nil {
				return err
			}
		}
		return nil
	}
}

func stringOr(other rule) rule {
	return func(v *value) error {
		if v.kind == str {
			return nil
		}
		return other(v)
	}
}

func isString(v *value) error {
	if v.kind != str {
		return errShape
	}
	return nil
}

func isScalar(v *value) error {
	if v.kind != literal && v.kind != str {
		return errShape
	}
	return nil
}

// anyValue accepts everything. It is for data that the service only shows to
// the model: a schema, or a tool call's input.
func anyValue(*value) error { return nil }

// only returns a rule that accepts just the given strings and literals, or an
// empty array. what describes anything else in the error.
func only(what string, allowed ...string) rule {
	return func(v *value) error {
		if isScalar(v) == nil && slices.Contains(allowed, v.text) || v.kind == array && len(v.items) == 0 {
			return nil
		}
		return errors.New(what)
	}
}

func forbidden(what string) rule { return only(what) }

// What is refused in both dialects.
const (
	serverTool   = "a tool that runs on the service"
	remoteSource = "content that the service would fetch"
	otherContent = "an unknown kind of content"
	storedState  = "state kept on the service"
	premiumTier  = "a dearer tier of service"
)
