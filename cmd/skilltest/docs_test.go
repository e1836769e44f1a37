package main

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gmtext "github.com/yuin/goldmark/text"
)

func readRepositoryFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", "..", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// A docPage is what a Markdown file links to, and the anchors that GitHub gives its headings.
type docPage struct{ links, anchors []string }

func parseDocPage(source string) (p docPage) {
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	root := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(gmtext.NewReader([]byte(source)))
	_ = ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // it gives no error
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := n.(type) {
		case *ast.Link:
			p.links = append(p.links, string(n.Destination))
		case *ast.Image:
			p.links = append(p.links, string(n.Destination))
		case *ast.Heading:
			title := strings.ToLower(string(n.Lines().Value([]byte(source))))
			p.anchors = append(p.anchors, strings.ReplaceAll(punctuation.ReplaceAllString(title, ""), " ", "-"))
		}
		return ast.WalkContinue, nil
	})
	return p
}

func TestDocsLinksResolve(t *testing.T) {
	t.Chdir(filepath.Join("..", ".."))
	pages := map[string]docPage{}
	for _, pattern := range []string{"*.md", "docs/*.md", "examples/*.md", "skills/*/*.md", "testdata/*/README.md"} {
		files, _ := filepath.Glob(pattern)
		if len(files) == 0 {
			t.Errorf("no page is at %s", pattern)
		}
		for _, file := range files {
			data, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			pages[file] = parseDocPage(string(data))
		}
	}
	linked := map[string]bool{}
	for file, page := range pages {
		for _, link := range page.links {
			to, err := url.Parse(link)
			if err != nil {
				t.Errorf("%s: %v", file, err)
			}
			if err != nil || to.IsAbs() {
				continue
			}
			target := file
			if to.Path != "" {
				target = filepath.Join(filepath.Dir(file), to.Path)
				linked[target] = true
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which is not there", file, link)
			} else if to.Fragment != "" && !slices.Contains(pages[target].anchors, to.Fragment) {
				t.Errorf("%s links to %s, and there is no such heading", file, link)
			}
		}
	}
	for file := range pages {
		if filepath.Dir(file) == "docs" && !linked[file] {
			t.Errorf("no page links to %s", file)
		}
	}
}

func TestDocsNameEveryCommandAndFlag(t *testing.T) {
	page := readRepositoryFile(t, "docs/cli.md")
	named := map[string]bool{}
	for _, flag := range regexp.MustCompile("[` \\[]--([a-z-]+)").FindAllStringSubmatch(page, -1) {
		named[flag[1]] = true
	}
	taken := map[string]bool{"help": true, "version": true}
	for _, c := range leaves("", new(program).app().Commands) {
		if !regexp.MustCompile(`(?m)^    skilltest ` + c.path + `\s`).MatchString(page) {
			t.Errorf("docs/cli.md lacks the command %s", c.path)
		}
		for _, f := range c.Flags {
			name := f.Names()[0]
			if taken[name] = true; !named[name] {
				t.Errorf("docs/cli.md lacks --%s of %s", name, c.path)
			}
		}
	}
	for name := range named {
		if !taken[name] {
			t.Errorf("docs/cli.md has --%s, which no command takes", name)
		}
	}
}

func TestDocsNameEveryErrorCode(t *testing.T) {
	var pages string
	for _, name := range []string{"cli.md", "sources.md", "model.md"} {
		pages += readRepositoryFile(t, "docs/"+name)
	}
	codes := regexp.MustCompile(`Code = "(\w+)"`).FindAllStringSubmatch(readRepositoryFile(t, "internal/fault/fault.go"), -1)
	if len(codes) == 0 {
		t.Error("found no code")
	}
	for _, code := range codes {
		if !strings.Contains(pages, "`"+code[1]+"`") {
			t.Errorf("no table of errors has %s", code[1])
		}
	}
}
