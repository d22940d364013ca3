add_subdirectory("${PROJECT_SOURCE_DIR}/device/describe" describe)
add_subdirectory("${PROJECT_SOURCE_DIR}/host/package" package)

target_sources(offlink-wrapper PRIVATE Format.cpp Images.cpp)
target_link_libraries(offlink-wrapper PUBLIC offlink-describe)
