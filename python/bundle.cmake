# Puts the command into the package, with every library that it needs and that a bare system lacks. An MPI stays the
# system's own. A wheel has no symbolic links, so each library goes under the name that it is asked for by.

file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${command}" RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^(ld-linux.*|lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|mpi.*))\\.so")

set(package "${CMAKE_INSTALL_PREFIX}/ltemimo")
file(MAKE_DIRECTORY "${package}/bin" "${package}/lib")
foreach(file IN LISTS libraries command)
  cmake_path(GET file FILENAME name)
  set(copy "${package}/lib/${name}")
  set(search "$ORIGIN")
  if(file STREQUAL command)
    set(copy "${package}/bin/${name}")
    set(search "$ORIGIN/../lib")
  elseif(name MATCHES "^libltemimo")
    # CUDA's libraries are opened when they are first used: from the build's toolkit, or from NVIDIA's own wheels.
    execute_process(COMMAND "${patchelf}" --print-rpath "${file}" OUTPUT_VARIABLE toolkit OUTPUT_STRIP_TRAILING_WHITESPACE)
    string(REGEX MATCHALL "[^:]+" search "$ORIGIN:$ORIGIN/../../nvidia/cu13/lib:${toolkit}")
    list(JOIN search ":" search)
  endif()
  file(COPY_FILE "${file}" "${copy}")
  execute_process(COMMAND "${patchelf}" --set-rpath "${search}" "${copy}" COMMAND_ERROR_IS_FATAL ANY)
endforeach()
