from corcheck.system import host

if host.arch() != "x64":  # Wine runs Windows x64 programs only there
    collect_ignore_glob = ["test_*.py"]
