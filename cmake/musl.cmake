# Builds for musl on a glibc machine, with the wrapper of gcc that `ci/setup musl` installs.
# On a musl machine, use no toolchain file.
set(CMAKE_C_COMPILER musl-gcc)
