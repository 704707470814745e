#pragma once

#include <ltemimo/link.hpp>

namespace ltemimo {

/// A table of demodulation requirements, as docs/link.md describes it. @throws InputError
[[nodiscard]] std::vector<LinkCase> read_requirements(const std::filesystem::path& path);

}  // namespace ltemimo
