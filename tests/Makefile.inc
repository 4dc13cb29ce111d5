# Included by the top Makefile.am. docs/testing.md says what is where.

TESTS = \
	tests/unit/causes.test tests/unit/cells.test tests/unit/changes.test \
	tests/unit/dropped.test tests/unit/figures.test tests/unit/ranking.test \
	tests/unit/record.test tests/unit/streams.test tests/unit/timeline.test \
	tests/unit/usage.test tests/unit/wire.test tests/system/calls.test \
	tests/system/command.test tests/system/completion.test tests/system/displays.test \
	tests/system/draws.test tests/system/drops.test tests/system/ends.test \
	tests/system/keys.test tests/system/loader.test tests/system/mesa.test \
	tests/system/processes.test tests/system/readers.test tests/system/replay.test \
	tests/system/reports.test tests/system/state.test tests/system/timing.test \
	tests/system/view.test

TEST_LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
AM_TESTS_ENVIRONMENT = \
	export PATH='$(abs_builddir):$(abs_builddir)/tests/bin':"$$PATH"; \
	export BUILD_DIR='$(abs_builddir)' SOURCE_DIR='$(abs_srcdir)'; \
	unset MAKEFLAGS;

loader_sources = \
	tests/loader/loader.c tests/loader/overlay.c tests/loader/plugin.c tests/loader/wrap.c
EXTRA_DIST += \
	$(loader_sources) tests/system/exports.txt tests/bench/accuracy.sh tests/bench/causes.sh \
	tests/bench/common.sh tests/bench/draws.sh tests/bench/files.sh tests/bench/overhead.sh \
	tests/bench/sampling.sh tests/bench/throughput.sh tests/bench/vulkan.sh \
	tests/extended/piglit.sh tests/extended/sanitize.sh tests/fake/vulkan/fake-vulkan.json \
	tests/fake/vulkan/on-fake-vulkan.sh tests/fixtures/format1.csv \
	tests/fixtures/format1.meta.json tests/fixtures/mangohud.csv tests/fixtures/presentmon.csv \
	tests/fuzz/run.sh

check_LIBRARIES = tests/libsupport.a
tests_libsupport_a_SOURCES = \
	tests/support/feed.c tests/support/feed.h tests/support/play.c tests/support/play.h \
	tests/support/puppet.c tests/support/puppet.h \
	tests/support/results.c tests/support/results.h \
	tests/support/screen.c tests/support/screen.h tests/support/shell.c tests/support/shell.h \
	tests/support/test.c tests/support/test.h
LDADD = tests/libsupport.a $(monitor_libs) $(CHECK_LIBS)

check_PROGRAMS = $(TESTS) \
	tests/bin/libfake.so tests/bin/player tests/bin/crowd tests/bin/scene tests/bin/spinner \
	tests/bin/contexts tests/bin/renderer tests/bin/state tests/bin/toolkit \
	tests/bin/flood tests/bin/hitches tests/bin/synthesize \
	tests/bin/presenter-epoxy tests/bin/presenter-libgl tests/bin/presenter-libgles \
	tests/bin/presenter-libopengl tests/bin/presenter-lookup

tests_bin_libfake_so_SOURCES = tests/fake/driver.c tests/fake/fake.h tests/fake/objects.c
tests_bin_libfake_so_LDFLAGS = -shared -Wl,-soname,libfake.so -Wl,-Bsymbolic-functions
tests_bin_libfake_so_LDADD =
tests_bin_player_SOURCES = tests/fake/monitor.h tests/fake/player.c
tests_bin_player_LDFLAGS = -Wl,-rpath,'$$ORIGIN'
tests_bin_player_LDADD = tests/bin/libfake.so -lpthread

tests_bin_crowd_SOURCES = tests/workloads/crowd.c
tests_bin_crowd_LDADD = libstage.a $(EPOXY_LIBS) -lX11 -lm
tests_bin_scene_SOURCES = tests/workloads/scene.c tests/workloads/window.h
tests_bin_scene_LDADD = libstage.a $(EPOXY_LIBS) -lX11

tests_bin_presenter_epoxy_SOURCES = tests/workloads/presenter.c
tests_bin_presenter_epoxy_CPPFLAGS = $(AM_CPPFLAGS) -DTHROUGH_EPOXY
tests_bin_presenter_epoxy_LDADD = $(EPOXY_LIBS) -lX11
tests_bin_presenter_lookup_SOURCES = tests/workloads/presenter.c
tests_bin_presenter_lookup_CPPFLAGS = $(AM_CPPFLAGS) -DTHROUGH_LOOKUP
tests_bin_presenter_lookup_LDADD = -ldl -lX11
tests_bin_presenter_libgl_SOURCES = tests/workloads/presenter.c
tests_bin_presenter_libgl_LDADD = -lGL -lEGL -lX11
tests_bin_presenter_libgles_SOURCES = tests/workloads/presenter.c
tests_bin_presenter_libgles_LDADD = -lGLESv2 -lGLX -lEGL -lX11
tests_bin_presenter_libopengl_SOURCES = tests/workloads/presenter.c
tests_bin_presenter_libopengl_LDADD = -lOpenGL -lGLX -lEGL -lX11
tests_bin_spinner_SOURCES = tests/workloads/spinner.c
tests_bin_spinner_LDADD = -lGL -lX11

tests_bin_contexts_SOURCES = tests/workloads/contexts.c
tests_bin_contexts_LDADD = libstage.a $(EPOXY_LIBS) -lX11 -lpthread
tests_bin_renderer_SOURCES = tests/workloads/renderer.c
tests_bin_renderer_LDADD = libstage.a $(EPOXY_LIBS)
tests_bin_state_SOURCES = tests/workloads/state.c
tests_bin_state_LDADD = libstage.a $(EPOXY_LIBS)
tests_bin_toolkit_SOURCES = tests/workloads/toolkit.c
tests_bin_toolkit_LDADD = -ldl

tests_bin_flood_SOURCES = tests/workloads/flood.c
tests_bin_flood_LDADD = libstage.a $(EPOXY_LIBS)
tests_bin_hitches_SOURCES = tests/workloads/hitches.c
tests_bin_hitches_LDADD = libstage.a $(EPOXY_LIBS) -lX11 -lpthread
tests_bin_synthesize_SOURCES = tests/workloads/synthesize.c
tests_bin_synthesize_LDADD = $(monitor_libs)

if HAVE_RANDR
check_PROGRAMS += tests/bin/windowed
tests_bin_windowed_SOURCES = tests/workloads/windowed.c
tests_bin_windowed_LDADD = $(EPOXY_LIBS) $(RANDR_LIBS) -lX11
endif

# The loader's programs, for each architecture. The probes here are built without optimization,
# which is where a compiler would not make dlsym's jump for us.
cross_native = $(CC)
cross_i686 = $(CC32)
cross_aarch64 = $(CC_AARCH64)
check_DATA = tests/cross/native/loader tests/cross/native/$(probe_file)
if HAVE_PROBE_32
check_DATA += tests/cross/i686/loader
endif
if HAVE_AARCH64
check_DATA += tests/cross/aarch64/loader tests/cross/aarch64/$(probe_file)
endif

cross_compile = $(cross_$*) $(AM_CPPFLAGS) $(AM_CFLAGS) -L$(@D) -Wl,--enable-new-dtags,-rpath,'$$ORIGIN'
tests/cross/%/loader: $(loader_sources) tests/fake/driver.c tests/fake/fake.h
	$(AM_V_GEN)$(MKDIR_P) $(@D)
	$(AM_V_at)$(cross_compile) -shared -Wl,-Bsymbolic $(srcdir)/tests/fake/driver.c -o $(@D)/libfake.so
	$(AM_V_at)for name in wrap overlay; do \
		$(cross_compile) -shared $(srcdir)/tests/loader/$$name.c -ldl -o $(@D)/lib$$name.so || exit; done
	$(AM_V_at)$(cross_compile) -shared $(srcdir)/tests/loader/plugin.c -lfake -ldl -o $(@D)/libplugin.so
	$(AM_V_at)$(cross_compile) $(srcdir)/tests/loader/loader.c -lwrap -ldl -o $@

objects/native/%.o: %.c
	$(call compile_with,$(cross_native) -O0)
objects/aarch64/%.o: %.c
	$(call compile_with,$(cross_aarch64) -O0)
tests/cross/native/$(probe_file): $(call probe_objects,objects/native)
	$(call link_probe_with,$(cross_native))
tests/cross/aarch64/$(probe_file): $(call probe_objects,objects/aarch64)
	$(call link_probe_with,$(cross_aarch64))

if HAVE_VULKAN
TESTS += tests/unit/busy.test tests/system/lavapipe.test tests/system/queues.test
tests_unit_busy_test_SOURCES = tests/unit/busy.c probe/vulkan/busy.c
check_PROGRAMS += tests/bin/libfake-vulkan.so tests/bin/vk-cases tests/bin/vk-scene
tests_bin_libfake_vulkan_so_SOURCES = \
	tests/fake/vulkan/driver.c tests/fake/vulkan/gpu.c tests/fake/vulkan/gpu.h
tests_bin_libfake_vulkan_so_LDFLAGS = -shared -Wl,-z,nodelete -Wl,-rpath,'$$ORIGIN'
tests_bin_libfake_vulkan_so_LDADD = tests/bin/libfake.so
screen_sources = tests/workloads/vulkan/screen.c tests/workloads/vulkan/screen.h
screen_libs = libvkstage.a $(VULKAN_LIBS) -lX11 -lpthread
tests_bin_vk_cases_SOURCES = tests/workloads/vulkan/cases.c $(screen_sources)
tests_bin_vk_cases_LDADD = $(screen_libs)
tests_bin_vk_scene_SOURCES = tests/workloads/vulkan/scene.c $(screen_sources)
tests_bin_vk_scene_LDADD = $(screen_libs)

check_DATA += tests/bin/on-fake-vulkan
MOSTLYCLEANFILES += tests/bin/on-fake-vulkan tests/bin/fake-vulkan.json tests/bin/vk-known-32
tests/bin/on-fake-vulkan: tests/fake/vulkan/on-fake-vulkan.sh tests/fake/vulkan/fake-vulkan.json
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(INSTALL_SCRIPT) $< $@ && $(INSTALL_DATA) $(word 2,$^) $(@D)

if HAVE_PROBE_32
loader_32 = $(wildcard /usr/lib/i386-linux-gnu/libvulkan.so.1)
check_DATA += $(loader_32:%=tests/bin/vk-known-32)
tests/bin/vk-known-32: $(rendertop_vulkan_scene_SOURCES) $(libvkstage_a_SOURCES)
	$(AM_V_CCLD)$(CC32) $(AM_CPPFLAGS) $(AM_CFLAGS) $(filter %.c,$^) $(loader_32) -o $@ \
		-Wl,--allow-shlib-undefined
endif
endif

EXTRA_PROGRAMS = \
	tests/extended/programs.test tests/bin/presenter-32 tests/bin/fuzz-readers tests/bin/view-bench
CLEANFILES = $(EXTRA_PROGRAMS)
tests/bin/presenter-32$(EXEEXT): tests/workloads/presenter.c
	$(AM_V_CCLD)$(CC32) $(AM_CPPFLAGS) $(AM_CFLAGS) -DTHROUGH_LOOKUP $< -ldl \
		-L/usr/lib/i386-linux-gnu -Wl,-rpath-link,/usr/lib/i386-linux-gnu:/lib/i386-linux-gnu -l:libX11.so.6 -o $@
tests_bin_presenter_32_SOURCES =
tests_bin_fuzz_readers_SOURCES = tests/fuzz/readers.c
tests_bin_fuzz_readers_LDFLAGS = -fsanitize=fuzzer
tests_bin_fuzz_readers_LDADD = $(monitor_libs)
tests_bin_view_bench_SOURCES = tests/bench/view.c
tests_bin_view_bench_LDADD = tests/libsupport.a libipc.a -lutil -lm

# $(call run_benchmarks,NAME...): one after the other, also after one has missed a goal.
run_benchmarks = $(AM_TESTS_ENVIRONMENT) status=0; \
	for name in $(1); do $(abs_srcdir)/tests/bench/$$name.sh || status=1; done; exit $$status

.PHONY: programs accuracy bench bench-view check-programs check-piglit
programs: all
	$(MAKE) $(AM_MAKEFLAGS) $(check_PROGRAMS) $(check_DATA)
accuracy: programs
	$(call run_benchmarks,accuracy draws causes)
bench: programs
	$(call run_benchmarks,overhead throughput sampling)
bench-%: programs
	$(call run_benchmarks,$*)
bench-view: all tests/bin/view-bench
	$(AM_TESTS_ENVIRONMENT) status=0; \
		for part in live keys seek; do view-bench $$part || status=1; done; exit $$status
check-programs: programs
	$(MAKE) $(AM_MAKEFLAGS) tests/extended/programs.test tests/bin/presenter-32
	$(AM_TESTS_ENVIRONMENT) tests/extended/programs.test
check-piglit: programs
	$(AM_TESTS_ENVIRONMENT) $(abs_srcdir)/tests/extended/piglit.sh
