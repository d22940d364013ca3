set(page_literals "")
foreach(part report.html report.css data.js blocks.js overview.js timeline.js details.js table.js view.js)
  add_custom_command(OUTPUT ${part}.inc
    COMMAND "${CMAKE_COMMAND}" "-DINPUT=${CMAKE_CURRENT_SOURCE_DIR}/page/${part}" -DOUTPUT=${part}.inc
            -P "${PROJECT_SOURCE_DIR}/cmake/ToLiteral.cmake"
    DEPENDS page/${part}
    VERBATIM)
  list(APPEND page_literals "${CMAKE_CURRENT_BINARY_DIR}/${part}.inc")
endforeach()
add_custom_target(offlink-report-page DEPENDS ${page_literals})

target_sources(offlink-wrapper PRIVATE
  Advice.cpp CompileReport.cpp Format.cpp Html.cpp Json.cpp KernelJson.cpp LinkAdvice.cpp Members.cpp
  Report.cpp ShortNames.cpp Text.cpp)
add_dependencies(offlink-wrapper offlink-report-page)
target_include_directories(offlink-wrapper SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
