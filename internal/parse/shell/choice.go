package shell

import "strings"

// A Choice follows whether a script chooses among the files of a listing: it
// does once a condition has used one of them, or a value made from one.
type Choice struct {
	derived map[string]bool // variables that are made from a listed file
	uses    int             // of such variables so far
	// Made reports that a condition has chosen. A walker clears it after a loop.
	Made bool
}

// Use notes that a variable is read, and returns its value in the light of any choice.
func (c *Choice) Use(name string, value Word) Word {
	if c.derived[name] || strings.HasSuffix(value.Text, AllFiles) {
		c.uses++
	}
	if c.Made {
		return Filtered(value)
	}
	return value
}

// Assign walks the value of a variable.
func (c *Choice) Assign(name string, walk func()) {
	before := c.uses
	if walk(); c.uses > before {
		if c.derived == nil {
			c.derived = map[string]bool{}
		}
		c.derived[name] = true
	}
}

// Test walks a condition.
func (c *Choice) Test(walk func()) {
	before := c.uses
	walk()
	c.Made = c.Made || c.uses > before
}
