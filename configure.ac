AC_PREREQ([2.69])
AC_INIT([rendertop], [0.1.0])
AC_CONFIG_SRCDIR([ipc/wire.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_CANONICAL_HOST
AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg-config is needed to make configure])])
PKG_PROG_PKG_CONFIG

PKG_CHECK_MODULES([MONITOR], [ncursesw libbsd json-c >= 0.14])
PKG_CHECK_MODULES([EPOXY], [epoxy])
AC_CHECK_HEADER([xxhash.h], [], [AC_MSG_ERROR([the header of xxHash is needed])])
AC_CHECK_LIB([csv], [csv_parse], [MONITOR_LIBS="$MONITOR_LIBS -lcsv"],
  [AC_MSG_ERROR([libcsv is needed])])

# OPTIONAL(name, VARIABLE, what it needs, what it is for, a test that sets have_name=yes).
# Without a test, it needs modules of pkg-config.
left_out=
AC_DEFUN([OPTIONAL], [
  AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [leave out $4])], [], [with_$1=auto])
  have_$1=no
  AS_IF([test "$with_$1" != no],
    [m4_default([$5], [PKG_CHECK_MODULES([$2], [$3], [have_$1=yes], [:])])])
  AS_IF([test "$have_$1" = yes], [AC_DEFINE([HAVE_$2], [1], [For $4.])],
    [test "$with_$1" = yes], [AC_MSG_ERROR([--with-$1 needs $3])],
    [left_out="$left_out
  $4 (needs $3)"])
  AM_CONDITIONAL([HAVE_$2], [test "$have_$1" = yes])])
OPTIONAL([libiberty], [LIBIBERTY], [libiberty], [readable names of C++ functions],
  [AC_CHECK_HEADER([libiberty/demangle.h], [AC_CHECK_LIB([iberty], [cplus_demangle_v3],
    [have_libiberty=yes MONITOR_LIBS="$MONITOR_LIBS -liberty"])])])
OPTIONAL([libdw], [LIBDW], [libdw], [function names and lines of call sites])
OPTIONAL([randr], [RANDR], [xcb xcb-randr xau], [the refresh rate on X11])
OPTIONAL([wayland], [WAYLAND], [wayland-client], [the refresh rate and shown times on Wayland])
OPTIONAL([vulkan], [VULKAN], [vulkan >= 1.3.204], [the Vulkan layer])

AC_ARG_VAR([CC32], [C compiler for the 32-bit probe on x86-64, or "no"])
AC_ARG_VAR([CFLAGS32], [flags for that compiler])
: "${CFLAGS32=-g -O2}"
AC_MSG_CHECKING([for a compiler for the 32-bit probe])
AS_IF([test -z "$CC32"], [
  CC32=no
  AS_CASE([$host_cpu], [x86_64], [
    echo '#include <errno.h>
int main(void) { return errno; }' >conftest.c
    for compiler in "$CC -m32" i686-linux-gnu-gcc; do
      AS_IF([$compiler conftest.c -o conftest >&AS_MESSAGE_LOG_FD 2>&1], [CC32=$compiler; break])
    done
    rm -f conftest conftest.c])])
AC_MSG_RESULT([$CC32])
AM_CONDITIONAL([HAVE_PROBE_32], [test "$CC32" != no])
AM_COND_IF([HAVE_PROBE_32], [AC_DEFINE([HAVE_PROBE_32], [1], [The 32-bit probe is built.])])

AC_CHECK_PROG([CC_AARCH64], [aarch64-linux-gnu-gcc], [aarch64-linux-gnu-gcc])
AC_CHECK_PROG([QEMU_AARCH64], [qemu-aarch64], [qemu-aarch64])
AM_CONDITIONAL([HAVE_AARCH64], [test -n "$CC_AARCH64" && test -n "$QEMU_AARCH64"])
AM_COND_IF([HAVE_AARCH64], [AC_DEFINE([HAVE_AARCH64], [1], [Tests can run AArch64 programs.])])

AC_ARG_ENABLE([tests],
  [AS_HELP_STRING([--enable-tests], [fail if what make check needs is missing])],
  [], [enable_tests=auto])
have_tests=no
AS_IF([test "$enable_tests" != no],
  [PKG_CHECK_MODULES([CHECK], [check >= 0.13], [have_tests=yes], [have_tests=no])
   PKG_CHECK_MODULES([GLX], [gl glx opengl x11], [], [have_tests=no])
   PKG_CHECK_MODULES([GLES], [egl glesv2], [], [have_tests=no])])
AS_IF([test "$enable_tests,$have_tests" = yes,no],
  [AC_MSG_ERROR([the tests need Check and the GL, GLES, EGL and X11 development files])])
AM_CONDITIONAL([HAVE_TESTS], [test "$have_tests" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
WARNINGS="-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes"
WARNINGS="$WARNINGS -Wcast-qual -Wwrite-strings -Wformat=2 -Wundef -Wvla"
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
AS_IF([test -n "$left_out"], [AC_MSG_NOTICE([left out:$left_out])])
