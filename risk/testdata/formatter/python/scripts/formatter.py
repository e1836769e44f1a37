import subprocess
import sys
from pathlib import Path

for path in map(Path, sys.argv[1:]):
    result = subprocess.run(["prettier", "--parser", "babel"], input=path.read_text(), text=True, capture_output=True)
    path.write_text(result.stdout)
