# Builds the wheel's C# apps: cmake -DAPPS=DIR -DOUT=DIR -DSERVER=ON|OFF|AUTO -P apps.cmake
cmake_minimum_required(VERSION 3.18)
set(sdk_major 10)

# Keeps a profiler that the caller has configured out of the SDK's own processes.
foreach(name CORECLR_ENABLE_PROFILING DOTNET_ENABLE_PROFILING DOTNET_STARTUP_HOOKS DOTNET_DiagnosticPorts)
  unset(ENV{${name}})
endforeach()
# Without the invariant culture the SDK aborts on a machine that has no ICU.
set(ENV{DOTNET_SYSTEM_GLOBALIZATION_INVARIANT} 1)
set(ENV{DOTNET_NOLOGO} 1)
set(ENV{DOTNET_CLI_TELEMETRY_OPTOUT} 1)
set(ENV{DOTNET_GENERATE_ASPNET_CERTIFICATE} false)
set(ENV{DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE} true)

foreach(candidate dotnet "$ENV{DOTNET_ROOT}/dotnet")
  execute_process(COMMAND ${candidate} --list-sdks OUTPUT_VARIABLE listed ERROR_QUIET)
  # The newest is listed last.
  if(listed MATCHES "(^|\n)([0-9]+)\\.[^\n]*\n$" AND CMAKE_MATCH_2 GREATER_EQUAL sdk_major)
    set(dotnet ${candidate})
    break()
  endif()
endforeach()
if(NOT dotnet)
  message(FATAL_ERROR "corcheck needs a .NET SDK ${sdk_major} or newer to build, on PATH or in DOTNET_ROOT")
endif()

# From the apps' directory, so that no global.json of the caller's chooses the SDK.
function(build project)
  execute_process(WORKING_DIRECTORY ${APPS} RESULT_VARIABLE status
    COMMAND ${dotnet} build ${project} --disable-build-servers --verbosity quiet
      -p:CorcheckBuild=${OUT} -p:TreatWarningsAsErrors=false "-p:PathMap=${APPS}=apps%2C${OUT}=build")
  set(status ${status} PARENT_SCOPE)
endfunction()

build(Scenarios)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "The apps did not build. Their first build fetches two targeting packs from NuGet: "
    "Microsoft.NETCore.App.Ref 8.0 and 11.0.0. If NuGet could not find one, add a source that has it to NuGet.Config.")
endif()

file(REMOVE_RECURSE ${OUT}/server)
if(SERVER)
  build(Overload)
  if(NOT status EQUAL 0 AND SERVER STREQUAL AUTO)
    message(WARNING "The server did not build, so `corcheck repro gc-overload` will not run. It needs ASP.NET Core's targeting pack.")
    file(REMOVE_RECURSE ${OUT}/server)
  elseif(NOT status EQUAL 0)
    message(FATAL_ERROR "The server did not build. It needs ASP.NET Core's targeting pack.")
  endif()
endif()
file(MAKE_DIRECTORY ${OUT}/server)
