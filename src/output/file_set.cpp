#include "output/file_set.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <ltemimo/errors.hpp>
#include <memory>
#include <vector>

namespace ltemimo {
namespace {

namespace fs = std::filesystem;

void write_to_disk(const fs::path& path, const std::string& text) {
  const auto close = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file{std::fopen(path.c_str(), "wb"), close};
  if (!file || std::fwrite(text.data(), 1, text.size(), file.get()) != text.size() || std::fflush(file.get()) != 0 ||
      fsync(fileno(file.get())) != 0) {
    throw std::system_error{errno, std::generic_category()};
  }
}

}  // namespace

void require_writable_directory(const fs::path& directory) {
  std::error_code error;
  fs::path existing = fs::absolute(directory / ".");
  while (!fs::exists(fs::symlink_status(existing, error))) existing = existing.parent_path();
  if (fs::is_directory(existing, error) && access(existing.c_str(), W_OK | X_OK) == 0) return;
  throw InputError{fmt::format("Nothing can go to {}: {} is not a directory that can be written. Choose another.",
                               directory.string(), existing.string())};
}

void write_together(const fs::path& directory, std::span<const NamedText> files) {
  std::vector<fs::path> drafts;
  fs::path target = directory;
  try {
    fs::create_directories(directory);
    for (const NamedText& file : files) {
      target = directory / file.name;

      write_to_disk(drafts.emplace_back(directory / fmt::format(".{}.{}.tmp", file.name, gettid())), file.text);
    }
    for (std::size_t i = 0; i < files.size(); ++i) {
      target = directory / files[i].name;
      fs::rename(drafts[i], target);
    }
  } catch (const std::system_error& error) {
    std::error_code ignored;
    for (const fs::path& draft : drafts) fs::remove(draft, ignored);
    throw Error{fmt::format("{} cannot be written: {}.", target.string(), error.code().message())};
  }
}

}  // namespace ltemimo
