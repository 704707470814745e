#pragma once

#pragma GCC visibility push(default)
namespace ltemimo {

/// How a transport block is cut into code blocks, TS 36.212 §5.1.2. The small ones come first.
struct CodeBlockSizes {
  int small_count = 0;
  int small_bits = 0;  ///< K, with its CRC, like `large_bits`.
  int large_count = 0;
  int large_bits = 0;
  int filler_bits = 0;  ///< At the start of the first.

  [[nodiscard]] constexpr int count() const { return small_count + large_count; }
};

}  // namespace ltemimo
#pragma GCC visibility pop
