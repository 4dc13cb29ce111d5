probe_file = librendertop-probe.so

# rendertop finds the probe by the way from its own folder, so an installed tree can be moved.
bindir_to_pkglibdir := $(shell realpath -ms --relative-to='$(bindir)' '$(pkglibdir)')

AM_CPPFLAGS = -I$(srcdir) -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DPROBE_FILE='"$(probe_file)"' \
	-DBINDIR_TO_PKGLIBDIR='"$(bindir_to_pkglibdir)"' $(MONITOR_CFLAGS) $(EPOXY_CFLAGS) \
	$(LIBDW_CFLAGS) $(RANDR_CFLAGS) $(WAYLAND_CFLAGS) $(VULKAN_CFLAGS)
AM_CFLAGS = -std=c11 $(WARNINGS) -fPIC -fvisibility=hidden
ARFLAGS = cr

privatedir = $(pkglibdir)
private_PROGRAMS =
MOSTLYCLEANFILES =
EXTRA_DIST = quickstart .ci/run .clang-format .clang-tidy docs/picture.sh
dist_man_MANS = man/rendertop.1 man/rendertop.5
dist_doc_DATA = README.md NEWS
pagesdir = $(docdir)/docs
dist_pages_DATA = \
	docs/architecture.md docs/draws.md docs/drops.md docs/measuring.md docs/overhead.md \
	docs/recordings.md docs/testing.md docs/view.md docs/view.png docs/vulkan.md

# Both shells look here under the usual prefixes. A package can set others when it installs.
bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
dist_bashcompletion_DATA = completions/rendertop
dist_zshcompletion_DATA = completions/_rendertop

noinst_LIBRARIES = libipc.a
libipc_a_SOURCES = \
	ipc/address.c ipc/address.h ipc/clock.h ipc/hash.h ipc/outbox.c ipc/outbox.h \
	ipc/wire.c ipc/wire.h

include probe/Makefile.inc
include monitor/Makefile.inc

if HAVE_TESTS
include tests/Makefile.inc
else
check-local:
	@echo 'The tests were not configured: see ./configure --enable-tests' >&2; exit 1
endif
