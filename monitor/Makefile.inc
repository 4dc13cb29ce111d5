# Included by the top Makefile.am.

bin_PROGRAMS = rendertop
rendertop_SOURCES = monitor/main.c
monitor_libs = libmonitor.a libipc.a $(MONITOR_LIBS) $(LIBDW_LIBS) $(RANDR_LIBS) -lm
rendertop_LDADD = $(monitor_libs)

# A new prefix changes a definition in it.
monitor/preload.$(OBJEXT): Makefile

noinst_LIBRARIES += libmonitor.a
libmonitor_a_SOURCES = \
	monitor/doctor.c monitor/doctor.h monitor/escape.c monitor/escape.h \
	monitor/events.c monitor/events.h monitor/memory.c monitor/memory.h \
	monitor/notice.c monitor/notice.h monitor/options.c monitor/options.h \
	monitor/preload.c monitor/preload.h monitor/program.c monitor/program.h \
	monitor/recording.c monitor/recording.h monitor/replay.c monitor/replay.h \
	monitor/require.c monitor/require.h monitor/silence.c monitor/silence.h \
	monitor/watch.c monitor/watch.h
libmonitor_a_SOURCES += \
	monitor/model/budget.c monitor/model/budget.h monitor/model/cause.c monitor/model/cause.h \
	monitor/model/change.c monitor/model/change.h \
	monitor/model/dropped.c monitor/model/dropped.h \
	monitor/model/frame.c monitor/model/frame.h \
	monitor/model/histogram.c monitor/model/histogram.h \
	monitor/model/limiter.c monitor/model/limiter.h \
	monitor/model/match.c monitor/model/match.h \
	monitor/model/metrics.c monitor/model/metrics.h \
	monitor/model/model.c monitor/model/model.h \
	monitor/model/ranking.c monitor/model/ranking.h \
	monitor/model/series.c monitor/model/series.h \
	monitor/model/stream.c monitor/model/stream.h \
	monitor/model/summary.c monitor/model/summary.h \
	monitor/model/texts.c monitor/model/texts.h \
	monitor/model/timeline.c monitor/model/timeline.h \
	monitor/model/totals.c monitor/model/totals.h
libmonitor_a_SOURCES += \
	monitor/sources/capture.c monitor/sources/capture.h \
	monitor/sources/client.c monitor/sources/client.h \
	monitor/sources/drm.c monitor/sources/drm.h \
	monitor/sources/layout.c monitor/sources/layout.h \
	monitor/sources/number.c monitor/sources/number.h \
	monitor/sources/playback.c monitor/sources/playback.h \
	monitor/sources/progress.c monitor/sources/progress.h monitor/sources/randr.h \
	monitor/sources/seeker.c monitor/sources/seeker.h \
	monitor/sources/server.c monitor/sources/server.h \
	monitor/sources/sidecar.c monitor/sources/sidecar.h \
	monitor/sources/symbols.c monitor/sources/symbols.h \
	monitor/sources/table.c monitor/sources/table.h \
	monitor/sources/usage.c monitor/sources/usage.h
libmonitor_a_SOURCES += \
	monitor/outputs/batch.c monitor/outputs/batch.h \
	monitor/outputs/charts.c monitor/outputs/charts.h \
	monitor/outputs/json.c monitor/outputs/json.h \
	monitor/outputs/member.c monitor/outputs/member.h \
	monitor/outputs/meta.c monitor/outputs/meta.h \
	monitor/outputs/page.c monitor/outputs/page.h \
	monitor/outputs/prometheus.c monitor/outputs/prometheus.h \
	monitor/outputs/record.c monitor/outputs/record.h \
	monitor/outputs/row.c monitor/outputs/row.h \
	monitor/outputs/samples.c monitor/outputs/samples.h \
	monitor/outputs/text.c monitor/outputs/text.h
libmonitor_a_SOURCES += \
	monitor/outputs/view/area.h monitor/outputs/view/drops.c \
	monitor/outputs/view/graph.c monitor/outputs/view/graph.h \
	monitor/outputs/view/grid.c monitor/outputs/view/grid.h monitor/outputs/view/help.c \
	monitor/outputs/view/info.c monitor/outputs/view/info.h \
	monitor/outputs/view/keys.c monitor/outputs/view/keys.h monitor/outputs/view/listing.h \
	monitor/outputs/view/log.c monitor/outputs/view/prose.c monitor/outputs/view/prose.h \
	monitor/outputs/view/rankings.c monitor/outputs/view/scene.c monitor/outputs/view/scene.h \
	monitor/outputs/view/spread.c monitor/outputs/view/spread.h \
	monitor/outputs/view/streams.c monitor/outputs/view/streams.h \
	monitor/outputs/view/terminal.c monitor/outputs/view/terminal.h \
	monitor/outputs/view/verdict.c monitor/outputs/view/verdict.h \
	monitor/outputs/view/view.c monitor/outputs/view/view.h \
	monitor/outputs/view/words.c monitor/outputs/view/words.h
libmonitor_a_SOURCES += \
	monitor/commands/analysis.c monitor/commands/analysis.h monitor/commands/commands.h \
	monitor/commands/compare.c monitor/commands/export.c monitor/commands/report.c

if HAVE_RANDR
libmonitor_a_SOURCES += monitor/sources/randr.c
monitor_libs += -lpthread
else
libmonitor_a_SOURCES += monitor/sources/randr-none.c
endif

private_PROGRAMS += rendertop-demo
noinst_LIBRARIES += libstage.a
libstage_a_SOURCES = monitor/demo/median.h monitor/demo/stage.c monitor/demo/stage.h
rendertop_demo_SOURCES = monitor/demo/demo.c monitor/demo/known.c monitor/demo/known.h
rendertop_demo_LDADD = libstage.a $(EPOXY_LIBS)

EXTRA_DIST += \
	monitor/demo/vulkan/nothing.comp monitor/demo/vulkan/spirv.sh \
	monitor/demo/vulkan/square.vert monitor/demo/vulkan/waves.frag

if HAVE_VULKAN
# A program of its own, so that the demo runs where there is no Vulkan loader.
private_PROGRAMS += rendertop-vulkan-scene
noinst_LIBRARIES += libvkstage.a
libvkstage_a_SOURCES = \
	monitor/demo/vulkan/spirv.inc monitor/demo/vulkan/stage.c monitor/demo/vulkan/stage.h
rendertop_vulkan_scene_SOURCES = monitor/demo/vulkan/known.c
rendertop_vulkan_scene_LDADD = libvkstage.a $(VULKAN_LIBS)
endif
