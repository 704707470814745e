# scripts/setup installs all of these. They are private to the shared library, so its users need none of them.

find_package(Threads REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_library(LTEMIMO_CSV_LIBRARY csv REQUIRED)
find_library(LTEMIMO_GEOGRAPHIC_LIBRARY GeographicLib REQUIRED)
