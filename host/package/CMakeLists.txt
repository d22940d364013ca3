target_sources(offlink-host PRIVATE Bitcode.cpp Carriers.cpp FindImages.cpp Prune.cpp)
