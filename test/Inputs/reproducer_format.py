"""Runs a workaround's reproducer twice: as it is, and with that workaround skipped."""
import re
import subprocess
from pathlib import Path

import lit.Test
from suite_format import Format


def releases_that_show(offlink):
    """By ID, from the "Shown on" column of the table."""
    table = subprocess.check_output([offlink, "workarounds"], text=True)
    rows = [line.split(" | ") for line in table.splitlines() if line.startswith("| `")]
    return {row[0].strip("| `"): re.findall(r"\d+", row[5]) for row in rows}


class ReproducerFormat(Format):
    def __init__(self, offlink, release):
        super().__init__()
        self.shown_on, self.release = releases_that_show(offlink), str(release)

    def execute(self, test, config):
        name = Path(test.getSourcePath()).stem
        self.extra_substitutions = [("%{skip}", "")]
        result = super().execute(test, config)
        if result.code != lit.Test.PASS or self.release not in self.shown_on[name]:
            return result
        flags = f"-Wl,--offlink-skip-workaround={name} -DOFFLINK_SKIP_WORKAROUND={name}"
        self.extra_substitutions = [("%{skip}", flags)]
        if super().execute(test, config).code == lit.Test.FAIL:
            return result
        return lit.Test.Result(lit.Test.FAIL, f"It passes without the workaround '{name}' too.")
