target_sources(offlink-wrapper PRIVATE
  Arguments.cpp Diff.cpp Extract.cpp Inspect.cpp Inventory.cpp Label.cpp MatchKernels.cpp Pack.cpp
  Prune.cpp PruneImages.cpp ShrinkLinked.cpp Verify.cpp Workarounds.cpp)
