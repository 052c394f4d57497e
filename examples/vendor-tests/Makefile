# `make` builds the profiler and the app. `make build/arm64/libinventory.so` is for --arch arm64.
ARCH := $(if $(filter aarch64,$(shell uname -m)),arm64,x64)
CFLAGS ?= -O2 -g -Wall -Wextra

all: build/$(ARCH)/libinventory.so build/app/Shop.dll

build/%/libinventory.so: agent/inventory.c
	mkdir -p $(@D)
	$(if $(filter $(ARCH),$*),$(CC),aarch64-linux-gnu-gcc) $(CFLAGS) -shared -fPIC $< -o $@

build/app/Shop.dll: app/Shop.csproj app/Shop.cs
	dotnet build app --disable-build-servers --artifacts-path build/dotnet -o build/app
