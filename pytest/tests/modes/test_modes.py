"""The whole suite in the other modes, all at once."""

import whole_suite


def test_the_suite_passes(shell):
    whole_suite.assert_broad(whole_suite.run(shell, "--mode", "server-gc+segments+no-r2r"))
