import os
import sys
import tempfile

with tempfile.TemporaryDirectory() as work:
    scratch = os.path.join(work, "errors")
    with open(sys.argv[1]) as log, open(scratch, "w") as errors:
        errors.writelines(line for line in log if "ERROR" in line)
    with open(scratch) as errors, open("report.md", "w") as report:
        report.write(f"{len(errors.readlines())} errors\n")
