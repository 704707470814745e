#pragma once

// No command replaces a file that it reads.

#include <filesystem>
#include <ltemimo/files.hpp>

namespace ltemimo::cli {

/// Whether two paths, which need not exist, lead to one place.
[[nodiscard]] bool same_place(const std::filesystem::path& a, const std::filesystem::path& b);

/// @throws InputError if the output that `flag` names is one of the inputs.
void refuse_to_replace(const char* flag, const std::filesystem::path& output,
                       const std::vector<std::filesystem::path>& inputs);

/// Before the work starts: the files of these names can go into `out`, and none is an input. @throws InputError
[[nodiscard]] DirectoryClaim claim_output(const std::filesystem::path& out, const std::vector<std::string>& names,
                                          const std::vector<std::filesystem::path>& inputs);

}  // namespace ltemimo::cli
