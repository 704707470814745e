#pragma once

// A library of its own, which CUDA's driver loads into a program that is watched. src/driver_check/watch_log.hpp
// describes what it writes.

/// The driver calls it if CUDA_INJECTION64_PATH names this library. It starts to watch, and gives 1.
// NOLINTNEXTLINE(readability-identifier-naming): the driver looks for this name.
extern "C" [[gnu::visibility("default")]] int InitializeInjection();

/// The path that this library was loaded from.
extern "C" [[gnu::visibility("default")]] const char* ltemimo_watcher_path();
