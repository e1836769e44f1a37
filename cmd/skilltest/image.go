package main

import (
	"fmt"
	"os"
	"text/tabwriter"
	"time"

	"github.com/docker/go-units"
	"github.com/urfave/cli/v2"

	"github.com/skilltest/skilltest/images"
	"github.com/skilltest/skilltest/internal/pipeline"
)

func (p *program) imageCommand() *cli.Command {
	var asJSON bool
	flags := []cli.Flag{toggle(&asJSON, "", "json", "write JSON")}
	return &cli.Command{
		Name:  "image",
		Usage: "manage the root filesystem that skills run in",
		Subcommands: []*cli.Command{{
			Name:   "build",
			Usage:  "build it now, and not in the first run that needs it",
			Flags:  flags,
			Before: noArgs,
			Action: func(c *cli.Context) error {
				image, err := pipeline.BuildImage(c.Context, p.term.Progress, p.term.Warn)
				if err != nil {
					return err
				}
				p.term.clearProgress()
				return printImages([]images.Image{image}, asJSON)
			},
		}, {
			Name:   "list",
			Usage:  "list the images in the cache",
			Flags:  flags,
			Before: noArgs,
			Action: func(*cli.Context) error {
				all, err := images.List()
				if err != nil {
					return err
				}
				return printImages(all, asJSON)
			},
		}, {
			Name:   "id",
			Usage:  "print the digest of its recipe, to key a cache by",
			Before: noArgs,
			Action: func(*cli.Context) error {
				_, err := fmt.Println(images.ID())
				return err
			},
		}},
	}
}

func printImages(all []images.Image, asJSON bool) error {
	if asJSON {
		return printJSON(all)
	}
	if len(all) == 0 {
		_, err := fmt.Println("no image yet; make one with: skilltest image build")
		return err
	}
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "ID\tSIZE\tBUILT\tWITH\tPATH")
	for _, i := range all {
		fmt.Fprintf(w, "%.12s\t%s\t%s\t%s\t%s\n", i.ID, units.BytesSize(float64(i.Size)), i.Created.Format(time.DateOnly), i.Method, i.Path)
	}
	return w.Flush()
}
