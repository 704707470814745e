# The text of a source file, with the project's headers that it includes pasted in.
function(ltemimo_read_whole path result)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${path}")
  file(READ "${PROJECT_SOURCE_DIR}/${path}" text)
  string(REPLACE "#pragma once\n" "" text "${text}")
  while(text MATCHES "#include \"([^\"]+)\"\n")
    set(line "${CMAKE_MATCH_0}")
    ltemimo_read_whole("${CMAKE_MATCH_1}" header)
    string(REPLACE "${line}" "${header}" text "${text}")
  endwhile()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# ltemimo_embed(TARGET NAME PATH): lets the target include "NAME.inc", which is that text as a string literal.
function(ltemimo_embed target name path)
  ltemimo_read_whole("${path}" text)
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/embedded/${name}.inc" CONTENT "R\"source(@text@)source\"\n" @ONLY)
  target_include_directories(${target} PRIVATE "${PROJECT_BINARY_DIR}/embedded")
endfunction()
