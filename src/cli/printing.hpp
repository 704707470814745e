#pragma once

// What the commands say on the terminal.

#include <ltemimo/ltemimo.hpp>

namespace ltemimo::cli {

/// The title, and the notes on the files that were read.
void print_inputs(const std::string& name, const LoadReport& report);

void print_platform(const Platform& platform);

/// Those two, with the network's size and its warnings.
void print_setup(const Scenario& scenario, const LoadReport& report, const Footprint& size, const Platform& platform);

void print_summary(const Results& results);

void print_audit(const char* direction, const std::vector<AuditRow>& rows);

}  // namespace ltemimo::cli
