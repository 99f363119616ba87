# Cross-compiles for arm64 with Debian's or Ubuntu's g++-aarch64-linux-gnu, and tests under qemu.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -cpu neoverse-n1)
# So that the programs need no arm64 libraries at run time.
set(CMAKE_EXE_LINKER_FLAGS_INIT -static)
