"""usage: targets.py FILE TARGET...

Fails unless `offlink inspect` finds images for exactly these targets, in any order.
"""
import json
import subprocess
import sys

listing = json.loads(subprocess.check_output(["offlink", "inspect", "--json", sys.argv[1]]))
found = sorted(image["target"] for image in listing["images"])
assert found == sorted(sys.argv[2:]), found
