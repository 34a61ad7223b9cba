# Builds the package into dist/. Needs clang, lld, wasi-libc, binaryen and the root's npm packages, compiled by its tsc.
MAKEFLAGS += --no-builtin-rules
ROOT := ../..
CLANG ?= clang
VERSION := $(shell sed -n 's/^project.sunder VERSION \([0-9.]*\).*/\1/p' $(ROOT)/CMakeLists.txt)
TARGET := --target=wasm32-wasi -msimd128 -mbulk-memory -mnontrapping-fptoint -msign-ext
FLAGS := -std=c17 -fno-fast-math -ffp-contract=off -fno-math-errno -Wno-macro-redefined -I$(ROOT)/include -I$(ROOT)/src \
	-DSUNDER_NO_WORLD -DSUNDER_VERSION_STRING='"$(VERSION)"'

MODULES := $(filter-out math,$(notdir $(patsubst %/,%,$(wildcard $(ROOT)/src/*/))))
sources = $(sort $(shell find $(addprefix $(ROOT)/src/,$(1)) -name '*.c'))
TYPESCRIPT := $(shell find src -name '*.ts' -not -name 'generated*')

# To keep the download small, the modules are optimised together and for size. Only the files in which a fracture, the
# stress solver or a character's bake spends its time are inlined. What is turned off makes WebAssembly longer.
PASSES_OFF := -disable-lsr -enable-pre=false -enable-load-pre=false
SMALL := -Oz $(addprefix -mllvm ,$(PASSES_OFF)) -fno-vectorize -Xclang -disable-lifetime-markers
HOT := $(addprefix geometry/,voronoi ray_grid weld hull predicates polygon triangulate) \
	$(addprefix geometry/dissect/,measure pieces triangles edges caps) \
	$(addprefix geometry/repair/,shade repair_mesh gather) \
	$(addprefix fracture/,meshes vertices colliders bonds) character/bake/marks/placement \
	$(addprefix structure/solver/,conjugate_gradients preconditioner levels network skyline)
OBJECTS := $(MODULES:%=build/modules/%.o) $(HOT:%=build/hot/%.o) build/glue.o build/layout.o

all: dist/sunder.wasm dist/sunder-characters.wasm build/compiled build/clients/compiled LICENSE

LICENSE: $(ROOT)/LICENSE
	cp $< $@

build/generated: $(wildcard $(ROOT)/include/sunder/*.h src/*.ts tools/*.ts $(ROOT)/bindings/godot/addon/shaders/wound_surface.*) native/glue.h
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
$(CLANG) $(TARGET) $(FLAGS) $(SMALL) -MMD -MP -c $(1) -o $@
endef

build/modules/%.o: Makefile $(ROOT)/CMakeLists.txt
	$(call compile,-flto -fno-inline-functions -x c /dev/null \
		$(addprefix -include ,$(filter-out $(HOT:%=$(ROOT)/src/%.c),$(call sources,$*))))
build/hot/%.o: $(ROOT)/src/%.c Makefile
	$(call compile,-flto $<)
build/glue.o: native/glue.c Makefile
	$(call compile,$<)
build/layout.o: build/layout.c
	$(call compile,$<)

# A new file changes the time of its folder.
$(foreach name,$(MODULES),$(eval build/modules/$(name).o: $(shell find $(ROOT)/src/$(name) -type d)))

# With the stack first, an overflow traps and does not overwrite data. The data lie below 1 MB, where an
# address takes three bytes.
build/linked.wasm: $(OBJECTS) build/exports.txt
	$(CLANG) $(TARGET) -mexec-model=reactor $(OBJECTS) -Wl,@build/exports.txt -o $@ \
		$(addprefix -Xlinker -mllvm -Xlinker ,$(PASSES_OFF)) -Wl,--strip-debug,--stack-first,-z,stack-size=983040

build/sunder.wasm: build/linked.wasm tools/split.ts
	node $(ROOT)/build/bindings/js/tools/split.js $< $@ build/sunder-characters.wasm

build/sunder-characters.wasm: build/sunder.wasm ;

dist/%.wasm: build/%.wasm
	@mkdir -p $(@D)
	wasm-opt -Oz --converge --one-caller-inline-max-function-size=0 --low-memory-unused --zero-filled-memory \
		--enable-mutable-globals --strip-producers --strip-target-features $< -o $@

# For the test that native C gives the same bytes.
build/native: tests/native.c build/linked.wasm
	$(CLANG) $(FLAGS) $(addprefix -include ,$(call sources,base geometry texture fracture structure)) $< -lm -o $@

-include $(OBJECTS:.o=.d)
