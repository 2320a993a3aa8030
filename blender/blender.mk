# make blender        writes the add-on's zip to dist/
# make test-blender   installs that zip in each of BLENDER_VERSIONS, and tests it there

BLENDER_VERSIONS ?= 4.2 5.0
# Where Blender's `bpy` packages are kept, about 1 GB each.
BLENDER_ENVS ?= target/bpy
# These versions of `bpy` need Python 3.11.
PYTHON ?= python3.11

PACKAGE_ADDON = $(PYTHON) blender/package.py $(OUT)/lib/libcmf.so dist

.PHONY: blender test-blender

blender: library
	$(PACKAGE_ADDON)

test-blender: library
	zip=$$($(PACKAGE_ADDON)) && for version in $(BLENDER_VERSIONS); do \
	    python=$$(PYTHON="$(PYTHON)" blender/environment $$version "$(BLENDER_ENVS)") && \
	    CMF_BLENDER_ZIP=$$zip "$$python" -m pytest -q -p no:cacheprovider blender/tests || exit 1; \
	done
