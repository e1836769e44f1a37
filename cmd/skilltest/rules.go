package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/fault/typo"
	"github.com/skilltest/skilltest/internal/report/plaintext"
	"github.com/skilltest/skilltest/risk"
)

func (p *program) rulesCommand() *cli.Command {
	var asJSON bool
	return &cli.Command{
		Name:      "rules",
		Usage:     "list the rules, or explain one",
		UsageText: "skilltest rules [id] [--json]",
		Flags:     []cli.Flag{toggle(&asJSON, "", "json", "write JSON")},
		Before:    func(c *cli.Context) error { return atMost(c, 1) },
		Action: func(c *cli.Context) error {
			rules, err := selectRules(c.Args().First())
			switch style := (plaintext.Style{Color: wantsColor(os.Stdout)}); {
			case err != nil:
			case asJSON:
				err = printJSON(rules)
			case c.NArg() == 0:
				_, err = fmt.Print(plaintext.RuleList(rules, style))
			default:
				_, err = fmt.Print(plaintext.Rule(rules[0], style))
			}
			return err
		},
	}
}

// selectRules returns the rule with an id, or all of them for none.
func selectRules(id string) ([]risk.Rule, error) {
	rules := risk.Rules()
	if id == "" {
		return rules, nil
	}
	var ids []string
	for _, r := range rules {
		ids = append(ids, r.ID)
	}
	if i := slices.Index(ids, id); i >= 0 {
		return rules[i : i+1], nil
	}
	return nil, fault.New(fault.Usage, fmt.Sprintf("unknown rule %q%s", id, typo.Suggest(id, ids)), "skilltest rules lists them")
}
