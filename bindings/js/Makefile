# Builds the package into dist/. Needs clang, lld, wasi-libc, binaryen and the root's npm packages, compiled by its tsc.
ROOT := ../..
CLANG ?= clang
VERSION := $(shell sed -n 's/^project.sunder VERSION \([0-9.]*\).*/\1/p' $(ROOT)/CMakeLists.txt)
TARGET := --target=wasm32-wasi -msimd128 -mbulk-memory -mnontrapping-fptoint -msign-ext
FLAGS := -std=c17 -fno-fast-math -ffp-contract=off -fno-math-errno -I$(ROOT)/include -I$(ROOT)/src \
	-DSUNDER_VERSION_STRING='"$(VERSION)"'

SOURCES := $(sort $(shell find $(ROOT)/src -name '*.c' -not -path '*/world/*'))
OBJECTS := $(SOURCES:$(ROOT)/src/%.c=build/core/%.o) build/glue.o build/layout.o
TYPESCRIPT := $(shell find src -name '*.ts' -not -name 'generated*')

# To keep the download small, all is compiled for size, and less tightly only where the time goes. The passes that
# are turned off make WebAssembly longer, and the engine that runs it does their work anyway.
SMALL := $(addprefix -mllvm ,-disable-lsr -enable-pre=false -enable-load-pre=false)
OPTIMISE := -Oz
HOT := geometry/dissect/measure.o geometry/dissect/pieces.o geometry/dissect/triangles.o geometry/voronoi.o \
	geometry/repair/shade.o fracture/meshes.o fracture/vertices.o
$(addprefix build/core/,$(HOT)): OPTIMISE := -Os

all: dist/sunder.wasm build/compiled build/clients/compiled LICENSE

LICENSE: $(ROOT)/LICENSE
	cp $< $@

build/generated: $(wildcard $(ROOT)/include/sunder/*.h src/*.ts tools/*.ts) native/glue.h
	node $(ROOT)/build/bindings/js/tools/generate.js
	touch $@

build/exports.txt build/layout.c: build/generated ;

build/compiled: build/generated $(TYPESCRIPT) tsconfig.json
	$(ROOT)/node_modules/.bin/tsc
	touch $@

# The example and the benchmark, which import the package by its name as users do.
build/clients/compiled: build/compiled $(wildcard example/*.ts $(ROOT)/bench/*.ts) tsconfig.clients.json
	$(ROOT)/node_modules/.bin/tsc -p tsconfig.clients.json
	touch $@

define compile
@mkdir -p $(@D)
$(CLANG) $(TARGET) $(FLAGS) $(SMALL) $(OPTIMISE) -MMD -MP -c $< -o $@
endef

build/core/%.o: $(ROOT)/src/%.c Makefile
	$(compile)
build/glue.o: native/glue.c Makefile
	$(compile)
build/layout.o: build/layout.c
	$(compile)
build/core/base/context.o: $(ROOT)/CMakeLists.txt

# With the stack first, an overflow traps and does not overwrite data.
build/linked.wasm: $(OBJECTS) build/exports.txt
	$(CLANG) $(TARGET) -mexec-model=reactor $(OBJECTS) -Wl,@build/exports.txt -o $@ \
		-Wl,--strip-debug,--stack-first,-z,stack-size=1048576

dist/sunder.wasm: build/linked.wasm
	@mkdir -p $(@D)
	wasm-opt -Oz --low-memory-unused --zero-filled-memory --strip-producers $< -o $@

# For the test that native C gives the same bytes.
NATIVE := tests/native.c $(filter $(addprefix $(ROOT)/src/,base/% geometry/% fracture/% structure/%),$(SOURCES))
build/native: $(NATIVE) build/linked.wasm
	$(CLANG) $(FLAGS) $(NATIVE) -lm -o $@

-include $(OBJECTS:.o=.d)
