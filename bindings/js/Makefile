# Builds the package into dist/. Needs clang, lld, wasi-libc and the root's npm packages, compiled by its tsc.
ROOT := ../..
CLANG ?= clang
VERSION := $(shell sed -n 's/^project.sunder VERSION \([0-9.]*\).*/\1/p' $(ROOT)/CMakeLists.txt)
TARGET := --target=wasm32-wasi -msimd128 -mbulk-memory -mnontrapping-fptoint -msign-ext
FLAGS := -std=c17 -fno-fast-math -ffp-contract=off -fno-math-errno -I$(ROOT)/include -I$(ROOT)/src \
	-DSUNDER_VERSION_STRING='"$(VERSION)"' -MMD -MP

SOURCES := $(sort $(shell find $(ROOT)/src -name '*.c' -not -path '*/world/*'))
OBJECTS := $(SOURCES:$(ROOT)/src/%.c=build/core/%.o) build/glue.o build/layout.o
TYPESCRIPT := $(shell find src example -name '*.ts' -not -name 'generated*')

# The download is kept small by compiling for size all but the code in which fractures and frames spend their time.
OPTIMISE := -Oz
FAST := geometry/% fracture/% structure/solver/% snow/kernels.o rig/skin.o base/map.o base/sort.o base/box_tree.o
$(addprefix build/core/,$(FAST)): OPTIMISE := -Os

all: dist/sunder.wasm build/compiled

build/generated: $(wildcard $(ROOT)/include/sunder/*.h src/*.ts tools/*.ts) native/glue.h
	node $(ROOT)/build/bindings/js/tools/generate.js
	touch $@

build/exports.txt build/layout.c: build/generated ;

build/compiled: build/generated $(TYPESCRIPT) tsconfig.json
	$(ROOT)/node_modules/.bin/tsc
	touch $@

define compile
@mkdir -p $(@D)
$(CLANG) $(TARGET) $(FLAGS) $(OPTIMISE) -c $< -o $@
endef

build/core/%.o: $(ROOT)/src/%.c Makefile
	$(compile)
build/glue.o: native/glue.c Makefile
	$(compile)
build/layout.o: build/layout.c
	$(compile)
build/core/base/context.o: $(ROOT)/CMakeLists.txt

# With the stack first, an overflow traps and does not overwrite data.
dist/sunder.wasm: $(OBJECTS) build/exports.txt
	@mkdir -p $(@D)
	$(CLANG) $(TARGET) -mexec-model=reactor $(OBJECTS) -Wl,@build/exports.txt -o $@ \
		-Wl,--strip-all,--compress-relocations,--stack-first,-z,stack-size=1048576

-include $(OBJECTS:.o=.d)
