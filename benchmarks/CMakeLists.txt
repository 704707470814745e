foreach(benchmark IN ITEMS backend_agreement speed)
  add_executable(${benchmark} ${benchmark}.cpp)
  target_link_libraries(${benchmark} PRIVATE ltemimo::ltemimo ltemimo_options fmt::fmt)
endforeach()
