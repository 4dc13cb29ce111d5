# Included by the top Makefile.am. docs/testing.md says what is where.

TESTS = \
	tests/unit/dropped.test tests/unit/figures.test tests/unit/record.test tests/unit/streams.test \
	tests/unit/wire.test \
	tests/system/command.test tests/system/mesa.test tests/system/timing.test tests/system/view.test

TEST_LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
AM_TESTS_ENVIRONMENT = \
	export PATH='$(abs_builddir):$(abs_builddir)/tests/bin':"$$PATH"; \
	export BUILD_DIR='$(abs_builddir)' SOURCE_DIR='$(abs_srcdir)'; \
	unset MAKEFLAGS;

check_LIBRARIES = tests/libsupport.a
tests_libsupport_a_SOURCES = \
	tests/support/feed.c tests/support/feed.h tests/support/results.c tests/support/results.h \
	tests/support/shell.c tests/support/shell.h tests/support/test.c tests/support/test.h
LDADD = tests/libsupport.a libmonitor.a libipc.a $(MONITOR_LIBS) $(CHECK_LIBS) -lm

check_PROGRAMS = $(TESTS) \
	tests/bin/libfake.so tests/bin/player tests/bin/scene tests/bin/spinner \
	tests/bin/presenter-epoxy tests/bin/presenter-libgl tests/bin/presenter-libgles \
	tests/bin/presenter-libopengl tests/bin/presenter-lookup

tests_bin_libfake_so_SOURCES = tests/fake/driver.c tests/fake/fake.h
tests_bin_libfake_so_LDFLAGS = -shared -Wl,-soname,libfake.so -Wl,-Bsymbolic-functions
tests_bin_libfake_so_LDADD =
tests_bin_player_SOURCES = tests/fake/player.c
tests_bin_player_LDFLAGS = -Wl,-rpath,'$$ORIGIN'
tests_bin_player_LDADD = tests/bin/libfake.so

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

.PHONY: programs accuracy bench
programs: all $(check_PROGRAMS)
accuracy: programs
	$(AM_TESTS_ENVIRONMENT) $(abs_srcdir)/tests/bench/accuracy.sh
bench: programs
	$(AM_TESTS_ENVIRONMENT) $(abs_srcdir)/tests/bench/overhead.sh
