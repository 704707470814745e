foreach(benchmark IN ITEMS backend_agreement real_time speed timing_cost)
  add_executable(${benchmark} ${benchmark}.cpp)
  target_link_libraries(${benchmark} PRIVATE ltemimo::ltemimo ltemimo_options fmt::fmt)
endforeach()
