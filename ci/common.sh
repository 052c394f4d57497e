# Sourced by every script here: where things are, and how to fail.
# shellcheck shell=bash disable=SC2034  # the scripts use these variables
set -euo pipefail

root=$(CDPATH='' cd -- "$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")/.." && pwd)
build=$root/build
tools=$build/tools
# The distribution's Python: the python3 on PATH may not see the distribution's pytest.
python=/usr/bin/python3
sdk_major=10

say() { printf 'corcheck: %s\n' "$*" >&2 || true; }
die() { say "$*"; exit 2; }
have() { command -v "$1" >/dev/null; }
on_arm64() { [[ $(uname -m) == aarch64 ]]; }
on_musl() { grep -qs /ld-musl- /proc/self/maps; }
have_cmocka_arm64() { [[ -f $tools/arm64/usr/lib/aarch64-linux-gnu/libcmocka.so ]]; }

# Holds the lock NAME until the calling shell ends, since several runs may share a checkout.
lock() {
    mkdir -p "$build" 2>/dev/null || true
    [[ -w $build ]] || die "cannot write to $build"
    exec 9>"$build/$1.lock"
    flock 9
}

# logged NAME COMMAND...: runs quietly, and shows the end of the log if it fails.
logged() {
    local log=$build/$1.log
    shift
    "$@" </dev/null >"$log" 2>&1 9>&- && return
    tail -n 40 "$log" >&2 || true
    if grep -qE 'error NU1(10[0-3]|301)' "$log"; then
        say "NuGet could not get a package that is named above; add a source that has it to NuGet.Config"
    fi
    die "${1##*/} failed; the whole log is $log"
}

# step TITLE COMMAND...: one part of a longer job. A failure waits for `conclude`.
failed_steps=()
step() {
    local started=$SECONDS
    printf '\n== %s\n' "$1"
    "${@:2}" || failed_steps+=("$1")
    ((SECONDS - started < 10)) || echo "($((SECONDS - started)) s)"
}

conclude() {
    local title
    echo
    for title in "${failed_steps[@]}"; do
        echo "FAILED: $title"
    done
    ((${#failed_steps[@]} == 0)) || exit 1
    echo "All passed."
}

# Keeps a profiler that the caller has configured out of the SDK's own processes.
forget_profiler() {
    unset "${!CORECLR_@}" "${!COR_@}" "${!CORCHECK_@}" "${!COMPlus_@}" "${!DOTNET_PROFILER@}" \
        DOTNET_ENABLE_PROFILING "${!DOTNET_NOTIFICATION_PROFILERS@}" \
        DOTNET_ENABLE_NOTIFICATION_PROFILERS DOTNET_STARTUP_HOOKS DOTNET_DiagnosticPorts
}

# Prints the first dotnet that has a recent enough SDK. dotnet.py searches the same places.
find_sdk() {
    local dotnet version
    for dotnet in "$(command -v dotnet)" "${DOTNET_ROOT:+$DOTNET_ROOT/dotnet}" \
        "$tools/dotnet/lib/dotnet/dotnet"; do
        [[ -x $dotnet ]] || continue
        while read -r version _; do
            if [[ $version =~ ^([0-9]+)\. ]] && ((BASH_REMATCH[1] >= sdk_major)); then
                echo "$dotnet"
                return 0
            fi
        done < <("$dotnet" --list-sdks </dev/null 2>/dev/null)
    done
    return 1
}
