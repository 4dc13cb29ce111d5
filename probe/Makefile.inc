# Included by the top Makefile.am.

# The probe links libc alone. It is built as a program to do without libtool.
private_PROGRAMS += librendertop-probe.so
librendertop_probe_so_SOURCES = \
	probe/boundary.c probe/boundary.h probe/call.h probe/debug.c probe/debug.h \
	probe/exports.map probe/frames.c probe/frames.h probe/identity.c probe/identity.h \
	probe/link.c probe/link.h probe/lock.c probe/lock.h probe/modules.c probe/modules.h \
	probe/overhead.c probe/overhead.h probe/plan.c probe/plan.h \
	probe/sampler.c probe/sampler.h probe/search.c probe/search.h probe/sites.c probe/sites.h \
	probe/spans.c probe/spans.h probe/stalls.c probe/stalls.h probe/tally.c probe/tally.h \
	probe/texts.c probe/texts.h
librendertop_probe_so_SOURCES += \
	probe/display/display.c probe/display/display.h \
	probe/display/wayland.c probe/display/wayland.h probe/display/x11.c probe/display/x11.h
librendertop_probe_so_SOURCES += \
	probe/gl/calls.c probe/gl/calls.def probe/gl/context.c probe/gl/context.h probe/gl/dlsym.c \
	probe/gl/driver.c probe/gl/driver.h probe/gl/egl.c probe/gl/ends.c probe/gl/ends.h \
	probe/gl/glx.c probe/gl/hook.c probe/gl/hook.h probe/gl/names.c probe/gl/names.h \
	probe/gl/objects.c probe/gl/objects.h probe/gl/programs.c probe/gl/programs.h \
	probe/gl/queries.c probe/gl/queries.h probe/gl/sharing.c probe/gl/signature.h \
	probe/gl/state.c probe/gl/thread.h probe/gl/timer.c probe/gl/timer.h \
	probe/gl/trial.c probe/gl/trial.h probe/gl/window.c probe/gl/winsys.c probe/gl/winsys.h \
	probe/gl/work.c probe/gl/work.h
librendertop_probe_so_LDFLAGS = -shared -Wl,-z,nodelete -Wl,-Bsymbolic -Wl,--as-needed \
	-Wl,--version-script=$(srcdir)/probe/exports.map
librendertop_probe_so_LDADD = libipc.a -ldl -lpthread

EXTRA_DIST += probe/vulkan/layer.json.in

if HAVE_VULKAN
librendertop_probe_so_SOURCES += \
	probe/vulkan/batches.c probe/vulkan/batches.h \
	probe/vulkan/buffers.c probe/vulkan/buffers.h probe/vulkan/busy.c probe/vulkan/busy.h \
	probe/vulkan/command-list.h probe/vulkan/commands.c probe/vulkan/commands.def \
	probe/vulkan/device.c probe/vulkan/device.h probe/vulkan/endings.c probe/vulkan/endings.h \
	probe/vulkan/functions.def probe/vulkan/functions.h \
	probe/vulkan/journal.c probe/vulkan/journal.h probe/vulkan/kits.c probe/vulkan/kits.h \
	probe/vulkan/layer.c probe/vulkan/marks.c probe/vulkan/marks.h \
	probe/vulkan/objects.c probe/vulkan/objects.h probe/vulkan/opaque.c probe/vulkan/opaque.h \
	probe/vulkan/passes.c probe/vulkan/passes.h probe/vulkan/present.c probe/vulkan/queue.h \
	probe/vulkan/recording.c probe/vulkan/recording.h \
	probe/vulkan/replay.c probe/vulkan/replay.h probe/vulkan/resources.c \
	probe/vulkan/rounds.c probe/vulkan/rounds.h probe/vulkan/showing.c probe/vulkan/showing.h \
	probe/vulkan/spirv.c probe/vulkan/spirv.h probe/vulkan/stalling.c probe/vulkan/stalling.h \
	probe/vulkan/steps.c probe/vulkan/steps.h probe/vulkan/submit.c \
	probe/vulkan/surfaces.c probe/vulkan/surfaces.h \
	probe/vulkan/timestamps.c probe/vulkan/timestamps.h

# The loader finds the manifest only where rendertop has added its own folder to XDG_DATA_DIRS.
manifestdir = $(privatedir)/vulkan/implicit_layer.d
manifest_DATA = vulkan/implicit_layer.d/rendertop.json
MOSTLYCLEANFILES += $(manifest_DATA)
if HAVE_PROBE_32
manifest_probe = abi/$$PLATFORM/$(probe_file)
else
manifest_probe = $(probe_file)
endif
vulkan/implicit_layer.d/rendertop.json: probe/vulkan/layer.json.in Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed 's|@PROBE@|$(manifest_probe)|' $< >$@
endif

# The probe for another architecture, from objects in a folder of their own.
probe_objects = \
	$(patsubst %.c,$(1)/%.o,$(filter %.c,$(librendertop_probe_so_SOURCES) $(libipc_a_SOURCES)))
compile_with = $(AM_V_CC)$(MKDIR_P) $(@D) && $(1) -I. $(AM_CPPFLAGS) $(AM_CFLAGS) -MMD -MP -c $< -o $@
link_probe_with = $(AM_V_CCLD)$(MKDIR_P) $(@D) && \
	$(1) $^ $(librendertop_probe_so_LDFLAGS) -ldl -lpthread -o $@
-include $(wildcard objects/*/*/*.d objects/*/*/*/*.d)

if HAVE_PROBE_32
# See find_probe() in monitor/preload.c. $(call link_platforms,FOLDER) makes the other names.
link_platforms = for name in x86_64 haswell xeon_phi; do $(MKDIR_P) $(1)/$$name && \
	ln -sf ../../$(probe_file) $(1)/$$name/ || exit; done && ln -sfn i686 $(1)/i586

objects/i686/%.o: %.c
	$(call compile_with,$(CC32) $(CFLAGS32) -Wno-psabi)

abi/i686/$(probe_file): $(call probe_objects,objects/i686)
	$(call link_probe_with,$(CC32) $(CFLAGS32))
	$(AM_V_at)$(call link_platforms,abi)

all-local: abi/i686/$(probe_file)

install-data-local: abi/i686/$(probe_file)
	$(MKDIR_P) '$(DESTDIR)$(privatedir)/abi/i686'
	$(INSTALL_PROGRAM) $< '$(DESTDIR)$(privatedir)/abi/i686/'
	$(call link_platforms,'$(DESTDIR)$(privatedir)/abi')
endif

uninstall-local:
	rm -rf '$(DESTDIR)$(privatedir)/abi'

clean-local:
	rm -rf abi objects tests/cross
