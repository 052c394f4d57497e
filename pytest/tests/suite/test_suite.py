"""The whole suite on the default runtime: twice with the reference alone, then under the layer.

The three runs of each scenario must give one canonical log.
"""

import whole_suite
from corcheck.product import layout


def test_the_suite_passes_repeats_and_is_the_same_under_the_layer(shell):
    alone = whole_suite.run(shell, *whole_suite.JOBS, "--repeat", "2", "--coverage", "coverage.md")
    whole_suite.assert_broad(alone)
    assert alone.json["coverage"]["checked"] >= 75
    stale = "stale; run: ci/corcheck run --coverage docs/coverage.md"
    page = (shell.directory / "coverage.md").read_text()
    assert (layout.ROOT / "docs/coverage.md").read_text() == page, stale

    whole_suite.assert_same_under_layer(shell, alone, *whole_suite.REFERENCE)
