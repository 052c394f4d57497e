@echo off
rem The launcher of windows.toml: runs APP beside a collector.
rem usage: launch.cmd REPORT APP
set "tool=%~dp0..\..\build\tools\code-coverage\tool\dotnet-coverage.dll"
if not exist "%tool%" (
    echo dotnet-coverage is not downloaded; run examples/code-coverage/fetch
    exit /b 2
)
if not defined COVERAGE_REPORT set "COVERAGE_REPORT=%~1"
set DOTNET_COVERAGE_TELEMETRY_OPTOUT=1
set DOTNET_CLI_TELEMETRY_OPTOUT=1
dotnet "%tool%" collect --nologo --output-format xml --output "%COVERAGE_REPORT%" -- "%~2"
