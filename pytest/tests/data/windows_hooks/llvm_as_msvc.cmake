# CMake takes this toolchain for Visual Studio's. The C library's headers are MinGW's.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER $ENV{LLVM_TOOLS}/clang-cl)
set(CMAKE_C_FLAGS_INIT "/imsvc /usr/x86_64-w64-mingw32/include")
set(CMAKE_ASM_MASM_COMPILER $ENV{LLVM_TOOLS}/llvm-ml)
set(CMAKE_ASM_MASM_FLAGS_INIT -m64)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
