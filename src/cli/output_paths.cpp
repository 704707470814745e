#include "cli/output_paths.hpp"

#include <fmt/format.h>

#include <ltemimo/errors.hpp>

namespace ltemimo::cli {

namespace fs = std::filesystem;

bool same_place(const fs::path& a, const fs::path& b) {
  const auto place = [](const fs::path& path) { return fs::weakly_canonical(fs::absolute(path)) / ""; };
  return !a.empty() && !b.empty() && place(a) == place(b);
}

void refuse_to_replace(const char* flag, const fs::path& output, const std::vector<fs::path>& inputs) {
  for (const fs::path& input : inputs) {
    if (std::error_code error; fs::equivalent(output, input, error))
      throw InputError{fmt::format("{} would replace the input {}. Choose another.", flag, input.string())};
  }
}

DirectoryClaim claim_output(const fs::path& out, const std::vector<std::string>& names,
                            const std::vector<fs::path>& inputs) {
  for (const std::string& name : names) refuse_to_replace("--out", out / name, inputs);
  check_output_directory(out, names);
  return DirectoryClaim{out};
}

}  // namespace ltemimo::cli
