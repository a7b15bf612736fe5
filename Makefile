# A thin front to the CMake presets. Every target first installs environment.yml into .env.

export PATH := $(CURDIR)/.env/bin:$(PATH)

# `make demo IMAGE=rock.tif OPTIONS="--pore 0"` runs on an image of your own.
IMAGE := demo/simulated-section.tif
OPTIONS :=
LITHIFY := build/bin/lithify

.PHONY: build demo test bench lint format

build: build/build.ninja
	cmake --build --preset program

demo: build demo/simulated-section.tif
	$(LITHIFY) train "$(IMAGE)" -o demo/rock.lithify --steps 2500 --force $(OPTIONS)
	$(LITHIFY) generate demo/rock.lithify -o demo/volume.tif --preview demo/volume.png --force
	-$(LITHIFY) measure demo/volume.tif $(OPTIONS)
	-$(LITHIFY) pores "$(IMAGE)" -o demo/pores --force $(OPTIONS)
	@echo "Open demo/volume.png to see the volume, or demo/volume.tif in Fiji."
	@echo "Open demo/pores/report.html to see the pore types."

demo/simulated-section.tif: examples/simulate_grain_pack.py .env/installed
	mkdir -p demo
	python $< $@

test: build/build.ninja
	cmake --build --preset default
	ctest --preset default
	pytest

bench: build/build.ninja
	cmake --build --preset default
	python benchmarks/rockflow.py
	python benchmarks/measure.py
	python benchmarks/pores.py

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
