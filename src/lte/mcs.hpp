#pragma once

#include <array>

#include "core/per_direction.hpp"

namespace ltemimo {

inline constexpr int mcs_count = 29;
inline constexpr int max_cqi = 15;

/// QPSK, 16QAM, 64QAM and 256QAM.
inline constexpr int modulation_count = 4;
LTEMIMO_HOST_DEVICE constexpr int modulation_index(int bits_per_symbol) { return bits_per_symbol / 2 - 1; }

/// A receiver may skip a first transmission of a higher code rate, CRC bits included. TS 36.213 §7.1.7.
inline constexpr double max_code_rate = 0.932;

struct Mcs {
  int bits_per_symbol;
  int tbs_index;

  bool operator==(const Mcs&) const = default;
};

/// TS 36.213 Tables 7.1.7.1-1 and 8.6.1-1.
inline constexpr PerDirection<std::array<Mcs, mcs_count>> mcs_table{
    .downlink = {{{2, 0},  {2, 1},  {2, 2},  {2, 3},  {2, 4},  {2, 5},  {2, 6},  {2, 7},  {2, 8},  {2, 9},
                  {4, 9},  {4, 10}, {4, 11}, {4, 12}, {4, 13}, {4, 14}, {4, 15}, {6, 15}, {6, 16}, {6, 17},
                  {6, 18}, {6, 19}, {6, 20}, {6, 21}, {6, 22}, {6, 23}, {6, 24}, {6, 25}, {6, 26}}},
    .uplink = {{{2, 0},  {2, 1},  {2, 2},  {2, 3},  {2, 4},  {2, 5},  {2, 6},  {2, 7},  {2, 8},  {2, 9},
                {2, 10}, {4, 10}, {4, 11}, {4, 12}, {4, 13}, {4, 14}, {4, 15}, {4, 16}, {4, 17}, {4, 18},
                {4, 19}, {6, 19}, {6, 20}, {6, 21}, {6, 22}, {6, 23}, {6, 24}, {6, 25}, {6, 26}}}};

/// TS 36.213 Table 7.1.7.1-1A. It ends at MCS 27, which the last entry repeats.
inline constexpr std::array<Mcs, mcs_count> mcs_table_256qam{
    {{2, 0},  {2, 2},  {2, 4},  {2, 6},  {2, 8},  {4, 10}, {4, 11}, {4, 12}, {4, 13}, {4, 14},
     {4, 15}, {6, 16}, {6, 17}, {6, 18}, {6, 19}, {6, 20}, {6, 21}, {6, 22}, {6, 23}, {6, 24},
     {8, 25}, {8, 27}, {8, 28}, {8, 29}, {8, 30}, {8, 31}, {8, 32}, {8, 33}, {8, 33}}};

struct Cqi {
  int bits_per_symbol;
  int code_rate_x1024;

  /// Information bits for each resource element.
  [[nodiscard]] constexpr double efficiency() const { return bits_per_symbol * code_rate_x1024 / 1024.0; }
};

using CqiTable = std::array<Cqi, max_cqi + 1>;  ///< CQI 0 means out of range.

/// TS 36.213 Table 7.2.3-1.
inline constexpr CqiTable cqi_table{{{2, 0},
                                     {2, 78},
                                     {2, 120},
                                     {2, 193},
                                     {2, 308},
                                     {2, 449},
                                     {2, 602},
                                     {4, 378},
                                     {4, 490},
                                     {4, 616},
                                     {6, 466},
                                     {6, 567},
                                     {6, 666},
                                     {6, 772},
                                     {6, 873},
                                     {6, 948}}};

/// TS 36.213 Table 7.2.3-2.
inline constexpr CqiTable cqi_table_256qam{{{2, 0},
                                            {2, 78},
                                            {2, 193},
                                            {2, 449},
                                            {4, 378},
                                            {4, 490},
                                            {4, 616},
                                            {6, 466},
                                            {6, 567},
                                            {6, 666},
                                            {6, 772},
                                            {6, 873},
                                            {8, 711},
                                            {8, 797},
                                            {8, 885},
                                            {8, 948}}};

}  // namespace ltemimo
