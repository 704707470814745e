#pragma once

#include <filesystem>
#include <span>
#include <string>

namespace ltemimo {

struct NamedText {
  std::string name;
  std::string text;
};

/// It need not exist yet. @throws InputError
void require_writable_directory(const std::filesystem::path& directory);

/// Writes every file beside its target, and moves them into place, in order, only when all are on the disk.
/// @throws Error, leaving no temporary file.
void write_together(const std::filesystem::path& directory, std::span<const NamedText> files);

}  // namespace ltemimo
