"""The whole suite on arm64. Under QEMU that takes minutes, so ci/test runs it only on request."""

import whole_suite


def test_the_suite_passes(shell):
    whole_suite.assert_broad(whole_suite.run(shell, "--arch", "arm64"))
