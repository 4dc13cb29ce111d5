probe_file = librendertop-probe.so

# rendertop finds the probe by the way from its own folder, so an installed tree can be moved.
bindir_to_pkglibdir := $(shell realpath -ms --relative-to='$(bindir)' '$(pkglibdir)')

AM_CPPFLAGS = -I$(srcdir) -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DPROBE_FILE='"$(probe_file)"' \
	-DBINDIR_TO_PKGLIBDIR='"$(bindir_to_pkglibdir)"' $(MONITOR_CFLAGS) $(EPOXY_CFLAGS) \
	$(LIBDW_CFLAGS) $(RANDR_CFLAGS) $(WAYLAND_CFLAGS) $(VULKAN_CFLAGS)
AM_CFLAGS = -std=c11 $(WARNINGS) -fPIC -fvisibility=hidden
ARFLAGS = cr

bin_PROGRAMS = rendertop
privatedir = $(pkglibdir)
private_PROGRAMS = librendertop-probe.so rendertop-demo
noinst_LIBRARIES = libipc.a libmonitor.a libstage.a
dist_man_MANS = man/rendertop.1 man/rendertop.5
dist_doc_DATA = README.md NEWS docs/architecture.md docs/measuring.md docs/testing.md
EXTRA_DIST = quickstart .ci/run .clang-format .clang-tidy

libipc_a_SOURCES = \
	ipc/address.c ipc/address.h ipc/clock.h ipc/hash.h ipc/outbox.c ipc/outbox.h ipc/wire.c ipc/wire.h

# The probe links libc alone. It is built as a program to do without libtool.
librendertop_probe_so_SOURCES = \
	probe/boundary.c probe/boundary.h probe/call.h probe/debug.c probe/debug.h \
	probe/exports.map probe/frames.c probe/frames.h probe/identity.c probe/identity.h \
	probe/link.c probe/link.h probe/lock.c probe/lock.h probe/modules.c probe/modules.h \
	probe/overhead.c probe/overhead.h probe/plan.c probe/plan.h probe/sampler.c \
	probe/sampler.h probe/search.c probe/search.h probe/sites.c probe/sites.h probe/spans.c \
	probe/spans.h probe/stalls.c probe/stalls.h probe/tally.c probe/tally.h probe/texts.c \
	probe/texts.h probe/gl/calls.c probe/gl/calls.def probe/gl/context.c probe/gl/context.h \
	probe/gl/dlsym.c probe/gl/driver.c probe/gl/driver.h probe/gl/egl.c probe/gl/ends.c \
	probe/gl/ends.h probe/gl/glx.c probe/gl/hook.c probe/gl/hook.h probe/gl/names.c \
	probe/gl/names.h probe/gl/objects.c probe/gl/objects.h probe/gl/programs.c \
	probe/gl/programs.h probe/gl/queries.c probe/gl/queries.h probe/gl/sharing.c \
	probe/gl/signature.h probe/gl/state.c probe/gl/thread.h probe/gl/timer.c \
	probe/gl/timer.h probe/gl/trial.c probe/gl/trial.h probe/gl/winsys.c probe/gl/winsys.h \
	probe/gl/work.c probe/gl/work.h
librendertop_probe_so_LDFLAGS = -shared -Wl,-z,nodelete -Wl,-Bsymbolic -Wl,--as-needed \
	-Wl,--version-script=$(srcdir)/probe/exports.map
librendertop_probe_so_LDADD = libipc.a -ldl -lpthread

libmonitor_a_SOURCES = \
	monitor/doctor.c monitor/doctor.h \
	monitor/escape.c monitor/escape.h monitor/notice.c monitor/notice.h monitor/options.c \
	monitor/options.h monitor/preload.c monitor/preload.h monitor/program.c \
	monitor/program.h monitor/silence.c monitor/silence.h monitor/watch.c monitor/watch.h \
	monitor/model/ranking.c monitor/model/ranking.h monitor/model/texts.c monitor/model/texts.h \
	monitor/sources/symbols.c monitor/sources/symbols.h monitor/outputs/samples.c \
	monitor/outputs/samples.h monitor/model/dropped.c \
	monitor/model/dropped.h monitor/model/frame.c monitor/model/frame.h \
	monitor/model/histogram.c monitor/model/histogram.h monitor/model/metrics.c \
	monitor/model/metrics.h monitor/model/model.c monitor/model/model.h \
	monitor/model/stream.c monitor/model/stream.h monitor/model/totals.c monitor/model/totals.h \
	monitor/outputs/json.c monitor/outputs/json.h monitor/outputs/meta.c \
	monitor/outputs/meta.h monitor/outputs/record.c monitor/outputs/record.h \
	monitor/outputs/row.c monitor/outputs/row.h monitor/outputs/text.c \
	monitor/outputs/text.h monitor/sources/client.c monitor/sources/client.h \
	monitor/sources/server.c monitor/sources/server.h

rendertop_SOURCES = monitor/main.c
monitor_libs = libmonitor.a libipc.a $(MONITOR_LIBS) $(LIBDW_LIBS) $(RANDR_LIBS) -lm
rendertop_LDADD = $(monitor_libs)

libstage_a_SOURCES = monitor/demo/median.h monitor/demo/stage.c monitor/demo/stage.h
rendertop_demo_SOURCES = monitor/demo/demo.c monitor/demo/known.c monitor/demo/known.h
rendertop_demo_LDADD = libstage.a $(EPOXY_LIBS)

# A new prefix changes a definition in it.
monitor/preload.$(OBJEXT): Makefile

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

if HAVE_TESTS
include tests/Makefile.inc
else
check-local:
	@echo 'The tests were not configured: see ./configure --enable-tests' >&2; exit 1
endif

include mk/files.am
include mk/pacing.am
include mk/view.am
include mk/vulkan.am
