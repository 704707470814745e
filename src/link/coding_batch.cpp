#include "link/coding_batch.hpp"

#include <algorithm>

#include "core/pack.hpp"
#include "lte/block_rules.hpp"

namespace ltemimo::chain {
namespace {

constexpr std::array load_parts{&CodingLoad::blocks,       &CodingLoad::code_blocks, &CodingLoad::shares,
                                &CodingLoad::payload_bits, &CodingLoad::coded_bits,  &CodingLoad::soft_bytes};

}  // namespace

CodingView carve_coding(CodingView tables, Coding work, const CodingLoad& capacity, Carvers& buffers) {
  CodingView& view = tables;
  view.capacity = capacity;
  view.encodes = work != Coding::decode;
  view.decodes = work != Coding::encode;
  view.header = buffers.input.take<CodingHeader>(1);
  view.blocks = buffers.input.take<TransportBlock>(capacity.blocks);
  view.code_blocks = buffers.input.take<CodeBlock>(capacity.code_blocks);
  view.shares = buffers.input.take<Share>(capacity.shares);
  Carver& given = work == Coding::round_trip ? buffers.workspace : buffers.input;
  Carver& taken = work == Coding::round_trip ? buffers.workspace : buffers.output;
  if (view.encodes) {
    view.payload = given.take<std::uint8_t>(capacity.payload_bits);
    view.coded = taken.take<std::uint8_t>(capacity.coded_bits);
  }
  if (view.decodes) {
    view.llrs = given.take<Llr>(capacity.coded_bits);
    view.soft = buffers.workspace.take<Llr>(capacity.soft_bytes);
    view.decoded = taken.take<std::uint8_t>(capacity.payload_bits);
    view.code_block_results = taken.take<CodeBlockResult>(capacity.code_blocks);
    view.results = buffers.output.take<BlockResult>(capacity.blocks);
  }
  return view;
}

CodingLoad load_of(const CodeTables& tables, int bits, int transmissions, int coded_bits) {
  const CodeBlockSizes sizes = split_into_code_blocks(bits);
  CodingLoad load{1, sizes.count(), sizes.count() * transmissions, bits + crc_bits, coded_bits, 0};
  for (int block = 0; block < sizes.count(); ++block)
    load.soft_bytes += tables.code(tables.index_of(sizes, block)).soft_bytes();
  return load;
}

CodingLoad operator*(const CodingLoad& load, int count) {
  CodingLoad product = load;
  for (const auto part : load_parts) product.*part *= count;
  return product;
}

CodingLoad operator|(CodingLoad a, const CodingLoad& b) {
  for (const auto part : load_parts) a.*part = std::max(a.*part, b.*part);
  return a;
}

void quantise_all(std::span<const float> llrs, Llr* to) {
  vectorised([=] {
    constexpr std::size_t chunk = 64;
    std::size_t done = 0;
    for (; done + chunk <= llrs.size(); done += chunk) {
      float levels[chunk];
      for (std::size_t i = 0; i < chunk; i += Lanes<Pack>::count)
        store(levels + i, llr_level(Lanes<Pack>::load(&llrs[done + i])));
      for (std::size_t i = 0; i < chunk; ++i) to[done + i] = llr_at(levels[i]);
    }
    for (; done < llrs.size(); ++done) to[done] = quantise(llrs[done]);
  });
}

BlockWriter::BlockWriter(const CodeTables& tables, const CodingView& host, const DecoderOptions& decoder)
    : tables_{&tables}, host_{&host} {
  *host.header = {{}, decoder};
}

bool BlockWriter::has_room(const CodingLoad& more) const {
  return std::ranges::all_of(
      load_parts, [&](const auto part) { return host_->header->load.*part + more.*part <= host_->capacity.*part; });
}

int BlockWriter::add(int bits, const Draws& draws, std::span<const CodewordFormat> transmissions,
                     std::optional<Kept> kept) {
  CodingLoad& load = host_->header->load;
  const CodeBlockSizes sizes = split_into_code_blocks(bits);
  const int count = sizes.count();
  const int first_coded = load.coded_bits;
  const int first_share = load.shares;
  const auto shares = static_cast<int>(transmissions.size());
  for (int sent = 0; sent < shares; ++sent) {
    const CodewordFormat& format = transmissions[sent];
    for (int block = 0; block < count; ++block) {
      const int length = rate_matched_bits(format.coded_bits, format.layers * format.bits_per_symbol, count, block);
      host_->shares[first_share + block * shares + sent] = {
          load.coded_bits, length,
          tables_->buffer(tables_->index_of(sizes, block))
              .reading(format.redundancy_version, format.soft_bits.value_or(unlimited_bits) / count)};
      load.coded_bits += length;
    }
  }
  load.shares += count * shares;

  const int latest_bits = transmissions.back().coded_bits;
  host_->blocks[load.blocks++] = {
      draws, bits, load.payload_bits, load.code_blocks, count, load.coded_bits - latest_bits, latest_bits};
  int& soft_at = kept ? kept->soft_at : load.soft_bytes;
  for (int block = 0; block < count; ++block) {
    const int index = tables_->index_of(sizes, block);
    const Code& code = tables_->code(index);
    const int payload_bits = code.bits - code.filler_bits - (count > 1 ? crc_bits : 0);
    host_->code_blocks[load.code_blocks++] = {index,
                                              load.payload_bits,
                                              payload_bits,
                                              soft_at,
                                              first_share + block * shares,
                                              shares,
                                              count > 1 ? Check::b : Check::a,
                                              kept && kept->combines};
    load.payload_bits += payload_bits;
    soft_at += code.soft_bytes();
  }
  return first_coded;
}

void BlockWriter::add_bare(int code, Check check) {
  CodingLoad& load = host_->header->load;
  const Code& of = tables_->code(code);
  const int length = turbo_streams * (of.bits + tail_steps);
  host_->code_blocks[load.code_blocks++] = {code, load.payload_bits, of.bits, load.soft_bytes, load.shares, 1, check,
                                            false};
  host_->shares[load.shares++] = {load.coded_bits, length, {0, length}};
  load.payload_bits += of.bits;
  load.coded_bits += length;
  load.soft_bytes += of.soft_bytes();
}

}  // namespace ltemimo::chain
