import sys
from pathlib import Path

for name in sys.argv[1:]:
    for number, line in enumerate(Path(name).read_text().splitlines(), 1):
        if line != line.rstrip():
            print(f"{name}:{number}: trailing space")
