target_sources(offlink-wrapper PRIVATE
  Arguments.cpp Baseline.cpp Build.cpp BuildReport.cpp Compare.cpp Diff.cpp Extract.cpp Folders.cpp Gate.cpp
  Inspect.cpp Inventory.cpp Label.cpp Markdown.cpp MatchKernels.cpp Pack.cpp PrintComparison.cpp Prune.cpp
  PruneImages.cpp ShrinkLinked.cpp Verify.cpp Workarounds.cpp)
