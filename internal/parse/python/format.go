package python

import (
	"strconv"
	"strings"

	"github.com/skilltest/skilltest/internal/parse/ir"
)

// percent evaluates format % operand, ignoring widths and precisions.
func percent(format string, operand ir.Value) ir.Value {
	args := []ir.Value{operand}
	if operand.Kind == ir.List {
		args = operand.Items()
	}
	var out ir.TextBuilder
	for {
		before, spec, _ := strings.Cut(format, "%")
		out.Add(before)
		var arg ir.Value
		key, named := strings.CutPrefix(spec, "(")
		if named {
			key, spec, _ = strings.Cut(key, ")")
			arg, _ = operand.Field(key)
		}
		if spec = strings.TrimLeft(spec, "#0123456789-+. *"); spec == "" {
			return out.Value()
		}
		if spec[0] == '%' {
			arg = ir.TextOf("%")
		} else if !named && len(args) > 0 {
			arg, args = args[0], args[1:]
		}
		if spec[0] == 'c' && arg.Kind == ir.Number {
			arg = ir.Characters([]ir.Value{arg})
		}
		out.Add(arg.String())
		format = spec[1:]
	}
}

// braces evaluates format.format(...), ignoring conversions and widths.
func braces(format string, c *ir.Call) ir.Value {
	var out ir.TextBuilder
	for next := 0; ; {
		before, rest, found := strings.Cut(format, "{")
		out.Add(strings.ReplaceAll(before, "}}", "}"))
		if !found {
			return out.Value()
		}
		if strings.HasPrefix(rest, "{") {
			out.Add("{")
			format = rest[1:]
			continue
		}
		var field string
		field, format, _ = strings.Cut(rest, "}")
		if i := strings.IndexAny(field, "!:"); i >= 0 {
			field = field[:i]
		}
		var arg ir.Value
		if field == "" {
			arg = c.Arg(next)
			next++
		} else if i, err := strconv.Atoi(field); err == nil {
			arg = c.Arg(i)
		} else if len(c.Args)+len(c.Keywords) <= 64 { // the search is linear
			arg, _ = c.Keyword(field)
		}
		out.Add(arg.String())
	}
}
