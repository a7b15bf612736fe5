# A thin front to the CMake presets. Every target first installs environment.yml into .env.

export PATH := $(CURDIR)/.env/bin:$(PATH)

.PHONY: build test lint format

build: build/build.ninja
	cmake --build --preset program

test: build/build.ninja
	cmake --build --preset default
	ctest --preset default
	pytest

lint: build/build.ninja
	scripts/lint.sh

format: .env/installed
	scripts/lint.sh --fix

build/build.ninja: .env/installed CMakePresets.json
	cmake --preset default
	touch $@

.env/installed: environment.yml
	scripts/install-environment.sh environment.yml .env
	touch $@
