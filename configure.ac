AC_PREREQ([2.69])
AC_INIT([rendertop], [0.1.0])
AC_CONFIG_SRCDIR([ipc/wire.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg-config is needed to make configure])])
PKG_PROG_PKG_CONFIG

PKG_CHECK_MODULES([MONITOR], [ncursesw libbsd json-c >= 0.14])
PKG_CHECK_MODULES([EPOXY], [epoxy])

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
