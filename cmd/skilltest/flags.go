package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/docker/go-units"
	"github.com/urfave/cli/v2"
)

// The headings under which --help lists flags.
const (
	aboutSkills  = "Choosing skills"
	aboutJudging = "Judging"
	aboutRunning = "Running"
	aboutOutput  = "Output"
	aboutLimits  = "Limits on reading"
)

func toggle(into *bool, category, name, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Category: category, Usage: usage, Destination: into, DisableDefaultText: true}
}

func text(into *string, category, name, usage string) cli.Flag {
	return &cli.StringFlag{Name: name, Category: category, Usage: usage, Value: *into, Destination: into}
}

// commaList takes the values of a flag that may be repeated, or given with commas.
func commaList(values cli.StringSlice) (list []string) {
	for _, value := range values.Value() {
		list = append(list, strings.Split(value, ",")...)
	}
	return list
}

// quantity is a flag for an amount above zero. Left alone, it stays zero, which
// selects the default that its usage names.
func quantity[N int | int64 | time.Duration](into *N, parse func(string) (N, error), category, name, usage string) cli.Flag {
	return &cli.GenericFlag{Name: name, Category: category, Usage: usage, Value: &amount[N]{into, parse}}
}

type amount[N int | int64 | time.Duration] struct {
	value *N
	parse func(string) (N, error)
}

func (a *amount[N]) Set(s string) error {
	n, err := a.parse(s)
	if err != nil {
		return err
	}
	if n <= 0 {
		return errors.New("it must be above zero")
	}
	*a.value = n
	return nil
}

func (a *amount[N]) String() string {
	if a.value == nil || *a.value == 0 {
		return ""
	}
	return fmt.Sprint(*a.value)
}

func parseCount(s string) (int, error) {
	n, err := strconv.Atoi(s)
	if err != nil {
		return 0, errors.New("give a whole number")
	}
	return n, nil
}

func parseSize(s string) (int64, error) {
	n, err := units.RAMInBytes(s)
	if err != nil {
		return 0, errors.New("give a size such as 512m or 2g")
	}
	return n, nil
}

// parseDuration takes a bare number for seconds, as timeout(1) does.
func parseDuration(s string) (time.Duration, error) {
	if _, err := strconv.ParseFloat(s, 64); err == nil {
		s += "s"
	}
	d, err := time.ParseDuration(s)
	if err != nil {
		return 0, errors.New("give a time such as 30s or 5m")
	}
	return d, nil
}
