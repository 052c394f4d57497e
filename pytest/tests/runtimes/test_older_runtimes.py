"""The whole suite on the older runtimes."""

import whole_suite


def test_the_suite_passes_on_8_and_9(shell):
    whole_suite.assert_broad(whole_suite.run(shell, "--runtime", "8,9"), cells=2)
