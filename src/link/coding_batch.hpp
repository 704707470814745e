#pragma once

// The host's side of the coding stages.

#include "link/code_tables.hpp"

namespace ltemimo::chain {

enum class Coding {
  encode,     ///< The host gives the payload, and takes the coded bits.
  decode,     ///< It gives LLRs, and takes the decoded bits.
  round_trip  ///< The payload is drawn, and only the results come back.
};

/// `tables` with the buffers of a batch.
[[nodiscard]] CodingView carve_coding(CodingView tables, Coding work, const CodingLoad& capacity, Carvers& buffers);

/// What a transport block takes of a batch, when its transmissions have `coded_bits` together.
[[nodiscard]] CodingLoad load_of(const CodeTables& tables, int bits, int transmissions, int coded_bits);

[[nodiscard]] CodingLoad operator*(const CodingLoad& load, int count);
/// Enough for either.
[[nodiscard]] CodingLoad operator|(CodingLoad a, const CodingLoad& b);

/// `quantise`, on the vector unit.
void quantise_all(std::span<const float> llrs, Llr* to);

/// Fills a batch, from empty.
class BlockWriter {
 public:
  BlockWriter(const CodeTables& tables, const CodingView& host, const DecoderOptions& decoder);

  [[nodiscard]] bool has_room(const CodingLoad& more) const;

  /// A soft buffer that outlasts the batch.
  struct Kept {
    int soft_at;
    bool combines;
  };

  /// The transmissions' coded bits follow each other, from the result.
  int add(int bits, const Draws& draws, std::span<const CodewordFormat> transmissions, std::optional<Kept> kept = {});

  /// A code block that belongs to no transport block, and is sent whole.
  void add_bare(int code, Check check);

 private:
  const CodeTables* tables_;
  const CodingView* host_;
};

}  // namespace ltemimo::chain
