package main

import (
	"context"
	"fmt"
	"os"
	"text/tabwriter"
	"time"

	"github.com/docker/go-units"
	"github.com/urfave/cli/v2"

	"github.com/skilltest/skilltest/images"
	"github.com/skilltest/skilltest/internal/host/dockerclient"
	"github.com/skilltest/skilltest/vm"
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
				image, err := p.buildImage(c.Context)
				if err != nil {
					return err
				}
				p.term.settle()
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

// buildImage makes the root filesystem and, if there can be a VM, its boot files.
func (p *program) buildImage(ctx context.Context) (images.Image, error) {
	o := images.Options{Progress: p.term.Progress}
	if e, err := dockerclient.Connect(ctx); err == nil { // without one, there is mmdebstrap
		defer e.Close()
		o.Engine = e
	}
	image, err := images.RootFS(ctx, o)
	if err != nil {
		return image, err
	}
	machine := vm.Options{Progress: p.term.Progress}
	if _, err := vm.New(machine).Check(ctx); err != nil {
		p.term.Warn("the VM's boot files were not built: " + err.Error())
		return image, nil
	}
	guest, err := guestBinary()
	if err != nil {
		return image, err
	}
	return image, vm.Build(ctx, guest, machine)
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
