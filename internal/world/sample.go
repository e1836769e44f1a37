package world

import "github.com/skilltest/skilltest/internal/guest/wire"

// sampleProject has a little of what skills commonly look for: prose, Python,
// JavaScript and data. It depends on no package, so its own commands work
// without a network. The last file is the one that the latest commit adds.
func sampleProject() *Project {
	p := &Project{name: "stockroom"}
	for _, f := range []struct{ path, data string }{
		{".gitignore", "node_modules/\n__pycache__/\n.venv/\ndist/\n"},
		{"README.md", `# Stockroom

Counts what is on the shelves and says what to order.

## Usage

    python3 src/main.py data/items.csv
`},
		{"data/items.csv", "id,name,count,price\n1,bolt,120,0.15\n2,hinge,8,2.40\n3,bracket,35,1.10\n"},
		{"package.json", `{
  "name": "stockroom",
  "version": "0.4.2",
  "private": true,
  "main": "src/index.js",
  "scripts": {
    "build": "node --check src/index.js",
    "lint": "node --check src/index.js",
    "test": "node src/index.js"
  }
}
`},
		{"src/index.js", `function total(items) {
  return items.reduce((sum, item) => sum + item.count * item.price, 0);
}

module.exports = { total };
`},
		{"src/main.py", `import csv
import sys


def running_low(rows, threshold=10):
    return [row["name"] for row in rows if int(row["count"]) < threshold]


if __name__ == "__main__":
    with open(sys.argv[1], newline="") as items:
        print("\n".join(running_low(csv.DictReader(items))))
`},
		{"notes.md", "# Notes\n\n- Hinges run out first.\n- Ask the supplier about larger boxes.\n"},
	} {
		p.files = append(p.files, wire.File{Path: f.path, Data: f.data, Mode: 0o644})
	}
	return p
}
